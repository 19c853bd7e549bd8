#pragma once

#include <cstdint>

#include "base/counting_filter.hpp"
#include "base/ring.hpp"
#include "config/gpu_config.hpp"
#include "interconnect/request_sink.hpp"
#include "sim/port.hpp"
#include "sm/sm_clock.hpp"
#include "translation/sm_tlb.hpp"

namespace gpusim {

/// The L1's miss queue, and the SM's port into the crossbar. Every request waits for at least
/// l1.merge_window, even at an idle port. Meanwhile later reads of its line merge into a read, and
/// later stores into a store, which then starts its wait again.
class RequestQueue {
 public:
  RequestQueue(const GpuConfig& gpu, const GpuPart& sm, const SmClock& clock,
               const RequestSink& memory);

  void reset() {
    port_ = {};
    tlb_.clear();
  }

  bool full() const { return queue_.size() >= depth_; }
  /// `marks` are added to the request's id.
  void push(const Request& request, Cycle now, std::uint32_t marks = 0);
  /// Returns whether the request was merged into a queued one.
  bool merge(const Request& request, Cycle now);

  /// Sends the requests that were due to leave by `now`, each with its own time of departure. The
  /// SM therefore need not wake for a departure, provided that it calls this before using the
  /// queue.
  void send_due(Cycle now) {
    if (next_departure_ <= now) {
      send_from_first(now);
    }
  }
  Cycle next_departure() const { return next_departure_; }
  void list_working_set(WorkingSet& memory) const { queue_.list_working_set(memory); }
  Time busy(const Account& account) const { return busy_.read(account); }

 private:
  struct Queued {
    Request request;
    Cycle earliest = 0;
  };

  [[gnu::noinline]] void send_from_first(Cycle now);
  void note_next_departure();
  Time port_time(const Request& request) const;

  const GpuPart& sm_;
  const SmClock& clock_;
  const std::uint32_t depth_;
  const Cycle merge_window_;
  const bool merges_;  ///< Under the strict rule, each transaction goes alone.
  const Time header_ticks_;
  const Time sector_ticks_;
  Cycle next_departure_ = kNever;
  Port port_;
  Meter busy_ = sm_.group().add_meters();
  SmTlb tlb_;
  Ring<Queued> queue_;
  CountingFilter<8> queued_lines_;  ///< Spares the host most searches of the queue.
};

}  // namespace gpusim
