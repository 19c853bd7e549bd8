#include "capture/coverage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <string>

#include "base/text.hpp"
#include "capture/silent_paths.hpp"
#include "isa/opcodes.hpp"

namespace gpusim::capture {
namespace {

using Level = Note::Level;

/// Instructions that do something which no trace holds.
struct Gap {
  std::string_view mnemonics;
  std::string_view what;
};

constexpr std::array kGaps = {
    Gap{"UTCHMMA UTCIMMA UTCQMMA UTCOMMA UTCCP LDTM STTM",
        "the memory that Blackwell's matrix products read and write"},
    Gap{"SULD SUST SUATOM SURED", "the addresses of surface accesses"},
};

constexpr std::size_t kMostOriginsNamed = 4;

/// Some instructions of a kernel, and how often they ran.
struct Tally {
  std::uint64_t executions = 0;
  std::set<std::string> mnemonics;

  std::string text() const {
    return fmt::format("{}: {}", count_of(executions, "instruction"),
                       join({mnemonics.begin(), mnemonics.end()}, ", "));
  }
};

/// A kernel's code and what is known of its run, and the notes that are made of them.
struct Coverage {
  const SlicedCode& code;
  const std::vector<Site>& sites;
  const WalkSummary& walk;
  std::vector<Note> notes;

  void note_missing_work();
  void note_arrivals();
  void note_asynchronous_work();
  void note_outside_calls();
  void note_assumed_addresses();
  void note_choices();
  void note_instruction_stream();

  template <typename Test>
  Tally tally(const Test& test, bool even_unexecuted = false) const {
    Tally result;
    for (std::uint32_t place = 0; place < code.listing.size(); ++place) {
      const Instruction& instruction = code.instruction(place);
      if ((even_unexecuted || walk.executions[place] > 0) && test(place, instruction)) {
        result.executions += walk.executions[place];
        result.mnemonics.emplace(mnemonic_of(instruction.opcode));
      }
    }
    return result;
  }

  void add(Level level, std::string text) { notes.push_back({level, std::move(text)}); }
};

void Coverage::note_missing_work() {
  // Where lanes had to choose their way, whatever they passed by may have run.
  const bool may_have_missed = !walk.doubts.guessed_branches.empty();
  for (const Gap& gap : kGaps) {
    const auto is_in_gap = [&](std::uint32_t, const Instruction& instruction) {
      return is_one_of(instruction.opcode, gap.mnemonics);
    };
    const Tally found = tally(is_in_gap, may_have_missed);
    if (!found.mnemonics.empty()) {
      add(Level::Incomplete, fmt::format("The trace lacks {} ({}).", gap.what, found.text()));
    }
  }
  const Tally remote = tally([&](std::uint32_t place, const Instruction& instruction) {
    return sites[place].has_bare_records && instruction.address_sets > 0 &&
           !is_one_of(instruction.opcode, "SYNCS ARRIVES");
  });
  if (remote.executions > 0) {
    add(Level::Incomplete,
        fmt::format("The trace lacks accesses to other blocks' shared memory ({}).",
                    remote.text()));
  }
  const Tally unseen =
      tally([&](std::uint32_t place, const Instruction&) { return sites[place].is_unvisited; });
  if (unseen.executions > 0) {
    add(Level::Incomplete,
        fmt::format("Execution led to accesses that the tracer never saw ({}).", unseen.text()));
  }
  if (walk.unrecorded_warps > 0) {
    add(Level::Incomplete,
        fmt::format("The tracer saw nothing of {}.", count_of(walk.unrecorded_warps, "warp")));
  }
}

void Coverage::note_arrivals() {
  if (walk.lacks_arrivals) {
    add(Level::Incomplete,
        "Unknown values decide which warps arrive at named barriers (BAR.ARV), and the barriers' "
        "counts do not tell, so the trace's barriers are left out.");
  } else if (walk.blocks_with_doubtful_arrivals > 0) {
    add(Level::Assumption,
        fmt::format("In {}, unknown values decide which warps arrive at named barriers (BAR.ARV). "
                    "Each barrier gets the arrivals that its waits need, from the first warps that "
                    "may have made them.",
                    count_of(walk.blocks_with_doubtful_arrivals, "block")));
  }
}

void Coverage::note_asynchronous_work() {
  const auto is_asynchronous = [&](std::uint32_t place, const Instruction&) {
    return usual_address_sets(code.dataflow[place].hopper_operation) > 0;
  };
  const Tally all = tally(is_asynchronous, !walk.doubts.guessed_branches.empty());
  if (walk.lacks_arguments && !all.mnemonics.empty()) {
    add(Level::Incomplete,
        fmt::format("The trace lacks the traffic and the waits of its asynchronous instructions "
                    "({}), because {}.",
                    all.text(), *walk.lacks_arguments));
    return;
  }
  if (std::ranges::none_of(code.dataflow, &Dataflow::is_silent_work)) {
    return;
  }
  for (const std::uint32_t branch : walk.doubts.guessed_branches) {
    if (decides_silent_work(code, sites, branch)) {
      add(Level::Incomplete,
          fmt::format("The trace may lack asynchronous copies or products, since the way from {} "
                      "to them was guessed.",
                      code.describe(branch)));
      return;
    }
  }
}

/// The driver's own functions leave no records.
void Coverage::note_outside_calls() {
  const Tally calls = tally([&](std::uint32_t place, const Instruction&) {
    return code.listing.flow[place].kind == Flow::Kind::OutsideCall;
  });
  if (walk.outside_records > 0 || (calls.executions > 0 && walk.doubts.resyncs > 0)) {
    add(Level::Incomplete, "The trace lacks functions that the kernel calls outside its own code.");
  } else if (calls.executions > 0) {
    add(Level::Assumption,
        fmt::format("Calls of printf, malloc and their kin take no time, since the driver hides "
                    "their code ({}).",
                    count_of(calls.executions, "call")));
  }
}

void Coverage::note_assumed_addresses() {
  Tally assumed = tally([&](std::uint32_t place, const Instruction& instruction) {
    return !code.has_computed_address(place) &&
           (code.listing.flow[place].indexed_bank || instruction.space == Space::Texture);
  });
  for (const auto& [place, executions] : walk.doubts.assumed_accesses) {
    assumed.executions += executions;
    assumed.mnemonics.emplace(mnemonic_of(code.instruction(place).opcode));
  }
  if (assumed.executions > 0) {
    add(Level::Assumption,
        fmt::format("Execution could not give the addresses or the guards of some indexed constant "
                    "reads, texture fetches or spills, so they are assumed ({}).",
                    assumed.text()));
  }
}

void Coverage::note_choices() {
  std::uint64_t choices = 0;
  std::set<std::string> origins;
  std::set<std::string> without_semantics;
  for (const auto& [place, count] : walk.doubts.choices) {
    choices += count;
    (code.ops[place].role == sass::Role::Unknown ? without_semantics : origins)
        .insert(code.describe(place));
  }
  for (const std::string& origin : without_semantics) {
    add(Level::Warning,
        fmt::format("A branch depends on {}, which gpusim cannot execute.", origin));
  }
  std::vector<std::string> named(origins.begin(), origins.end());
  if (named.size() > kMostOriginsNamed) {
    named.resize(kMostOriginsNamed);
    named.emplace_back("others");
  }
  if (choices > 0) {
    add(Level::Assumption,
        fmt::format(
            "Unknown values{} left a choice at a branch {}. The lanes took the shortest way "
            "to their next record, so the kernel may have run more instructions.",
            named.empty() ? "" : " from " + join(named, ", "), count_of(choices, "time")));
  }
}

void Coverage::note_instruction_stream() {
  const Doubts& doubts = walk.doubts;
  if (doubts.cut_polls) {
    add(Level::Warning,
        "The kernel polls memory, so its work depends on timing. Each wait was cut to one trip.");
  }
  if (doubts.resyncs > 0) {
    add(Level::Warning, fmt::format("Instructions are missing before {}, to which no way through "
                                    "the code was found.",
                                    count_of(doubts.resyncs, "recorded event")));
  }
  if (doubts.contradictions > 0) {
    add(Level::Assumption,
        fmt::format("The records overruled execution {}, as they do when a load races with a "
                    "store. That left a choice at a branch {}.",
                    count_of(doubts.contradictions, "time"),
                    count_of(doubts.choices_astray, "time")));
  }
}

}  // namespace

std::vector<Note> coverage_notes(const SlicedCode& code, const std::vector<Site>& sites,
                                 const WalkSummary& walk) {
  Coverage coverage{code, sites, walk};
  coverage.note_missing_work();
  coverage.note_arrivals();
  coverage.note_asynchronous_work();
  coverage.note_outside_calls();
  coverage.note_assumed_addresses();
  coverage.note_choices();
  coverage.note_instruction_stream();
  return coverage.notes;
}

}  // namespace gpusim::capture
