#include "explain/explanation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/bits.hpp"
#include "base/text.hpp"
#include "explain/reasons.hpp"
#include "gpusim/error.hpp"
#include "isa/code_layout.hpp"

namespace gpusim::explain {
namespace {

std::string verdict_on(const Explanation& result) {
  const Cost& cost = result.cost;
  const std::string taken = count_of(cost.taken, unit_of(result.access.space));
  if (result.access.mask == 0) {
    return taken + ": no lane is active.";
  }
  if (cost.excess() == 0) {
    return taken + (result.access.space == Space::Shared ? ": no bank conflict."
                                                         : ": the fewest possible.");
  }
  const std::string verdict = fmt::format("{} where {} would do", taken, cost.ideal);
  if (result.access.space == Space::Shared && cost.taken % cost.ideal == 0) {
    return fmt::format("{}: a bank conflict, {}-way.", verdict, cost.taken / cost.ideal);
  }
  return verdict + (result.access.space == Space::Shared ? ": a bank conflict." : ".");
}

void note_size(Explanation& result) {
  const WarpAccess& access = result.access;
  const Address reach = *std::max_element(access.addresses.begin(), access.addresses.end());
  const Address size =
      access.space == Space::Shared ? result.hardware.shared_bytes : kConstantBankBytes;
  if (!moves_sectors(access.space) && reach >= size) {
    result.reasons.push_back(
        fmt::format("This would not run: it reaches byte {}, and {} memory has {}.",
                    with_thousands(reach), name_of(access.space), with_thousands(size)));
  }
}

/// A mistake in another warp should not keep the chosen one from being explained.
void add_block_cost(const Snippet& snippet, Explanation& result) {
  const Question& question = snippet.question();
  try {
    const Cost cost = cost_of_block(snippet, result.hardware);
    result.block_cost = cost;
    result.reasons.push_back(fmt::format(
        "This is warp {}. The block's {} warps take {} in all, and {} at best.", question.warp,
        question.warp_count(), count_of(cost.taken, unit_of(question.space)), cost.ideal));
  } catch (const InputError& error) {
    const std::string cause = error.what();
    result.reasons.push_back("This would not run: " + cause.substr(0, cause.find('\n')) + ".");
  }
}

}  // namespace

Explanation explain_access(const WarpAccess& access, const Hardware& hardware) {
  Explanation result{.access = access, .hardware = hardware};
  result.title =
      fmt::format("{} {}, {} a lane, {}", name_of(access.space), name_of(access.kind),
                  count_of(access.bytes, "byte"), count_of(count_bits(access.mask), "lane"));
  result.title.replace(0, 1, to_upper(result.title.substr(0, 1)));
  result.cost = access.cost(hardware);
  result.picture = draw(access, hardware);
  result.verdict = verdict_on(result);
  if (access.mask != 0) {
    result.reasons = reasons_for(result);
  }
  return result;
}

std::string describe(const Advice& advice, const Explanation& explanation) {
  const std::string_view unit = unit_of(explanation.access.space);
  if (advice.taken < explanation.cost.taken || !explanation.block_cost) {
    return fmt::format("{}: {} instead of {}.", advice.text, count_of(advice.taken, unit),
                       explanation.cost.taken);
  }
  return fmt::format("{}: {} for the block instead of {}.", advice.text,
                     count_of(advice.block_taken, unit), explanation.block_cost->taken);
}

Explanation explain_question(const Question& question, const Hardware& hardware) {
  const Snippet snippet(question);
  Explanation result = explain_access(snippet.run(question.warp), hardware);
  result.code = lines_of_code(snippet);
  note_size(result);
  if (question.warp_count() > 1) {
    add_block_cost(snippet, result);
  }
  if (question.warp_count() == 1 || result.block_cost) {
    result.advice = advise(snippet, hardware);
  }
  return result;
}

}  // namespace gpusim::explain
