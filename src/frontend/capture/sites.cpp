#include "capture/sites.hpp"

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "isa/sass/sass.hpp"

namespace gpusim::capture {
namespace {

constexpr std::string_view kWatched =
    "LD LDG LDS LDL ST STG STS STL ATOM ATOMG ATOMS RED REDG LDSM STSM LDGSTS BAR EXIT";

/// The 0x3c of "STL [R1+0x3c], R2"; R1 is the stack pointer.
std::optional<std::uint32_t> frame_offset(const Instruction& instruction) {
  const std::string_view text = instruction.text;
  const std::size_t start = text.find('[');
  if (instruction.space != Space::Local || start == std::string_view::npos) {
    return std::nullopt;
  }
  const auto terms = split(text.substr(start + 1, text.find(']') - start - 1), '+');
  const auto offset = terms.size() == 1 ? 0 : parse_unsigned(terms[1]);
  if (terms[0] != "R1" || terms.size() > 2 || !offset) {
    return std::nullopt;
  }
  return static_cast<std::uint32_t>(*offset);
}

}  // namespace

std::vector<Site> survey_sites(const Listing& listing, std::span<const Record> records,
                               const ExecutionCounts& counts) {
  std::vector<Site> sites(listing.size());
  for (const Record& record : records) {
    Site& site = sites[record.place];
    site.first_record = site.is_recorded() ? site.first_record : &record;
    site.recorded_lanes += std::popcount(record.mask);
    site.has_bare_records |= record.kind() == record::Kind::Passage;
  }
  for (std::uint32_t place = 0; place < listing.size(); ++place) {
    Site& site = sites[place];
    const Instruction& instruction = listing.code.instructions[place];
    const bool conditional = listing.flow[place].conditional;
    if (site.is_recorded()) {
      site.is_watched = true;
      continue;
    }
    site.spill_offset = frame_offset(instruction);
    site.is_watched =
        !site.spill_offset && instruction.barrier.waits && is_one_of(instruction.opcode, kWatched);
    if (!instruction.barrier.waits && (counts.empty() || counts[place].warps > 0)) {
      const bool always_enabled =
          !conditional || (!counts.empty() && counts[place].enabled_lanes == counts[place].lanes);
      const auto is_value = [](const Operand& source) { return source.first < kFirstPredicate; };
      site.is_unknown_arrival =
          !always_enabled || std::ranges::any_of(instruction.sources, is_value);
    }
    if (counts.empty()) {
      site.is_unvisited = site.is_watched && !conditional;
      site.is_disabled = site.is_watched && conditional;
    } else {
      site.is_unvisited = counts[place].warps == 0;
      site.is_disabled = conditional && (site.is_watched || (instruction.space != Space::None &&
                                                             counts[place].enabled_lanes == 0));
    }
  }
  return sites;
}

}  // namespace gpusim::capture
