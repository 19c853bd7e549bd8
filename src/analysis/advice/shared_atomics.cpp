// The lanes of a shared atomic that meet at one word take turns. Where the GPU has no such atomic,
// as for floats, they also repeat a compare-and-swap loop until each has succeeded.
#include <fmt/core.h>

#include <algorithm>

#include "advice/accesses.hpp"
#include "base/text.hpp"
#include "isa/opcodes.hpp"
#include "survey/loops.hpp"

namespace gpusim::advice {
namespace {

bool takes_turns(const Instruction& instruction) {
  return instruction.space == Space::Shared && set_in(Space::Shared, instruction) &&
         bank_access_of(instruction) == BankAccess::Atomic;
}

/// The mean, over the samples, of the most lanes that want one word.
double lanes_at_one_word(const AccessSurvey& survey) {
  double sum = 0;
  for (const explain::WarpAccess& access : survey.samples) {
    std::map<Address, unsigned> lanes;
    unsigned most = 0;
    for (const unsigned lane : SetBits(access.mask)) {
      most = std::max(most, ++lanes[access.addresses[lane]]);
    }
    sum += most;
  }
  return sum / static_cast<double>(survey.samples.size());
}

/// The short loops around a compare-and-swap, in which it is retried.
std::vector<Loop> retry_loops(const Subject& subject) {
  constexpr std::uint32_t kLongestRetry = 16;
  std::vector<Loop> loops = find_loops(subject.kernel).all;
  std::erase_if(loops, [&](const Loop& loop) {
    const auto body = std::span(subject.code()).subspan(loop.head, loop.tail - loop.head + 1);
    return body.size() > kLongestRetry || std::ranges::none_of(body, [](const Instruction& each) {
             return takes_turns(each) && each.opcode.find(".CAS") != std::string::npos;
           });
  });
  return loops;
}

void write_without_turns(TraceWriter& trace, const Subject& subject) {
  const std::vector<Loop> retries = retry_loops(subject);
  unsigned attempts = 0;
  const auto rewrite = [&](KernelWriter& writer, WarpId warp, const Step& step) {
    const auto loop =
        std::ranges::find_if(retries, [&](const Loop& each) { return each.holds(step.first); });
    attempts = loop == retries.end() ? 0 : attempts + (step.first == loop->head ? 1 : 0);
    if (attempts > 1) {
      return;
    }
    if (const Instruction& instruction = subject.code()[step.first]; takes_turns(instruction)) {
      append_with_addresses(writer, warp, step, 0, strided_offsets(instruction.bytes));
    } else {
      append_step(writer, warp, step);
    }
  };
  rewrite_steps(trace, subject.kernel, subject.info(), rewrite, ends_of(retries));
}

}  // namespace

std::optional<Mend> mend_shared_atomics(const Subject& subject) {
  constexpr double kCyclesPerTurn = 2;
  constexpr double kLeastLanesAtOneWord = 2;
  const Metrics& metrics = subject.result.metrics;
  const double turns = metrics["shared.atomic.wavefronts"] - metrics["shared.atomic.requests"];
  const double promise = kCyclesPerTurn * subject.per_busy_sm(turns);
  if (promise < subject.least_cycles) {
    return std::nullopt;
  }
  std::vector<AccessSurvey> surveys = survey_accesses(subject.kernel, Space::Shared);
  std::erase_if(surveys, [&](const AccessSurvey& survey) {
    return !takes_turns(subject.code()[survey.place]) ||
           lanes_at_one_word(survey) < kLeastLanesAtOneWord;
  });
  if (surveys.empty()) {
    return std::nullopt;
  }
  const AccessSurvey& busiest = *std::ranges::max_element(surveys, {}, &AccessSurvey::requests);
  const Instruction& atomic = subject.code()[busiest.place];
  const bool has_one_word = busiest.range.bytes() == atomic.bytes;
  return Mend{
      .cause = Cause::ContendedAtomics,
      .place = busiest.place,
      .finding = fmt::format("Atomics on one address take turns, and about {:.0f} lanes of {} meet "
                             "at one shared word.",
                             lanes_at_one_word(busiest), printable(mnemonic_of(atomic.opcode))),
      .change = has_one_word ? "Reduce across the warp first, with __shfl_down_sync or "
                               "__reduce_add_sync, and have one lane make the atomic."
                             : "Give each lane its own copy of the counters, as in "
                               "counts[bin][lane], and add the copies up at the end.",
      .simulated = "No two lanes meet, and none retries. Combining their values is not included.",
      .promise = promise,
      .write = [&subject](TraceWriter& trace) { write_without_turns(trace, subject); }};
}

}  // namespace gpusim::advice
