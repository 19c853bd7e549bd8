#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "emulate/link/linker.hpp"
#include "gpusim/error.hpp"

namespace gpusim::ptx {
namespace {

using Blocks = std::vector<BasicBlock>;
using Places = std::vector<std::uint32_t>;

constexpr std::uint32_t kUnplaced = std::numeric_limits<std::uint32_t>::max();
constexpr unsigned kDeepestLoop = 256;

template <typename Action>
void for_each_edge(Blocks& blocks, Action action) {
  for (std::uint32_t from = 0; from < blocks.size(); ++from) {
    for (std::optional<Edge>* edge : {&blocks[from].next, &blocks[from].taken}) {
      if (*edge) {
        action(from, **edge);
      }
    }
  }
}

Places reverse_postorder(const Blocks& blocks) {
  Places order;
  Places stack{0};
  std::vector<bool> seen(blocks.size());
  seen[0] = true;
  while (!stack.empty()) {
    const BasicBlock& block = blocks[stack.back()];
    // The successor that is visited last is laid out first, and a branch should keep its fall-
    // through.
    const std::optional<Edge> edge =
        block.taken && !seen[block.taken->block] ? block.taken : block.next;
    if (edge && !seen[edge->block]) {
      seen[edge->block] = true;
      stack.push_back(edge->block);
    } else {
      order.push_back(stack.back());
      stack.pop_back();
    }
  }
  std::ranges::reverse(order);
  return order;
}

Blocks reordered(Blocks blocks, const Places& order) {
  Places place_of(blocks.size());
  Blocks result;
  for (const std::uint32_t block : order) {
    place_of[block] = static_cast<std::uint32_t>(result.size());
    result.push_back(std::move(blocks[block]));
  }
  for_each_edge(result, [&](auto /*from*/, Edge& edge) { edge.block = place_of[edge.block]; });
  return result;
}

/// Takes blocks in reverse postorder, in which only the edges that close loops lead backwards.
class Ranker {
 public:
  explicit Ranker(Blocks& blocks)
      : blocks_(blocks),
        sources_(blocks.size()),
        rank_(blocks.size(), kUnplaced),
        repeat_rank_(blocks.size()) {
    for_each_edge(blocks_, [this](auto from, Edge& edge) { sources_[edge.block].push_back(from); });
  }

  Places rank() {
    for (std::uint32_t block = 0; block < blocks_.size(); ++block) {
      place(block, 0);
    }
    // Lanes that go round a loop wait for those that are still in its body.
    for_each_edge(blocks_, [this](std::uint32_t from, Edge& edge) {
      edge.rank = edge.block <= from ? repeat_rank_[edge.block] : rank_[edge.block];
    });
    return order_;
  }

 private:
  /// The later blocks that lead back to this one.
  std::set<std::uint32_t> loop_body(std::uint32_t head) const {
    std::set<std::uint32_t> body;
    for (Places pending = sources_[head]; !pending.empty();) {
      const std::uint32_t block = pending.back();
      pending.pop_back();
      if (block > head && body.insert(block).second) {
        pending.insert(pending.end(), sources_[block].begin(), sources_[block].end());
      }
    }
    return body;
  }

  void place(std::uint32_t block, unsigned depth) {
    if (rank_[block] != kUnplaced) {
      return;
    }
    if (depth > kDeepestLoop) {
      throw InputError(fmt::format("the kernel's loops are nested over {} deep", kDeepestLoop));
    }
    rank_[block] = next_rank_++;
    order_.push_back(block);
    for (const std::uint32_t member : loop_body(block)) {
      place(member, depth + 1);
    }
    repeat_rank_[block] = next_rank_++;
  }

  Blocks& blocks_;
  std::vector<Places> sources_;
  Places rank_;
  Places repeat_rank_;
  Places order_;
  std::uint32_t next_rank_ = 0;
};

}  // namespace

Blocks laid_out(Blocks blocks) {
  const Places reachable = reverse_postorder(blocks);
  blocks = reordered(std::move(blocks), reachable);
  const Places order = Ranker(blocks).rank();
  return reordered(std::move(blocks), order);
}

}  // namespace gpusim::ptx
