#include "sim/part.hpp"

#include <algorithm>

namespace gpusim {

void Part::rewind() {
  wake_ = 0;
  ticked_ = 0;
}

void Part::receive(std::span<const std::uint32_t> senders) {
  wake_ = std::min(wake_, collect(senders));
}

void Part::run_until(Time end) {
  const Cycle end_cycle = clock_.cycle_at(end);
  if (wake_ < end_cycle) {
    wake_ = run(wake_, end_cycle);
  }
}

Cycle Part::run(Cycle first, Cycle end) {
  return step_optimized(first, end, [this](Cycle now) { return step(now); });
}

void Part::tick_until(Time end) {
  for (const Cycle end_cycle = clock_.cycle_at(end); ticked_ < end_cycle; ++ticked_) {
    wake_ = run(ticked_, ticked_ + 1);
  }
}

}  // namespace gpusim
