#pragma once

#include <cstdint>

#include "base/bits.hpp"
#include "base/ring.hpp"
#include "config/gpu_config.hpp"
#include "interconnect/request_sink.hpp"
#include "sim/port.hpp"

namespace gpusim {

/// An SM's port into the crossbar, and the requests that queue for it. Each waits a little, even
/// for an idle port, and meanwhile later reads of its line join a read, and later stores a store.
class RequestQueue {
 public:
  RequestQueue(const GpuConfig& gpu, const Part& sm, const RequestSink& memory);

  void reset() { port_ = {}; }

  bool full() const { return queue_.size() >= depth_; }
  void push(const Request& request, Cycle now);
  /// Returns whether a queued request took this one on.
  bool merge(const Request& request);

  /// Sends those whose turn at the port has come by `now`, each at the time of its turn. So nobody
  /// need wake for a departure, as long as this is called before the queue is next looked at.
  void send_due(Cycle now) {
    if (next_departure_ <= now) {
      send_from_first(now);
    }
  }
  Cycle next_departure() const { return next_departure_; }
  void list_memory(HotMemory& memory) const { queue_.list_memory(memory); }
  Time busy() const { return port_.busy(); }

 private:
  struct Queued {
    Request request;
    Cycle ripe = 0;
  };

  [[gnu::noinline]] void send_from_first(Cycle now);
  void note_next_departure();
  Time port_time(const Request& request) const;
  static unsigned filter_place(Line line) { return static_cast<unsigned>(scramble(line) >> 57); }

  const Part& sm_;
  const RequestSink& memory_;
  const std::uint32_t depth_;
  const Cycle merge_window_;
  const bool merges_;  ///< Under the strict rule, each transaction goes alone.
  const Time header_ticks_;
  const Time sector_ticks_;
  Cycle next_departure_ = kNever;
  Port port_;
  Ring<Queued> queue_;
  /// How many queued requests hash to each place, which spares most searches.
  std::array<std::uint16_t, 128> queued_lines_{};
};

}  // namespace gpusim
