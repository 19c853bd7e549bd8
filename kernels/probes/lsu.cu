// The path from a warp scheduler to the load/store unit: its queue, and how operands pass along it.

#include "families.cuh"
#include "support/chase.cuh"
#include "support/halves.cuh"
#include "support/report.cuh"

namespace probes {
namespace {

constexpr unsigned kSharedBytes = 8 * kKiB;

/// Stores of `kWords` registers, whose address is one more. One warp issues `kStores` of them and
/// does not wait for their end.
template <unsigned kWords, unsigned kStores>
__global__ void issue_stores(unsigned stride, uint4 data, double* cycles) {
  constexpr unsigned kDrainCycles = 10'000;
  const unsigned address = SharedAccess{}.locate(threadIdx.x * stride);
  data = {data.x + address, data.y ^ address, data.z - address, data.w | address};
#pragma unroll 1
  for (int pass = 0; pass < 2; ++pass) {
    spin_until(now(), kDrainCycles);
    // All 64 bits are read by CS2R, which does not go through the queue that is being measured.
    const long long start = clock64();
#pragma unroll
    for (unsigned store = 0; store < kStores; ++store) {
      if constexpr (kWords == 1) {
        asm volatile("st.volatile.shared.u32 [%0], %1;" : : "r"(address), "r"(data.x));
      } else {
        asm volatile("st.volatile.shared.v4.u32 [%0], {%1, %2, %3, %4};"
                     :
                     : "r"(address), "r"(data.x), "r"(data.y), "r"(data.z), "r"(data.w));
      }
    }
    *cycles = clock64() - start;
  }
}

template <unsigned kWords, unsigned kStores>
double cycles_to_issue(unsigned lanes, unsigned stride) {
  const DeviceArray<double> cycles(1);
  issue_stores<kWords, kStores><<<1, lanes, kSharedBytes>>>(stride, {}, cycles.data());
  return cycles.read().front();
}

/// Each store has a 32-way bank conflict, so those that issued sooner than that are in the queue.
template <unsigned... kStores>
void probe_queue() {
  (report("lsu.burst_issued", {{"stores", kStores}},
          cycles_to_issue<1, kStores>(kWarpSize, kLineBytes), "cycles"),
   ...);
}

/// One lane's stores take little of the data path, so the passing of their registers sets the pace.
template <unsigned kWords>
void probe_operands() {
  constexpr unsigned kStores = 128;
  const double extra =
      cycles_to_issue<kWords, 2 * kStores>(1, 0) - cycles_to_issue<kWords, kStores>(1, 0);
  report("lsu.store_interval", {{"registers", kWords + 1}}, extra / kStores, "cycles");
}

/// The source lane is part of the instruction, as in most shuffles, so one register is passed.
struct ShuffleStep {
  using Link = unsigned;
  __device__ Link first() const { return threadIdx.x; }
  __device__ Link operator()(Link link) const { return __shfl_xor_sync(~0U, link, 1); }

  Lanes lanes;
};

/// A load of a line's last sector, after one of that sector or of the line's first.
__global__ void load_last_sector(char* base, unsigned loaded_before, double* cycles) {
  const Load<unsigned, Level::L1> load{};
  char* const line = base + blockIdx.x * kLineBytes;
#pragma unroll 1
  for (unsigned pass = 0; pass < 2; ++pass) {
    const unsigned sector = pass == 0 ? loaded_before : 3;
    cycles[blockIdx.x] = time_one(load, line + sector * kSectorBytes);
  }
}

void probe_fill() {
  const Buffer buffer(kMiB);
  const DeviceArray<double> cycles(sm_count());
  for (const unsigned sector : {0, 3}) {
    load_last_sector<<<sm_count(), 1>>>(buffer.data(), sector, cycles.data());
    report("lsu.last_sector_load", {{"after_sector", sector}}, median(cycles.read()), "cycles");
  }
}

}  // namespace

void probe_lsu() {
  probe_queue<4, 8, 12, 16, 20, 24, 48, 64>();
  probe_operands<1>();
  probe_operands<4>();
  report("lsu.shuffle_latency", {}, latency(ShuffleStep{}), "cycles");
  probe_fill();
}

}  // namespace probes
