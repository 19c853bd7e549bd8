#include "survey/loops.hpp"

#include <algorithm>

#include <map>
#include <numeric>

#include "isa/opcodes.hpp"
#include "survey/dependence.hpp"
#include "trace/warp_walker.hpp"

namespace gpusim {

namespace {

/// Whether, in the first warp, a load moves on to what an earlier iteration stored. A sum that is
/// kept in memory does not, as its address stays the same.
bool reads_earlier_stores(const Loop& loop, const KernelReader& kernel) {
  constexpr std::uint64_t kIterationsWatched = 64;
  std::uint64_t iteration = 0;
  std::map<Address, std::uint64_t> stored_in;
  std::map<std::uint32_t, Address> last_loaded;
  bool reads = false;
  WarpWalker(kernel, std::span(&loop.head, 1)).walk(0, 0, [&](const Step& step) {
    iteration += step.first == loop.head ? 1 : 0;
    const Instruction& instruction = kernel.code().instructions[step.first];
    if (iteration > kIterationsWatched || !loop.holds(step.first) ||
        instruction.space != Space::Global || step.address_sets.empty() ||
        step.address_sets[0].mask == 0) {
      return;
    }
    const Address address = step.address_sets[0][lowest_bit(step.address_sets[0].mask)];
    if (instruction.operation == Operation::Store) {
      stored_in[address] = iteration;
      return;
    }
    Address& last = last_loaded.try_emplace(step.first, address).first->second;
    const auto store = stored_in.find(address);
    reads |= std::exchange(last, address) != address && store != stored_in.end() &&
             store->second < iteration;
  });
  return reads;
}

}  // namespace

Loops find_loops(const KernelReader& kernel) {
  constexpr std::uint64_t kWarpsRead = 4;
  const std::vector<Instruction>& code = kernel.code().instructions;
  // A warp also goes back when a call returns, and when it turns to its other lanes. A written
  // trace may loop with no branch at all.
  const auto is_branch = [](const Instruction& each) { return is_one_of(each.opcode, "BRA"); };
  const bool has_branches = std::ranges::any_of(code, is_branch);

  std::vector<std::uint64_t> executions(code.size());
  std::map<std::uint32_t, Loop> by_head;
  std::map<std::uint32_t, std::uint64_t> repeats;
  WarpWalker walker(kernel);
  const std::uint64_t stride = divide_up(kernel.block_count(), kWarpsRead);
  for (std::uint64_t block = 0; block < kernel.block_count(); block += stride) {
    std::optional<std::uint32_t> jump;
    walker.walk(block, 0, [&](const Step& step) {
      if (jump && step.first <= *jump) {
        Loop& loop = by_head[step.first];
        loop = {step.first, std::max(loop.tail, *jump)};
        ++repeats[step.first];
      }
      const std::uint32_t last = step.first + step.count - 1;
      jump = !has_branches || is_branch(code[last]) ? std::optional(last) : std::nullopt;
      for (std::uint32_t place = step.first; place <= last; ++place) {
        ++executions[place];
      }
    });
  }

  const auto sum = [&](std::size_t first, std::size_t end) {
    return std::reduce(executions.begin() + first, executions.begin() + end);
  };
  Loops loops{.instructions = sum(0, code.size())};
  for (auto [head, loop] : by_head) {
    loop.iterations = executions[head];
    loop.entries = std::max<std::uint64_t>(loop.iterations - repeats[head], 1);
    loop.instructions = sum(head, loop.tail + 1);
    loops.all.push_back(loop);
  }
  return loops;
}

std::vector<Loop> divisible_loops(const Loops& loops, const KernelReader& kernel) {
  std::vector<Loop> divisible;
  std::uint32_t free_from = 0;
  for (const Loop& loop : loops.all) {
    if (loop.head < free_from) {
      continue;
    }
    free_from = loop.tail + 1;
    const auto body =
        std::span(kernel.code().instructions).subspan(loop.head, free_from - loop.head);
    if (std::ranges::any_of(body, is_global_access) && !has_recurrence(body) &&
        !reads_earlier_stores(loop, kernel)) {
      divisible.push_back(loop);
    }
  }
  return divisible;
}

std::vector<std::uint32_t> ends_of(const std::vector<Loop>& loops) {
  std::vector<std::uint32_t> ends;
  for (const Loop& loop : loops) {
    ends.insert(ends.end(), {loop.head, loop.tail});
  }
  return ends;
}

}  // namespace gpusim
