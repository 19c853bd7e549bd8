// Global accesses are mended array by array, so that the kernel moves the same data and keeps its
// reuse. An array is a range of memory that instructions with overlapping ranges cover.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "advice/accesses.hpp"
#include "base/text.hpp"
#include "explain/remedy.hpp"
#include "explain/survey.hpp"
#include "sites/sites.hpp"
#include "sites/waste.hpp"

namespace gpusim::advice {
namespace {

using explain::WarpAccess;

/// How one instruction's addresses change.
struct Relayout {
  enum class Kind : std::uint8_t {
    Transpose,  ///< Of a matrix whose columns the lanes run down, or of an array of structures.
    Align,      ///< For lanes that are side by side, but start within a sector.
    Pack,       ///< For any other pattern.
  };

  Kind kind = Kind::Pack;
  AddressRange array;
  std::uint64_t row_bytes = 0;
};

using Relayouts = std::map<std::uint32_t, Relayout>;  ///< By place in the code.

LaneArray transposed(const WarpAccess& access, const Relayout& layout) {
  const Address begin = layout.array.begin / kLineBytes * kLineBytes;
  const std::uint64_t rows =
      round_up<std::uint64_t>(divide_up(layout.array.end - begin, layout.row_bytes), kWarpSize);
  LaneArray moved{};
  for (const unsigned lane : SetBits(access.mask)) {
    const Address offset = access.addresses[lane] - begin;
    moved[lane] =
        begin + offset % layout.row_bytes * rows + offset / layout.row_bytes * access.bytes;
  }
  return moved;
}

LaneArray aligned(const WarpAccess& access) {
  const Address lead = access.lowest() % std::min(kLineBytes, kWarpSize * access.bytes);
  LaneArray moved = access.addresses;
  for (const unsigned lane : SetBits(access.mask)) {
    moved[lane] -= lead;
  }
  return moved;
}

/// The commonest distance between neighbouring lanes that do not touch, or 0.
std::uint64_t usual_gap(const std::vector<WarpAccess>& samples) {
  std::map<std::uint64_t, unsigned> gaps;
  for (const WarpAccess& access : samples) {
    Address last = access.addresses[lowest_bit(access.mask)];
    for (const unsigned lane : SetBits(access.mask)) {
      const Address next = access.addresses[lane];
      const std::uint64_t gap = std::max(last, next) - std::min(last, next);
      gaps[gap] += gap > access.bytes ? 1 : 0;
      last = next;
    }
  }
  const auto usual = std::ranges::max_element(gaps, {}, [](const auto& gap) { return gap.second; });
  return usual->second > 0 ? usual->first : 0;
}

/// Whether moving the samples' lanes removes most of their waste.
bool mends(const std::vector<WarpAccess>& samples, const explain::Hardware& hardware,
           const auto& move) {
  std::uint64_t before = 0;
  std::uint64_t after = 0;
  for (WarpAccess access : samples) {
    before += access.cost(hardware).excess();
    access.addresses = move(access);
    after += access.cost(hardware).excess();
  }
  return 4 * after < before;
}

AddressRange array_around(AddressRange range, const std::vector<AccessSurvey>& by_start) {
  AddressRange array;
  for (const AccessSurvey& survey : by_start) {
    if (survey.range.begin >= array.end && array.end > range.begin) {
      break;
    }
    array = survey.range.begin >= array.end ? AddressRange{} : array;
    array.cover(survey.range);
  }
  return array;
}

bool wastes_sectors(const AccessSurvey& survey, const explain::Hardware& hardware) {
  return std::ranges::any_of(survey.samples, [&](const WarpAccess& access) {
    return access.cost(hardware).excess() > 0 && explain::can_be_coalesced(access, hardware);
  });
}

/// Nothing where no layout would help.
std::optional<Relayout> choose_relayout(const AccessSurvey& survey,
                                        const std::vector<AccessSurvey>& by_start,
                                        const explain::Hardware& hardware) {
  const AddressRange array = array_around(survey.range, by_start);
  if (mends(survey.samples, hardware, aligned)) {
    // A stencil's neighbours cannot be aligned without misaligning its centre.
    const bool has_aligned_use = std::ranges::any_of(by_start, [&](const AccessSurvey& other) {
      return other.range.begin >= array.begin && other.range.end <= array.end &&
             !wastes_sectors(other, hardware);
    });
    return has_aligned_use ? std::nullopt : std::optional(Relayout{Relayout::Kind::Align, array});
  }
  const Relayout matrix{Relayout::Kind::Transpose, array, usual_gap(survey.samples)};
  if (matrix.row_bytes != 0 && mends(survey.samples, hardware, [&](const WarpAccess& access) {
        return transposed(access, matrix);
      })) {
    return matrix;
  }
  // Scattered atomics meet at their addresses, which packing would hide.
  const bool is_atomic = survey.samples.front().kind == BankAccess::Atomic;
  return is_atomic ? std::nullopt : std::optional(Relayout{Relayout::Kind::Pack, array});
}

Relayouts choose_relayouts(const Subject& subject) {
  std::vector<AccessSurvey> surveys = survey_accesses(subject.kernel, Space::Global);
  std::ranges::stable_sort(surveys, {}, [](const AccessSurvey& each) { return each.range.begin; });
  const explain::Hardware hardware = subject.hardware();
  Relayouts layouts;
  for (const AccessSurvey& survey : surveys) {
    if (const std::optional<Relayout> layout = wastes_sectors(survey, hardware)
                                                   ? choose_relayout(survey, surveys, hardware)
                                                   : std::nullopt) {
      layouts.emplace(survey.place, *layout);
    }
  }
  return layouts;
}

void write_coalesced(TraceWriter& trace, const Subject& subject, const Relayouts& layouts) {
  const explain::Hardware hardware = subject.hardware();
  std::map<Address, explain::Packer> packers;
  const auto moved = [&](const WarpAccess& access, const Relayout& layout) {
    if (layout.kind != Relayout::Kind::Pack) {
      return layout.kind == Relayout::Kind::Align ? aligned(access) : transposed(access, layout);
    }
    explain::Packer& packer = packers[layout.array.begin];
    packer.cover(layout.array.begin, layout.array.end);
    return packer.packed(access, hardware);
  };
  const auto rewrite = [&](KernelWriter& writer, WarpId warp, const Step& step) {
    const auto layout = layouts.find(step.first);
    if (layout == layouts.end() || step.address_sets[0].mask == 0) {
      append_step(writer, warp, step);
      return;
    }
    const WarpAccess access =
        access_of(subject.code()[step.first], Space::Global, step.address_sets[0]);
    append_with_addresses(writer, warp, step, 0, moved(access, layout->second));
  };
  rewrite_steps(trace, subject.kernel, subject.info(), rewrite);
}

/// Rows this short are more likely structures than rows of a matrix.
bool is_structure(const Relayout& layout) {
  return layout.row_bytes <= kLineBytes;
}

std::string describe_lanes(const Relayout& layout) {
  switch (layout.kind) {
    case Relayout::Kind::Transpose:
      return fmt::format("its lanes are {} bytes apart", with_thousands(layout.row_bytes));
    case Relayout::Kind::Align:
      return "its lanes are side by side, but misaligned";
    default:
      return "its lanes are scattered";
  }
}

std::string remedy_for_layout(const Relayout& layout) {
  if (layout.kind == Relayout::Kind::Align) {
    return "Start each warp's elements on a 128-byte boundary: remove the offset from the index, "
           "or "
           "pad the rows as cudaMallocPitch does.";
  }
  if (layout.kind == Relayout::Kind::Pack) {
    return "Have neighbouring lanes take neighbouring elements: sort the indices or the data, or "
           "give each run of elements to a warp instead of a thread.";
  }
  return is_structure(layout)
             ? "Have neighbouring lanes take neighbouring elements: keep each member of the "
               "structure in an array of its own (a structure of arrays), or step each thread "
               "through the data by the number of threads."
             : "Have threadIdx.x run along a row instead of down a column: swap the indices, or "
               "store the matrix transposed. If another access needs the present order, go through "
               "a padded tile in shared memory.";
}

/// The layout of one of the site's instructions, if any has one.
const Relayout* layout_at(const CodeSite& site, const Relayouts& layouts, const Subject& subject) {
  const auto found = std::ranges::find_if(
      layouts, [&](const auto& entry) { return belongs_to(site, subject.code()[entry.first]); });
  return found == layouts.end() ? nullptr : &found->second;
}

}  // namespace

std::optional<Mend> mend_uncoalesced_access(const Subject& subject) {
  constexpr double kLeastWastePercent = 5;
  constexpr double kMildWastePercent = 30;
  constexpr double kHighHitRate = 60;
  constexpr double kCyclesPerSector = 3;  // About an SM's share of DRAM.
  Waste waste = waste_in(subject.result, "global");
  const double promise = kCyclesPerSector * subject.per_busy_sm(static_cast<double>(waste.excess));
  // Mild waste that the L1 serves is that of a stencil, whose loads cannot all be aligned.
  const bool is_absorbed = waste.percent() < kMildWastePercent &&
                           subject.result.metrics["global.load.l1_hit_rate"] > kHighHitRate;
  if (waste.percent() < kLeastWastePercent || is_absorbed || promise < subject.least_cycles) {
    return std::nullopt;
  }
  Relayouts layouts = choose_relayouts(subject);
  std::erase_if(waste.sites,
                [&](const CodeSite& site) { return layout_at(site, layouts, subject) == nullptr; });
  if (waste.sites.empty()) {
    return std::nullopt;
  }
  const CodeSite& site = waste.sites.front();
  const Relayout worst = *layout_at(site, layouts, subject);
  return Mend{.cause = Cause::UncoalescedAccess,
              .place = subject.place_of(site),
              .sites = waste.sites,
              .finding = fmt::format("{} {}: {}.{}", site.opcode, describe_cost(site),
                                     describe_lanes(worst), list_other_sites(waste.sites)),
              .change = remedy_for_layout(worst),
              .simulated = "The data is laid out so that these accesses coalesce.",
              .promise = promise,
              .write = [&subject, layouts = std::move(layouts)](TraceWriter& trace) {
                write_coalesced(trace, subject, layouts);
              }};
}

}  // namespace gpusim::advice
