// Register allocation by colouring: two values may share a register unless one is written while the
// other is still needed.

#include <algorithm>
#include <numeric>
#include <set>

#include "emulate/lower/machine.hpp"

namespace gpusim::ptx {
namespace {

struct Range {
  Register first;
  unsigned count;
};

/// By RegisterFile. Where a function needs more, the numbers start again.
constexpr std::array<Range, 3> kRanges{
    {{0, 255}, {kFirstUniformRegister, 63}, {kFirstPredicate, 7}}};
constexpr unsigned kBanks = 2;

class Allocator {
 public:
  explicit Allocator(MachineFunction& machine)
      : machine_(machine),
        interference_(machine.files.size()),
        leaders_(machine.files.size()),
        numbers_(machine.files.size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }

  Allocation allocate() {
    find_interference();
    for (MachineBlock& block : machine_.blocks) {
      std::erase_if(block.ops, [this](const MachineOp& op) { return coalesce(op); });
    }
    for (const MachineBlock& block : machine_.blocks) {
      for (const MachineOp& op : block.ops) {
        number_results(op);
      }
    }
    Allocation allocation;
    for (Value value = 0; value < numbers_.size(); ++value) {
      const unsigned number = numbers_[leader(value)].value_or(0);
      const Range& range = kRanges[static_cast<unsigned>(machine_.files[value])];
      allocation.registers.push_back(static_cast<Register>(range.first + number % range.count));
      if (machine_.files[value] == RegisterFile::General) {
        allocation.general_registers = std::max(allocation.general_registers, number + 1);
      }
    }
    return allocation;
  }

 private:
  void find_interference() {
    const std::vector<std::set<Value>> live_after = live_after_blocks(machine_);
    const std::vector<unsigned> definitions = count_definitions(machine_);
    for (std::size_t block = 0; block < machine_.blocks.size(); ++block) {
      std::set<Value> live = live_after[block];
      const std::vector<MachineOp>& ops = machine_.blocks[block].ops;
      for (std::size_t place = ops.size(); place-- > 0;) {
        const MachineOp& op = ops[place];
        live.insert(op.results.begin(), op.results.end());
        for (const Value result : op.results) {
          add_interference(op, result, live);
          if (!op.guard || definitions[result] == 1) {
            live.erase(result);
          }
        }
        const Values inputs = op.inputs();
        live.insert(inputs.begin(), inputs.end());
      }
    }
  }

  void add_interference(const MachineOp& op, Value result, const std::set<Value>& live) {
    for (const Value other : live) {
      const bool is_copied = op.is_copy() && !op.sources.empty() && op.sources[0] == other;
      if (other != result && !is_copied && machine_.files[other] == machine_.files[result]) {
        interference_[result].push_back(other);
        interference_[other].push_back(result);
      }
    }
  }

  Value leader(Value value) const {
    while (leaders_[value] != value) {
      value = leaders_[value];
    }
    return value;
  }

  /// Gives both sides of a copy one register, if it can.
  bool coalesce(const MachineOp& op) {
    if (op.opcode != "MOV" || op.sources.empty()) {
      return false;
    }
    const Value to = leader(op.results[0]);
    const Value from = leader(op.sources[0]);
    if (to == from) {
      return true;
    }
    if (machine_.files[to] != machine_.files[from] ||
        std::ranges::any_of(interference_[from],
                            [&](Value other) { return leader(other) == to; })) {
      return false;
    }
    leaders_[from] = to;
    interference_[to].insert(interference_[to].end(), interference_[from].begin(),
                             interference_[from].end());
    return true;
  }

  /// The register of a source that is read here for the last time, or else 0. This keeps an
  /// accumulator in one bank.
  unsigned in_place(const MachineOp& op, const std::set<std::optional<unsigned>>& taken) const {
    for (const Value source : op.sources) {
      const std::optional<unsigned> number = numbers_[leader(source)];
      if (number && !taken.contains(number) &&
          machine_.files[source] == machine_.files[op.results[0]]) {
        return *number;
      }
    }
    return 0;
  }

  /// The parts of a wide result lie in neighbouring registers, and so in banks that alternate.
  void number_results(const MachineOp& op) {
    for (unsigned part = 0; part < op.results.size(); ++part) {
      const Value value = leader(op.results[part]);
      if (numbers_[value]) {
        continue;
      }
      std::set<std::optional<unsigned>> taken;
      for (const Value other : interference_[value]) {
        taken.insert(numbers_[leader(other)]);
      }
      const bool is_part = op.results.size() > 1;
      unsigned number = is_part ? part % kBanks : in_place(op, taken);
      while (taken.contains(number)) {
        number += is_part ? kBanks : 1;
      }
      numbers_[value] = number;
    }
  }

  MachineFunction& machine_;
  std::vector<Values> interference_;
  Values leaders_;
  std::vector<std::optional<unsigned>> numbers_;
};

}  // namespace

Allocation allocate_registers(MachineFunction& machine) {
  return Allocator(machine).allocate();
}

}  // namespace gpusim::ptx
