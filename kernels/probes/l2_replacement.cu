// The L2's replacement policy: the share of some lines that outlasts a stream of other data. Under
// LRU it falls from all to none within a few MiB, and under random replacement exponentially.

#include <algorithm>
#include <cmath>
#include <random>

#include "families.cuh"
#include "support/chase.cuh"
#include "support/halves.cuh"
#include "support/report.cuh"
#include "support/sustain.cuh"

namespace probes {
namespace {

using Read = Load<unsigned, Level::L2>;

/// Less than the difference between a hit and a miss, and more than the spread of either.
constexpr unsigned kMargin = 100;

/// Lines that SM 0 reads, all at home in one half of the L2.
class Watched {
 public:
  Watched(const Buffer& buffer, const std::vector<unsigned>& places)
      : read_{buffer.data()}, places_(places), misses_(places.size(), INFINITY), hits_(misses_) {
    // A refresh delays about one miss in nine.
    constexpr int kRuns = 4;
    for (int run = 0; run < kRuns; ++run) {
      flush_l2();
      keep_least(misses_, touch());
      keep_least(hits_, touch());
    }
  }

  std::vector<double> touch() const { return time_each(read_, 0, places_); }

  /// Each line is compared with itself, as latencies differ between slices.
  void report_survival(std::vector<Parameter> history) const {
    const std::vector<double> latencies = touch();
    double near = 0;
    double anywhere = 0;
    for (std::size_t line = 0; line < latencies.size(); ++line) {
      near += latencies[line] < hits_[line] + kMargin ? 1 : 0;
      anywhere += latencies[line] < misses_[line] - kMargin ? 1 : 0;
    }
    report("l2.survival_in_own_half", history, near / latencies.size(), "share");
    report("l2.survival", history, anywhere / latencies.size(), "share");
  }

 private:
  Read read_;
  std::vector<unsigned> places_;
  std::vector<double> misses_;
  std::vector<double> hits_;
};

void probe_survival(const char* home, const Watched& watched, const Buffer& stream) {
  constexpr unsigned kSteps = 16;
  for (const unsigned reads : {1, 2}) {
    for (unsigned step = 1; step <= kSteps; ++step) {
      const std::size_t mib = stream.bytes() / kMiB * step / kSteps;
      flush_l2();
      for (unsigned read = 0; read < reads; ++read) {
        watched.touch();
      }
      stream_through_l2(stream.data(), mib * kMiB);
      watched.report_survival({{"home", home}, {"reads", reads}, {"streamed_mib", mib}});
    }
  }
}

/// One thread follows a random cycle of lines, so its half of the L2 must hold them all.
void probe_chase(const Buffer& buffer) {
  const std::size_t step = std::max<std::size_t>(1, properties().l2CacheSize / kMiB / 12);
  for (std::size_t mib = 4 * step; mib <= 13 * step; mib += step) {
    const std::vector<unsigned> lines = spaced(kLineBytes, mib * kMiB);
    std::vector<std::size_t> places(lines.begin(), lines.end());
    std::shuffle(places.begin(), places.end(), std::mt19937());
    link_cycle(buffer, places);
    flush_l2();
    report("l2.chase", {{"mib", mib}},
           latency(GlobalStep<Level::L2>{buffer.data(), strided_lanes(0, 1)}, places.size()),
           "cycles");
  }
}

}  // namespace

void probe_l2_replacement() {
  const Buffer lines(8 * kMiB);
  const Buffer stream(properties().l2CacheSize / 4 * 5);
  probe_chase(stream);
  // An odd number of lines apart, they reach every slice.
  const Halves halves = find_halves(lines, spaced(31 * kLineBytes, lines.bytes()));
  probe_survival("near", Watched(lines, halves.near_places), stream);
  if (halves.distinct()) {
    probe_survival("far", Watched(lines, halves.far_places), stream);
  }
}

}  // namespace probes
