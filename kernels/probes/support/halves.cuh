// Times single accesses, and with them tells the two halves of a partitioned L2 apart.
#pragma once

#include <vector>

#include "support/access.cuh"
#include "support/topology.cuh"

namespace probes {

/// The cycles from issuing `access` to the use of its result, with a few for reading the clock.
template <typename Access>
__device__ unsigned time_one(const Access& access, typename Access::Address address) {
  [[maybe_unused]] __shared__ volatile unsigned used;
  const unsigned start = now();
  used = access(address);
  return now() - start;
}

template <typename Access>
__global__ void time_in_turn(Access access, unsigned sm, const unsigned* places, unsigned count,
                             double* cycles) {
  if (sm_id() != sm) {
    hold_sm();
    return;
  }
#pragma unroll 1
  for (unsigned index = 0; index < count; ++index) {
    const auto address = access.locate(places[index]);
    keep(reinterpret_cast<std::uintptr_t>(address));
    cycles[index] = time_one(access, address);
  }
}

/// Has one thread of `sm` make the access at each place in turn, and gives each one's latency.
template <typename Access>
std::vector<double> time_each(const Access& access, unsigned sm,
                              const std::vector<unsigned>& places) {
  const DeviceArray<unsigned> table(places);
  const DeviceArray<double> cycles(places.size());
  time_in_turn<<<sm_count(), 1>>>(access, sm, table.data(), places.size(), cycles.data());
  return cycles.read();
}

/// Lowers each latency in `best` to its counterpart in another run.
void keep_least(std::vector<double>& best, const std::vector<double>& again);

/// Places and SMs by the half of the L2 that they belong to; "near" is SM 0's.
struct Halves {
  std::vector<unsigned> near_places;
  std::vector<unsigned> far_places;
  SmGroup near_sms{"near_half", {}};
  SmGroup far_sms{"far_half", {}};

  /// False where the latencies form one heap, as on a GPU whose L2 is in one piece.
  bool distinct() const { return !far_places.empty(); }
};

/// An atomic is carried out where its line is at home, so its latency tells which half that is.
Halves find_halves(const Buffer& buffer, const std::vector<unsigned>& places);

}  // namespace probes
