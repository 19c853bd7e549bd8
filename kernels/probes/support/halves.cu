#include "support/halves.cuh"

#include <algorithm>
#include <cmath>

#include "support/report.cuh"

namespace probes {
namespace {

std::vector<double> home_latencies(const Buffer& buffer, unsigned sm,
                                   const std::vector<unsigned>& places) {
  const AtomicAdd atomic{buffer.data()};
  std::vector<double> best = time_each(atomic, sm, places);
  for (int run = 0; run < 2; ++run) {
    keep_least(best, time_each(atomic, sm, places));
  }
  return best;
}

std::vector<unsigned> first_few(const std::vector<unsigned>& places) {
  constexpr std::size_t kEnough = 128;
  return {places.begin(), places.begin() + std::min(kEnough, places.size())};
}

}  // namespace

void keep_least(std::vector<double>& best, const std::vector<double>& again) {
  for (std::size_t index = 0; index < best.size(); ++index) {
    best[index] = std::min(best[index], again[index]);
  }
}

Halves find_halves(const Buffer& buffer, const std::vector<unsigned>& places) {
  constexpr double kLeastGap = 100;  // Between the quartiles; one heap is narrower.
  const std::vector<double> latencies = home_latencies(buffer, 0, places);
  const double low = percentile(latencies, 25);
  const double high = percentile(latencies, 75);
  const double threshold = high - low < kLeastGap ? INFINITY : (low + high) / 2;

  Halves halves;
  for (std::size_t index = 0; index < places.size(); ++index) {
    (latencies[index] < threshold ? halves.near_places : halves.far_places)
        .push_back(places[index]);
  }
  for (const unsigned sm : all_sms().sms) {
    const bool near = median(home_latencies(buffer, sm, first_few(halves.near_places))) < threshold;
    (near ? halves.near_sms : halves.far_sms).sms.push_back(sm);
  }
  return halves;
}

}  // namespace probes
