#include <algorithm>
#include <map>

#include "emulate/lower/expansion.hpp"
#include "emulate/lower/machine.hpp"

namespace gpusim::ptx {
namespace {

/// What to read in place of a value: another, or nothing for a constant.
using Replacements = std::map<Value, std::optional<Value>>;

void replace_inputs(MachineOp& op, const Replacements& replacements) {
  const auto replaced = [&](Value value) {
    const auto found = replacements.find(value);
    return found == replacements.end() ? std::optional(value) : found->second;
  };
  Values sources;
  const unsigned address_sources = op.address_sources;
  for (std::size_t place = 0; place < op.sources.size(); ++place) {
    if (const std::optional<Value> source = replaced(op.sources[place])) {
      sources.push_back(*source);
    } else if (place < address_sources) {
      --op.address_sources;
    }
  }
  op.sources = std::move(sources);
  op.guard = op.guard ? replaced(*op.guard) : std::nullopt;
}

/// Gives a new name to each result that the block itself overwrites, so that what reads it does
/// not hold back the next write.
void rename_within(MachineBlock& block, MachineFunction& machine) {
  std::map<Value, const MachineOp*> last_write;
  for (const MachineOp& op : block.ops) {
    for (const Value result : op.guard ? Values{} : op.results) {
      last_write[result] = &op;
    }
  }
  Replacements names;
  for (MachineOp& op : block.ops) {
    replace_inputs(op, names);
    for (Value& result : op.results) {
      if (!op.guard && last_write[result] == &op) {
        names.erase(result);
      } else if (!op.guard) {
        names[result] = machine.new_value(machine.files[result]);
      }
      result = names.contains(result) ? names[result].value_or(result) : result;
    }
  }
}

/// Reads the source of a copy in place of its result, where neither is written again.
void propagate_copies(MachineFunction& machine) {
  const std::vector<unsigned> definitions = count_definitions(machine);
  Replacements replacements;
  for (MachineBlock& block : machine.blocks) {
    for (MachineOp& op : block.ops) {
      replace_inputs(op, replacements);
      if (op.opcode != "MOV" || definitions[op.results[0]] != 1) {
        continue;
      }
      if (op.sources.empty()) {
        replacements[op.results[0]] = std::nullopt;
      } else if (definitions[op.sources[0]] <= 1) {
        replacements[op.results[0]] = op.sources[0];
      }
    }
  }
}

bool has_effect(const MachineOp& op) {
  const bool only_reads = op.is_load() || op.opcode == "ULDC";
  return op.role() >= Role::Access && (!only_reads || op.origin->polls);
}

std::vector<bool> needed_values(const MachineFunction& machine) {
  std::vector<std::vector<const MachineOp*>> writers(machine.files.size());
  std::vector<const MachineOp*> pending;
  for (const MachineBlock& block : machine.blocks) {
    for (const MachineOp& op : block.ops) {
      for (const Value result : op.results) {
        writers[result].push_back(&op);
      }
      if (has_effect(op)) {
        pending.push_back(&op);
      }
    }
  }
  std::vector<bool> needed(machine.files.size());
  while (!pending.empty()) {
    const MachineOp* op = pending.back();
    pending.pop_back();
    for (const Value input : op->inputs()) {
      needed[input] = true;
      pending.insert(pending.end(), writers[input].begin(), writers[input].end());
      writers[input].clear();
    }
  }
  return needed;
}

void remove_dead_code(MachineFunction& machine) {
  const std::vector<bool> needed = needed_values(machine);
  for (MachineBlock& block : machine.blocks) {
    for (MachineOp& op : block.ops) {
      std::erase_if(op.results, [&](Value result) { return !needed[result]; });
      if (op.opcode.starts_with("ATOM") && op.origin->space != Space::Shared &&
          op.results.empty() && !op.origin->has("cas") && !op.origin->has("exch")) {
        op.opcode = access_opcode(*op.origin, op.bytes, false);
      }
    }
    std::erase_if(block.ops,
                  [](const MachineOp& op) { return op.results.empty() && !has_effect(op); });
  }
}

/// The assembler unrolls a loop further if that lets it start more loads at once.
bool is_worth_unrolling(const BasicBlock& source, const MachineBlock& block) {
  constexpr std::size_t kMostOps = 64;
  const auto loads_global = [](const MachineOp& op) {
    return op.is_load() && op.origin->space == Space::Global;
  };
  const auto is_plain = [](const MachineOp& op) {
    return op.is_load() || op.role() == Role::Compute || op.role() == Role::Branch ||
           op.opcode == "ULDC";
  };
  return source.taken && std::ranges::count(block.successors, block.source) == 1 &&
         !source.keep_rolled && !source.polls && block.ops.size() <= kMostOps &&
         std::ranges::any_of(block.ops, loads_global) && std::ranges::all_of(block.ops, is_plain);
}

/// Values that do not outlive a trip get new names, so that they are still written only once.
MachineBlock repeated(const MachineBlock& loop, unsigned copies, std::uint32_t accesses,
                      const std::set<Value>& live_after, MachineFunction& machine) {
  MachineBlock block{.successors = loop.successors, .source = loop.source, .copies = copies};
  for (unsigned copy = 0; copy < copies; ++copy) {
    Replacements names;
    for (MachineOp op : std::span(loop.ops).first(loop.ops.size() - (copy + 1 < copies ? 1 : 0))) {
      replace_inputs(op, names);
      for (Value& result : op.results) {
        if (!live_after.contains(result)) {
          const auto entry =
              names.try_emplace(result, machine.new_value(machine.files[result])).first;
          result = entry->second.value_or(result);
        }
      }
      if (op.record) {
        *op.record += copy * accesses;
      }
      block.ops.push_back(std::move(op));
    }
  }
  return block;
}

}  // namespace

void unroll_loops(const Function& function, MachineFunction& machine) {
  const std::vector<std::set<Value>> live_after = live_after_blocks(machine);
  for (std::uint32_t place = 0; place < function.blocks.size(); ++place) {
    const BasicBlock& source = function.blocks[place];
    if (is_worth_unrolling(source, machine.blocks[place])) {
      for (const unsigned copies : {2, 4}) {
        MachineBlock block =
            repeated(machine.blocks[place], copies, source.accesses, live_after[place], machine);
        machine.blocks.push_back(std::move(block));
      }
    }
  }
}

void simplify(MachineFunction& machine) {
  for (MachineBlock& block : machine.blocks) {
    rename_within(block, machine);
  }
  propagate_copies(machine);
  remove_dead_code(machine);
}

}  // namespace gpusim::ptx
