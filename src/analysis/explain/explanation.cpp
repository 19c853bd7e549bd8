#include "explain/explanation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/bits.hpp"
#include "base/text.hpp"
#include "explain/layouts.hpp"
#include "explain/snippet.hpp"
#include "gpusim/error.hpp"
#include "isa/instruction.hpp"

namespace gpusim::explain {
namespace {

std::string verdict_on(const Explanation& result) {
  const AccessCost& cost = result.cost;
  const bool shared = result.access.space == name_of(Space::Shared);
  const std::string taken = count_of(cost.taken, result.unit);
  if (result.access.mask == 0) {
    return taken + ": no lane is active.";
  }
  if (cost.excess() == 0) {
    return taken + (shared ? ": no bank conflict." : ": the fewest possible.");
  }
  const std::string verdict = fmt::format("{} where {} would do", taken, cost.ideal);
  if (shared && cost.taken % cost.ideal == 0) {
    return fmt::format("{}: a bank conflict, {}-way.", verdict, cost.taken / cost.ideal);
  }
  return verdict + (shared ? ": a bank conflict." : ".");
}

std::string first_line_of(const InputError& error) {
  const std::string cause = error.what();
  return cause.substr(0, cause.find('\n'));
}

/// A mistake in another warp should not keep the chosen one from being explained.
void add_block_cost(const Snippet& snippet, const Hardware& hardware, Explanation& result) {
  const AccessQuestion& question = snippet.question();
  try {
    const AccessCost cost = snippet.block_cost(hardware);
    result.block_cost = cost;
    result.reasons.push_back(fmt::format(
        "This is warp {}. The block's {} warps take {} in all, and {} at best.", question.warp,
        warp_count(question), count_of(cost.taken, result.unit), cost.ideal));
  } catch (const InputError& error) {
    result.reasons.push_back("This would not run: " + first_line_of(error) + ".");
  }
}

void add_swizzle(const Snippet& snippet, Explanation& result) {
  const AccessQuestion& question = snippet.question();
  result.reasons.insert(result.reasons.begin(), describe_swizzle(question.swizzle));
  if (snippet.row_bytes() > question.swizzle) {
    result.reasons.push_back(fmt::format(
        "The TMA would not write this: a box's rows have at most the swizzle's {} bytes, and these "
        "have {}. A wider tile is several boxes, each an array of its own.",
        question.swizzle, snippet.row_bytes()));
  }
}

/// Chooses the access that wastes most, and gives a sentence on each of the others. One that cannot
/// be worked out is an error only if none can.
std::vector<std::string> choose_worst(Snippet& snippet, const Hardware& hardware) {
  constexpr std::size_t kMostListed = 12;
  const std::vector<unsigned> numbers = snippet.candidates();
  std::optional<std::pair<std::uint64_t, bool>> most;
  unsigned worst = numbers.front();
  std::map<unsigned, std::string> outcomes;
  for (const unsigned number : numbers) {
    try {
      snippet.choose(number);
      const WarpAccess access = snippet.run(snippet.question().warp);
      const AccessCost cost = access.cost(hardware);
      outcomes[number] = fmt::format(
          "{}, and {} at best",
          count_of(cost.taken, moves_sectors(access.space) ? "sector" : "wavefront"), cost.ideal);
      if (const std::pair waste(cost.excess(), access.mask != 0); !most || waste > *most) {
        most = waste;
        worst = number;
      }
    } catch (const InputError& error) {
      outcomes[number] = "not worked out, as " + first_line_of(error);
    }
  }
  snippet.choose(worst);
  outcomes.erase(worst);
  std::vector<std::string> sentences;
  if (!outcomes.empty()) {
    sentences.push_back(fmt::format(
        "This is access {}, {}. None that is worked out wastes more; --access N draws another.",
        worst, snippet.describe(worst)));
  }
  for (const auto& [number, outcome] : outcomes) {
    if (sentences.size() > kMostListed) {
      sentences.push_back(fmt::format("And {} more.", outcomes.size() - kMostListed));
      break;
    }
    sentences.push_back(
        fmt::format("Access {}, {}: {}.", number, snippet.describe(number), outcome));
  }
  return sentences;
}

}  // namespace

Explanation explain_access(const WarpAccess& access, const Hardware& hardware) {
  const bool validated = hardware.status == "validated";
  Explanation result{
      .gpu = hardware.name + (validated ? "" : " (" + hardware.status + ")"),
      .gpu_validated = validated,
      .access = {std::string(name_of(access.space)), std::string(name_of(access.kind)),
                 access.bytes, access.mask, access.addresses},
      .unit = moves_sectors(access.space) ? "sector" : "wavefront",
      .cost = access.cost(hardware),
      .picture = draw(access, hardware)};
  result.title =
      fmt::format("{} {}, {} a lane, {}", name_of(access.space),
                  access.counts_lanes ? "atomic increment" : name_of(access.kind),
                  count_of(access.bytes, "byte"), count_of(count_bits(access.mask), "lane"));
  result.title.replace(0, 1, to_upper(result.title.substr(0, 1)));
  if (moves_sectors(access.space)) {
    const Footprint moved = access.footprint(access.coalescing(hardware));
    result.lines = access.footprint(Coalescing::Sectors).lines.size();
    result.transactions = moved.lines.size();
    result.tag_wavefronts = tag_wavefronts(moved, hardware.tag_banks);
  }
  result.verdict = verdict_on(result);
  if (access.mask != 0) {
    result.reasons = reasons_for(access, hardware, result.picture);
  }
  return result;
}

std::string describe(const Advice& advice, const Explanation& explanation) {
  const std::string_view unit = explanation.unit;
  if (advice.taken < explanation.cost.taken || !explanation.block_cost) {
    return fmt::format("{}: {} instead of {}.", advice.text, count_of(advice.taken, unit),
                       explanation.cost.taken);
  }
  return fmt::format("{}: {} for the block instead of {}.", advice.text,
                     count_of(advice.block_taken, unit), explanation.block_cost->taken);
}

Explanation explain_question(const AccessQuestion& question, const Hardware& hardware) {
  Snippet snippet(question);
  const std::vector<std::string> others = choose_worst(snippet, hardware);
  const WarpAccess access = snippet.run(question.warp);
  Explanation result = explain_access(access, hardware);
  result.code = snippet.lines_of_code();
  if (question.swizzle != 0) {
    add_swizzle(snippet, result);
  }
  const Address reach = *std::max_element(access.addresses.begin(), access.addresses.end());
  const Address size = access.space == Space::Shared ? hardware.shared_bytes : kConstantBankBytes;
  if (!moves_sectors(access.space) && reach >= size) {
    result.reasons.push_back(
        fmt::format("This would not run: it reaches byte {}, and {} memory has {}.",
                    with_thousands(reach), name_of(access.space), with_thousands(size)));
  }
  if (warp_count(question) > 1) {
    add_block_cost(snippet, hardware, result);
  }
  for (const std::vector<std::string>& sentences : {snippet.assumptions(), others}) {
    result.reasons.insert(result.reasons.end(), sentences.begin(), sentences.end());
  }
  if (warp_count(question) == 1 || result.block_cost) {
    result.advice = advise(snippet, hardware);
  }
  return result;
}

}  // namespace gpusim::explain
