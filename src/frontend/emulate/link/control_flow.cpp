#include <algorithm>
#include <iterator>
#include <numeric>

#include "emulate/link/linker.hpp"

namespace gpusim::ptx {
namespace {

/// The longest arm of a branch that is predicated, and so issued even if no lane takes it.
constexpr std::size_t kMostGuarded = 10;

std::vector<BasicBlock> cut(Listing listing) {
  std::vector<Op>& ops = listing.ops;
  std::vector<std::uint32_t> starts(ops.size() + 1);
  for (std::size_t place = 0; place < ops.size(); ++place) {
    starts[place] |= ops[place].role >= Role::Call ? 1 : 0;
    starts[place + 1] |= ops[place].role >= Role::Branch ? 1 : 0;
    starts[ops[place].target] = 1;
  }
  // Block 0 is left empty, so that no edge leads to the entry.
  std::vector<std::uint32_t> block_of(starts.size());
  std::inclusive_scan(starts.begin(), starts.end(), block_of.begin());
  std::vector<BasicBlock> blocks(block_of.back());
  blocks[0].next = Edge{1};
  for (std::uint32_t place = 0; place < ops.size(); ++place) {
    BasicBlock& block = blocks[block_of[place]];
    Op& op = ops[place];
    block.location = op.location;
    block.keep_rolled = block.keep_rolled || listing.keep_rolled.contains(place);
    block.next = Edge{block_of[place] + 1};
    if (op.role == Role::Branch && !op.guard) {
      block.next = Edge{block_of[op.target]};
      continue;
    }
    if (op.role == Role::Branch) {
      block.taken = Edge{block_of[op.target]};
    } else if ((op.role == Role::Return || op.role == Role::Exit) && !op.guard) {
      block.next.reset();
    }
    block.ops.push_back(std::move(op));
  }
  return blocks;
}

class Simplifier {
 public:
  explicit Simplifier(std::vector<BasicBlock>& blocks) : blocks_(blocks) {}

  /// Returns whether anything changed. The blocks must all be reachable.
  bool run() {
    predecessors_.assign(blocks_.size(), 0);
    for (const BasicBlock& block : blocks_) {
      for (const std::optional<Edge>& edge : {block.next, block.taken}) {
        predecessors_[edge.value_or(Edge{}).block] += 1;
      }
    }
    bool changed = false;
    for (BasicBlock& block : blocks_) {
      while (skip_empty(block.next) || skip_empty(block.taken) || join(block) ||
             guard_return(block) || if_convert(block)) {
        changed = true;
      }
    }
    return changed;
  }

 private:
  bool skip_empty(std::optional<Edge>& edge) {
    if (!edge || !blocks_[edge->block].ops.empty()) {
      return false;
    }
    const Edge onward = blocks_[edge->block].next.value_or(*edge);
    if (blocks_[onward.block].ops.empty()) {
      return false;  // It may be an endless loop.
    }
    ++predecessors_[onward.block];
    edge = onward;
    return true;
  }

  bool join(BasicBlock& block) {
    if (!block.next || predecessors_[block.next->block] != 1 || block.ending() >= Role::Branch) {
      return false;
    }
    BasicBlock& successor = blocks_[block.next->block];
    if (&successor == &block || successor.ending() >= Role::Call) {
      return false;
    }
    std::ranges::move(successor.ops, std::back_inserter(block.ops));
    block.next = successor.next;
    block.taken = successor.taken;
    successor = {};
    return true;
  }

  /// A branch to a return becomes a guarded return.
  bool guard_return(BasicBlock& block) {
    if (!block.taken || !block.next) {
      return false;
    }
    const BasicBlock& target = blocks_[block.taken->block];
    if (target.ops.size() != 1 || target.next) {
      return false;
    }
    const std::optional<Guard> guard = block.ops.back().guard;
    block.ops.back() = target.ops[0];
    block.ops.back().guard = guard;
    block.taken.reset();
    return true;
  }

  /// Where the arm of a branch leads, if the arm is one that guards can replace.
  std::optional<std::uint32_t> end_of_arm(std::uint32_t arm, Slot predicate) const {
    const auto can_guard = [predicate](const Op& op) {
      const bool expands = op.is("div rem math");
      return (op.role == Role::Compute || op.role == Role::Access) && !op.guard && !expands &&
             std::ranges::find(op.results, predicate) == op.results.end();
    };
    const BasicBlock& block = blocks_[arm];
    if (predecessors_[arm] != 1 || !block.next || block.ops.size() > kMostGuarded ||
        !std::ranges::all_of(block.ops, can_guard)) {
      return std::nullopt;
    }
    return block.next->block;
  }

  bool if_convert(BasicBlock& block) {
    if (!block.taken || !block.next) {
      return false;
    }
    const Guard guard = block.ops.back().guard.value_or(Guard{});
    const std::uint32_t taken = block.taken->block;
    const std::uint32_t skipped = block.next->block;
    const auto taken_end = end_of_arm(taken, guard.predicate);
    const auto skipped_end = end_of_arm(skipped, guard.predicate);
    std::uint32_t meeting = taken;
    if (taken_end == skipped) {
      meeting = skipped;
    } else if (taken_end && taken_end == skipped_end) {
      meeting = *taken_end;
    } else if (skipped_end != taken) {
      return false;
    }
    block.ops.pop_back();
    for (const std::uint32_t arm : {skipped, taken}) {
      if (arm != meeting) {
        for (Op& op : blocks_[arm].ops) {
          op.guard = Guard{guard.predicate, guard.negated == (arm == taken)};
          block.ops.push_back(std::move(op));
        }
        blocks_[arm] = {};
      }
    }
    block.next = Edge{meeting};
    block.taken.reset();
    --predecessors_[meeting];
    return true;
  }

  std::vector<BasicBlock>& blocks_;
  std::vector<unsigned> predecessors_;  ///< How many edges lead to each block, or more.
};

void number_accesses(BasicBlock& block) {
  for (Op& op : block.ops) {
    block.polls = block.polls || op.polls;
    if (op.role == Role::Access) {
      op.access = block.accesses;
      block.accesses += op.addresses.size() == 2 ? 2 : 1;
    }
  }
}

}  // namespace

std::vector<BasicBlock> basic_blocks(Listing listing) {
  std::vector<BasicBlock> blocks = laid_out(cut(std::move(listing)));
  while (Simplifier(blocks).run()) {
    blocks = laid_out(std::move(blocks));
  }
  std::ranges::for_each(blocks, number_accesses);
  return blocks;
}

}  // namespace gpusim::ptx
