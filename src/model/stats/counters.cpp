#include "stats/counters.hpp"

#include <algorithm>

namespace gpusim {

PolicyCounts& PolicyCounts::operator+=(const PolicyCounts& more) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] += more.values[index];
  }
  return *this;
}

void Counters::reset(std::size_t instruction_count, std::size_t allocation_count) {
  instructions.assign(instruction_count, {});
  allocations.assign(allocation_count, {});
  machine = {};
  stalls = {};
  std::ranges::fill(policies.values, 0);
}

Counters& Counters::operator+=(const Counters& more) {
  for (std::size_t index = 0; index < instructions.size(); ++index) {
    instructions[index] += more.instructions[index];
  }
  for (std::size_t index = 0; index < allocations.size(); ++index) {
    allocations[index] += more.allocations[index];
  }
  machine += more.machine;
  stalls += more.stalls;
  policies += more.policies;
  return *this;
}

void Usage::add(double busy_cycles) {
  total += busy_cycles;
  busiest = std::max(busiest, busy_cycles);
  ++copies;
}

}  // namespace gpusim
