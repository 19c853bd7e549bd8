// Spools of code that is written for a test.
#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "capture/conversion.hpp"
#include "capture/record_format.hpp"
#include "support/listing.hpp"
#include "support/scratch_folder.hpp"

namespace gpusim::capture {

/// The spool of a launch of one block.
class Sketch {
 public:
  /// Lines that end in a colon are labels; the others are instructions.
  explicit Sketch(const std::vector<std::string>& lines) {
    unsigned pc = 0;
    for (const std::string& line : lines) {
      code_ +=
          (line.ends_with(':') ? line : fmt::format("/*{:04x}*/ {} ;", 16 * pc++, line)) + '\n';
    }
    last_place_ = pc - 1;
  }

  /// All lanes access one global address. A load has the value that they read.
  void access(record::Word place, std::optional<std::uint32_t> value = {}) {
    std::vector<record::Word> rest = {0x1000, 0};
    if (value) {
      rest.push_back(*value);
    }
    add(place, record::Kind::Global, value ? 1 : 0, rest);
  }

  void wait(record::Word place, unsigned barrier, unsigned threads) {
    add(place, record::Kind::Barrier, threads * 16 + barrier, {});
  }

  /// The warp exits at the last instruction, and what follows is for one more.
  void next_warp() {
    add(last_place_, record::Kind::Exit, 0, {});
    ++warp_;
  }

  /// The last warp then exits too.
  Listing trace() {
    next_warp();
    const ScratchFolder folder;
    folder.write(
        "journal.txt",
        fmt::format("launch 1 1 1 0 1:0 1 1 1 {} 1 1 0 k\nrecorded 1 m.cubin 0\n", 32 * warp_));
    folder.write("launch-1.events", std::string(reinterpret_cast<const char*>(words_.data()),
                                                words_.size() * sizeof(record::Word)));
    const Spool spool = Spool::open(folder.path());
    const Journal journal = read_journal(spool.folder());
    folder.write(spool.listing_of(journal.launches[0]).filename(), code_);
    return list_kernel(*convert_spool(spool, journal, folder.path() / "k.gtrace"), 0);
  }

 private:
  void add(record::Word place, record::Kind kind, record::Word detail,
           const std::vector<record::Word>& rest) {
    const record::Word length = record::kHeaderWords + rest.size();
    words_.insert(words_.end(), {place | static_cast<record::Word>(kind) << record::kKindShift |
                                     length << record::kLengthShift,
                                 warp_, kAllLanes | detail << record::kDetailShift});
    words_.insert(words_.end(), rest.begin(), rest.end());
  }

  std::string code_ = ".target sm_90\n.section .text.k\n";
  record::Word last_place_ = 0;
  record::Word warp_ = 0;
  std::vector<record::Word> words_;
};

using Masks = std::vector<LaneMask>;

inline Masks masks_at(const Listing& kernel, std::uint32_t place) {
  Masks masks;
  for (const Listed& execution : kernel.executions) {
    if (kernel.code.instructions[execution.instruction].pc == place * kInstructionBytes) {
      masks.push_back(execution.mask);
    }
  }
  return masks;
}

}  // namespace gpusim::capture
