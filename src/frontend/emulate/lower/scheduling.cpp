// List scheduling within each block: of the next few instructions, one whose operands are ready and
// which has the longest critical path to the block's end goes first.

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "emulate/lower/machine.hpp"
#include "isa/opcodes.hpp"

namespace gpusim::ptx {
namespace {

/// How far back an access looks for one that it must follow. That bounds the work on huge blocks.
constexpr std::size_t kAccessWindow = 512;
constexpr std::size_t kRegistersPerChoice = 8;
/// An instruction that is this many cycles from ready is waiting for memory, and is not a
/// candidate.
constexpr unsigned kLongWait = 50;

/// Rough latencies, like the assembler's own. They only order the code; the simulator does the
/// timing.
unsigned expected_latency(const MachineOp& op) {
  if (op.is_copy()) {
    return 0;
  }
  const Instruction decoded = decode_opcode(op.opcode);
  switch (decoded.unit) {
    case Unit::LoadStore:
      return decoded.space == Space::Global || decoded.space == Space::Local ? 400 : 30;
    case Unit::Texture:
      return 400;
    case Unit::Constant:
    case Unit::SystemRegister:
    case Unit::Tensor:
      return 30;
    case Unit::Special:
      return 18;
    default:
      return op.opcode.find("SETP") != std::string::npos ? 13 : 4 * decoded.passes;
  }
}

bool reads_only(const MachineOp& op) {
  return op.is_load() && !op.origin->polls;
}

bool never_changes(const MachineOp& op) {
  return op.origin->space == Space::Constant || op.origin->is("tex tld4") ||
         op.opcode.ends_with(".CONSTANT");
}

bool must_follow(const MachineOp& later, const MachineOp& earlier) {
  if (later.role() == Role::Ordering || earlier.role() == Role::Ordering) {
    return true;
  }
  if (reads_only(later) && reads_only(earlier)) {
    return false;
  }
  if (later.has_same_base(earlier) && reads_only(later)) {
    return later.offset - earlier.offset < earlier.bytes ||
           earlier.offset - later.offset < later.bytes;
  }
  const auto reaches_any = [](const MachineOp& op) {
    return op.origin->space == Space::None || op.origin->addresses.size() == 2;
  };
  return later.origin->space == earlier.origin->space || reaches_any(later) || reaches_any(earlier);
}

class Scheduler {
 public:
  Scheduler(const MachineFunction& machine, std::vector<MachineOp>& ops,
            const std::set<Value>& live_after)
      : machine_(machine), ops_(ops), live_after_(live_after), nodes_(ops.size()) {
    link();
    for (std::size_t place = ops.size(); place-- > 0;) {
      for (const auto& [successor, delay] : nodes_[place].dependents) {
        nodes_[place].height = std::max(nodes_[place].height, delay + nodes_[successor].height);
      }
    }
    count_live_on_entry();
  }

  void run(unsigned registers) {
    for (std::size_t place = 0; place < nodes_.size(); ++place) {
      if (nodes_[place].waits_for == 0) {
        ready_.insert(place);
      }
    }
    const std::size_t budget = std::max<std::size_t>(registers, live_.size() + kLeastRoom);
    std::vector<MachineOp> order;
    while (!ready_.empty()) {
      const std::size_t next = most_urgent(budget - std::min(budget, live_.size()));
      issue(next);
      order.push_back(std::move(ops_[next]));
    }
    ops_ = std::move(order);
  }

 private:
  struct Node {
    std::vector<std::pair<std::size_t, unsigned>> dependents;  ///< With the cycles that each waits.
    unsigned waits_for = 0;
    unsigned height = 0;
    unsigned ready = 0;
  };

  void order(std::size_t earlier, std::size_t later, unsigned delay) {
    if (earlier != later) {
      nodes_[earlier].dependents.emplace_back(later, delay);
      ++nodes_[later].waits_for;
    }
  }

  void link() {
    std::map<Value, std::pair<std::size_t, unsigned>> writer;  // With its latency.
    std::map<Value, std::vector<std::size_t>> users;
    for (std::size_t place = 0; place < ops_.size(); ++place) {
      const MachineOp& op = ops_[place];
      for (const Value input : op.inputs()) {
        if (const auto found = writer.find(input); found != writer.end()) {
          order(found->second.first, place, found->second.second);
        }
        users[input].push_back(place);
        ++reads_left_[input];
      }
      for (const Value result : op.results) {
        for (const std::size_t user : std::exchange(users[result], {place})) {
          order(user, place, 0);
        }
        writer[result] = {place, expected_latency(op)};
      }
      link_effects(place);
    }
  }

  void link_effects(std::size_t place) {
    const MachineOp& op = ops_[place];
    if (op.role() >= Role::Branch) {
      for (std::size_t earlier = 0; earlier < place; ++earlier) {
        order(earlier, place, 0);
      }
    } else if (op.role() == Role::Ordering || (op.record && !never_changes(op))) {
      const std::size_t window = std::min(accesses_.size(), kAccessWindow);
      for (const std::size_t earlier : std::span(accesses_).last(window)) {
        if (must_follow(op, ops_[earlier])) {
          order(earlier, place, 1);
        }
      }
      accesses_.push_back(place);
    }
  }

  void make_live(const Values& values) {
    for (const Value value : values) {
      if (machine_.files[value] == RegisterFile::General) {
        live_.insert(value);
      }
    }
  }

  void count_live_on_entry() {
    make_live({live_after_.begin(), live_after_.end()});
    for (std::size_t place = ops_.size(); place-- > 0;) {
      for (const Value result : ops_[place].results) {
        live_.erase(result);
      }
      make_live(ops_[place].sources);
    }
  }

  /// With few registers to spare, the schedule stays close to the written order, which frees them
  /// sooner.
  std::size_t most_urgent(std::size_t spare) const {
    const auto urgency = [this](std::size_t place) {
      return std::pair(std::max(nodes_[place].ready, cycle_), ~nodes_[place].height);
    };
    std::size_t best = *ready_.begin();
    std::size_t choices = divide_up(spare, kRegistersPerChoice);
    for (auto place = ready_.begin(); place != ready_.end() && choices > 0; ++place) {
      best = urgency(*place) < urgency(best) ? *place : best;
      choices -= nodes_[*place].ready < cycle_ + kLongWait ? 1 : 0;
    }
    return best;
  }

  void issue(std::size_t place) {
    ready_.erase(place);
    cycle_ = std::max(cycle_, nodes_[place].ready);
    for (const auto& [successor, delay] : nodes_[place].dependents) {
      nodes_[successor].ready = std::max(nodes_[successor].ready, cycle_ + delay);
      if (--nodes_[successor].waits_for == 0) {
        ready_.insert(successor);
      }
    }
    ++cycle_;
    for (const Value input : ops_[place].inputs()) {
      if (--reads_left_[input] == 0 && !live_after_.contains(input)) {
        live_.erase(input);
      }
    }
    make_live(ops_[place].results);
  }

  const MachineFunction& machine_;
  std::vector<MachineOp>& ops_;
  const std::set<Value>& live_after_;
  std::vector<Node> nodes_;
  std::vector<std::size_t> accesses_;
  std::map<Value, unsigned> reads_left_;
  std::set<Value> live_;
  std::set<std::size_t> ready_;  ///< The instructions that wait for no other to be placed.
  unsigned cycle_ = 0;
};

}  // namespace

void schedule(MachineFunction& machine, unsigned registers) {
  const std::vector<std::set<Value>> live_after = live_after_blocks(machine);
  for (std::size_t block = 0; block < machine.blocks.size(); ++block) {
    Scheduler(machine, machine.blocks[block].ops, live_after[block]).run(registers);
  }
}

}  // namespace gpusim::ptx
