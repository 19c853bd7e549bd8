#pragma once

#include <vector>

#include "base/bits.hpp"
#include "policy/cache.hpp"

namespace gpusim::policy {

/// Follows each load of each warp apart, since warps interleave at random. It learns the stride
/// from a load's first line, and applies it to all of its lines.
class Stride final : public Prefetcher {
 public:
  static constexpr std::string_view kSummary =
      "What a warp's load will read next, once it has moved by the same stride twice";
  static constexpr std::array kParameters{
      Parameter{"degree", 1, 1, 64, "Strides that stride fetches at a time"},
      Parameter{"distance", 1, 1, 1024, "How many strides ahead the first of them is"},
      Parameter{"entries", 1024, 1, 1 << 16, "Pairs of a load and a warp that an SM follows"}};
  static constexpr std::array kCounters{
      CounterName{"streams", "Times that a warp's load was found to have a steady stride"}};

  explicit Stride(const Setup& setup)
      : degree_(setup.whole("degree")),
        distance_(setup.whole("distance")),
        found_(setup.counter("streams")),
        streams_(setup.whole("entries")) {}

  void observe(const Observation& load, std::vector<Prefetch>& wanted) override {
    const RequestView& request = load.request;
    const std::uint64_t owner = (std::uint64_t{request.pc} << 16) | request.warp;
    Stream& stream = streams_[(scramble(owner) >> 32) % streams_.size()];
    if (stream.owner != owner) {
      stream = {.owner = owner, .line = request.line};
    } else if (load.first && request.line != stream.line) {
      train(stream, request.line);
    }
    for (std::uint32_t step = 0; stream.steady && step < degree_; ++step) {
      wanted.push_back({request.line + (distance_ + step) * stream.stride, request.sectors});
    }
  }

 private:
  struct Stream {
    std::uint64_t owner = ~std::uint64_t{0};
    std::uint64_t line = 0;
    std::uint64_t stride = 0;  ///< One that goes down wraps around.
    bool steady = false;
  };

  void train(Stream& stream, std::uint64_t line) {
    const bool steady = line - stream.line == stream.stride;
    found_.add(steady && !stream.steady ? 1 : 0);
    stream = {stream.owner, line, line - stream.line, steady};
  }

  std::uint32_t degree_;
  std::uint32_t distance_;
  Counter found_;
  std::vector<Stream> streams_;
};

}  // namespace gpusim::policy
