#include "capture/coverage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <string>

#include "base/text.hpp"
#include "isa/sass/sass.hpp"

namespace gpusim::capture {
namespace {

using Level = Note::Level;

/// Instructions that do something which the trace does not hold.
struct Gap {
  std::string_view mnemonics;
  Level level;
  std::string_view what;
};

constexpr std::array kGaps = {
    Gap{"UTMALDG UTMASTG UTMAREDG UTMAPF", Level::Incomplete, "the traffic of tensor-map copies"},
    Gap{"UBLKCP UBLKRED UBLKPF", Level::Incomplete, "the traffic of bulk copies"},
    Gap{"HGMMA IGMMA QGMMA BGMMA UTCHMMA UTCIMMA UTCQMMA UTCOMMA UTCCP LDTM STTM",
        Level::Incomplete, "the memory that warpgroup matrix products read and write"},
    Gap{"SULD SUST SUATOM SURED", Level::Incomplete, "the addresses of surface accesses"},
    Gap{"STAS REDAS", Level::Incomplete, "stores to other blocks' shared memory"},
    Gap{"SYNCS ARRIVES UCGABAR_WAIT", Level::Assumption, "the waits at mbarriers and in clusters"},
};

constexpr double kCountTolerance = 0.01;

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
  const Listing& listing;
  const std::vector<Site>& sites;
  const ExecutionCounts& counts;
  const WalkSummary& walk;
  std::vector<Note> notes;

  void note_missing_work();
  void note_assumed_addresses(const Hints& hints);
  void note_instruction_stream();

  template <typename Test>
  Tally tally(const Test& test) const {
    Tally result;
    for (std::uint32_t place = 0; place < listing.size(); ++place) {
      const Instruction& instruction = listing.code.instructions[place];
      // Without counts, any instruction that the records do not rule out may have run.
      const bool may_have_run =
          counts.empty() ? !sites[place].is_unvisited : counts[place].enabled_lanes > 0;
      if (may_have_run && test(place, instruction)) {
        result.executions += counts.empty() ? walk.executions[place] : counts[place].warps;
        result.mnemonics.emplace(mnemonic_of(instruction.opcode));
      }
    }
    return result;
  }

  void add(Level level, std::string text) { notes.push_back({level, std::move(text)}); }
};

void Coverage::note_missing_work() {
  for (const Gap& gap : kGaps) {
    const Tally found = tally([&](std::uint32_t, const Instruction& instruction) {
      return is_one_of(instruction.opcode, gap.mnemonics);
    });
    if (!found.mnemonics.empty()) {
      add(gap.level, fmt::format("The trace lacks {} ({}).", gap.what, found.text()));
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
  if (std::ranges::any_of(sites, &Site::is_unknown_arrival)) {
    add(Level::Incomplete,
        "The trace lacks which warps arrive at named barriers (BAR.ARV), so its barriers are left "
        "out.");
  }
  const Tally unseen = tally([&](std::uint32_t place, const Instruction&) {
    // The profiler counts an EXIT as enabled even when its second predicate is false.
    return !counts.empty() && sites[place].is_watched && !sites[place].is_recorded() &&
           listing.flow[place].kind != Flow::Kind::Exit;
  });
  if (unseen.executions > 0) {
    add(Level::Incomplete,
        fmt::format("A second run executed instructions that the tracer never saw ({}).",
                    unseen.text()));
  }
  const Tally calls = tally([&](std::uint32_t place, const Instruction&) {
    return listing.flow[place].kind == Flow::Kind::OutsideCall;
  });
  if (calls.executions > 0 || walk.outside_records > 0) {
    add(Level::Incomplete,
        "The trace lacks the functions that the kernel calls outside its own code, such as printf, "
        "malloc, or functions that were linked separately.");
  }
  if (walk.unrecorded_warps > 0) {
    add(Level::Incomplete,
        fmt::format("The tracer saw nothing of {}.", count_of(walk.unrecorded_warps, "warp")));
  }
}

void Coverage::note_assumed_addresses(const Hints& hints) {
  const Tally assumed = tally([&](std::uint32_t place, const Instruction& instruction) {
    return !hints.covers(place) &&
           (listing.flow[place].indexed_bank || instruction.space == Space::Texture);
  });
  if (assumed.executions > 0) {
    add(Level::Assumption,
        fmt::format("Indexed constant reads or texture fetches ran on assumed addresses ({}). "
                    "gpusim/capture_hints.cuh can report the real ones.",
                    assumed.text()));
  }
}

void Coverage::note_instruction_stream() {
  if (walk.polls) {
    add(Level::Warning,
        "The kernel polls memory, so its work depends on timing. Each wait was cut to one trip.");
  }
  if (walk.resyncs > 0) {
    add(Level::Warning, fmt::format("Instructions are missing before {}, to which no way through "
                                    "the code was found.",
                                    count_of(walk.resyncs, "recorded event")));
  }
  if (counts.empty()) {
    if (walk.had_to_choose) {
      add(Level::Assumption,
          "Instructions were not counted, so branches and loops that touch no memory took their "
          "shortest way. The kernel may have run many more instructions.");
    }
    return;
  }
  std::uint64_t counted = 0;
  for (const ExecutionCount& count : counts) {
    counted += count.warps;
  }
  const double excess = static_cast<double>(walk.instructions) - static_cast<double>(counted);
  if (!walk.polls && std::abs(excess) > kCountTolerance * static_cast<double>(counted)) {
    add(Level::Warning,
        fmt::format("The trace has {}, but a second run counted {}. The kernel's work may differ "
                    "from run to run.",
                    count_of(walk.instructions, "instruction"), with_thousands(counted)));
  }
}

}  // namespace

std::vector<Note> coverage_notes(const Listing& listing, const std::vector<Site>& sites,
                                 const ExecutionCounts& counts, const Hints& hints,
                                 const WalkSummary& walk) {
  Coverage coverage{listing, sites, counts, walk};
  coverage.note_missing_work();
  coverage.note_assumed_addresses(hints);
  coverage.note_instruction_stream();
  return coverage.notes;
}

}  // namespace gpusim::capture
