// What a fence takes on each SM, by its scope and by what its thread did before it.

#include <algorithm>

#include "families.cuh"
#include "support/halves.cuh"
#include "support/report.cuh"
#include "support/sustain.cuh"

namespace probes {
namespace {

constexpr unsigned kTrials = 16;
constexpr unsigned kLongPause = 4000;

enum class Scope { Gpu, System };
enum class Before { Nothing, Load, Store };

struct History {
  const char* name;
  Before before;
  bool far;        ///< Whether the line is at home in the other half of the L2 than the SM's.
  unsigned pause;  ///< Cycles from that access, or from the last fence, to the fence.
};

constexpr History kHistories[] = {
    {"fence", Before::Nothing, false, 0},
    {"pause", Before::Nothing, false, kLongPause},
    {"far_load", Before::Load, true, 0},
    {"near_store", Before::Store, false, 0},
    {"far_store", Before::Store, true, 0},
    {"old_near_store", Before::Store, false, kLongPause},
    {"old_far_store", Before::Store, true, kLongPause},
};

template <Scope kScope>
__global__ void time_fences(unsigned sm, History history, char* line, double* cycles) {
  if (sm_id() != sm) {
    hold_sm();
    return;
  }
#pragma unroll 1
  for (unsigned trial = 0; trial < kTrials; ++trial) {
    if (history.before == Before::Load) {
      keep(Load<unsigned, Level::L2>{}(line));
    } else if (history.before == Before::Store) {
      Store<unsigned>{}(line);
    }
    spin_until(now(), history.pause);
    // A store of each time would be part of the next fence's history, so only the last is kept.
    const unsigned start = now();
    kScope == Scope::Gpu ? __threadfence() : __threadfence_system();
    const unsigned elapsed = now() - start;
    if (trial == kTrials - 1) {
      cycles[sm] = elapsed;
    }
  }
}

template <Scope kScope>
void probe_scope(const char* scope, const Buffer& buffer, const Halves& halves) {
  const DeviceArray<double> cycles(sm_count());
  for (const History& history : kHistories) {
    for (const unsigned sm : all_sms().sms) {
      const bool in_far_half = std::count(halves.far_sms.sms.begin(), halves.far_sms.sms.end(), sm);
      const bool far_place = halves.distinct() && history.far != in_far_half;
      const unsigned place = (far_place ? halves.far_places : halves.near_places).front();
      time_fences<kScope><<<sm_count(), 1>>>(sm, history, buffer.data() + place, cycles.data());
    }
    const std::vector<double> by_sm = cycles.read();
    for (const unsigned percent : {0, 50, 100}) {
      report("fences.latency_over_sms",
             {{"scope", scope}, {"after", history.name}, {"percentile", percent}},
             percentile(by_sm, percent), "cycles");
    }
  }
}

}  // namespace

void probe_fences() {
  const Buffer buffer(kMiB);
  const Halves halves = find_halves(buffer, spaced(4 * kKiB + kLineBytes, buffer.bytes() - kKiB));
  probe_scope<Scope::Gpu>("gpu", buffer, halves);
  probe_scope<Scope::System>("system", buffer, halves);
}

}  // namespace probes
