#include "emulate/lower/machine.hpp"

#include <algorithm>

namespace gpusim::ptx {

Values MachineOp::inputs() const {
  Values all = sources;
  if (guard) {
    all.push_back(*guard);
  }
  return all;
}

bool MachineOp::has_same_base(const MachineOp& other) const {
  return origin->space == other.origin->space &&
         std::ranges::equal(std::span(sources).first(address_sources),
                            std::span(other.sources).first(other.address_sources));
}

std::vector<unsigned> count_definitions(const MachineFunction& machine) {
  std::vector<unsigned> definitions(machine.files.size());
  for (const MachineBlock& block : machine.blocks) {
    for (const MachineOp& op : block.ops) {
      for (const Value result : op.results) {
        ++definitions[result];
      }
    }
  }
  return definitions;
}

std::vector<std::vector<bool>> live_after_blocks(const MachineFunction& machine) {
  using Set = std::vector<bool>;
  const std::vector<unsigned> definitions = count_definitions(machine);
  const std::size_t count = machine.blocks.size();
  std::vector<Set> after(count, Set(machine.files.size()));
  std::vector<Set> written = after;
  std::vector<Set> before = after;
  std::vector<std::vector<std::uint32_t>> predecessors(count);
  std::vector<std::pair<std::uint32_t, Value>> needed_on_entry;
  for (std::uint32_t block = 0; block < count; ++block) {
    for (const std::uint32_t successor : machine.blocks[block].successors) {
      predecessors[successor].push_back(block);
    }
    for (const MachineOp& op : machine.blocks[block].ops) {
      Values inputs = op.inputs();
      std::erase_if(inputs, [&](Value input) { return written[block][input]; });
      for (const Value input : inputs) {
        needed_on_entry.emplace_back(block, input);
      }
      // A guarded write may leave an earlier value in place, if there is one.
      for (const Value result : op.results) {
        written[block][result] = written[block][result] || !op.guard || definitions[result] == 1;
      }
    }
  }
  while (!needed_on_entry.empty()) {
    const auto [block, value] = needed_on_entry.back();
    needed_on_entry.pop_back();
    if (before[block][value]) {
      continue;
    }
    before[block][value] = true;
    for (const std::uint32_t predecessor : predecessors[block]) {
      after[predecessor][value] = true;
      if (!written[predecessor][value]) {
        needed_on_entry.emplace_back(predecessor, value);
      }
    }
  }
  return after;
}

}  // namespace gpusim::ptx
