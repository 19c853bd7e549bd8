#include "emulate/lower/machine.hpp"

#include <algorithm>
#include <iterator>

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

std::vector<std::set<Value>> live_after_blocks(const MachineFunction& machine) {
  const std::vector<unsigned> definitions = count_definitions(machine);
  const std::size_t count = machine.blocks.size();
  std::vector<std::set<Value>> after(count);
  std::vector<std::set<Value>> written(count);
  std::vector<std::vector<std::uint32_t>> predecessors(count);
  std::vector<std::pair<std::uint32_t, Value>> needed_on_entry;
  for (std::uint32_t block = 0; block < count; ++block) {
    for (const std::uint32_t successor : machine.blocks[block].successors) {
      predecessors[successor].push_back(block);
    }
    for (const MachineOp& op : machine.blocks[block].ops) {
      for (const Value input : op.inputs()) {
        if (!written[block].contains(input)) {
          needed_on_entry.emplace_back(block, input);
        }
      }
      // A guarded write may leave an earlier value in place, if there is one.
      std::ranges::copy_if(op.results, std::inserter(written[block], written[block].end()),
                           [&](Value result) { return !op.guard || definitions[result] == 1; });
    }
  }
  while (!needed_on_entry.empty()) {
    const auto [block, value] = needed_on_entry.back();
    needed_on_entry.pop_back();
    for (const std::uint32_t predecessor : predecessors[block]) {
      if (after[predecessor].insert(value).second && !written[predecessor].contains(value)) {
        needed_on_entry.emplace_back(predecessor, value);
      }
    }
  }
  return after;
}

}  // namespace gpusim::ptx
