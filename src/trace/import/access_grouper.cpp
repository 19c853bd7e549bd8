#include "trace/import/access_grouper.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "isa/checks.hpp"
#include "isa/opcodes.hpp"

namespace gpusim {
namespace {

constexpr std::uint8_t kUsualBytes = 4;
/// A short list stays with few warps, so that its order still means something; a long one gets
/// enough of them to fill a large GPU's memory system, yet few enough to be resident at once.
constexpr std::size_t kLeastGroupsPerWarp = 32;
constexpr std::size_t kMostAssumedWarps = 2048;
constexpr std::size_t kMostHeldGroups = kLeastGroupsPerWarp * kMostAssumedWarps;
/// How far a lane looks ahead for an instruction of its warp that it can join.
constexpr std::size_t kLookAhead = 64;

}  // namespace

AccessGrouper::AccessGrouper(TraceWriter& trace, const std::string& name,
                             const ImportOptions& options)
    : kernel_(trace, assumed_launch(name)),
      options_(options),
      lanes_(options.lanes.value_or(kWarpSize)) {
  const std::uint32_t bytes = options.bytes.value_or(kUsualBytes);
  if (!std::has_single_bit(bytes) || bytes > kMaxAccessBytes) {
    throw InputError(fmt::format("--bytes is 1, 2, 4, 8, 16 or 32, not '{}'", bytes));
  }
  if (lanes_ == 0 || lanes_ > kWarpSize || options.warps == 0U) {
    throw InputError("--lanes is from 1 to 32, and --warps is at least 1");
  }
}

void AccessGrouper::add(const BareAccess& access) {
  if (held_groups_ > kMostHeldGroups) {
    write_groups(true);
  }
  const std::uint32_t instruction = instruction_for(access.kind);
  OpenWarp& warp = open_warps_[access.warp];
  const std::size_t size = warp.groups.size();
  const std::size_t first =
      access.lane ? warp.next_group[*access.lane] : std::max<std::size_t>(size, 1) - 1;
  const auto candidates = std::span(warp.groups).subspan(first, std::min(size - first, kLookAhead));
  const auto found = std::ranges::find_if(candidates, [&](const Group& each) {
    return each.instruction == instruction && !each.closed;
  });
  Group& group = found != candidates.end() ? *found : new_group(warp, instruction);
  const unsigned lane = access.lane.value_or(std::popcount(group.mask));
  group.mask |= 1U << lane;
  group.addresses[lane] = access.address;
  group.closed = !access.lane && lane + 1 == lanes_;
  warp.next_group[lane] = static_cast<std::uint32_t>(&group - warp.groups.data() + 1);
  assumed_lanes_ = assumed_lanes_ || !access.lane;
}

void AccessGrouper::add_strided(const BareAccess& access, Address stride,
                                std::optional<LaneMask> mask) {
  if (held_groups_ > kMostHeldGroups) {
    write_groups(true);
  }
  Group& group = new_group(open_warps_[access.warp], instruction_for(access.kind));
  group.mask = mask.value_or(first_lanes(lanes_));
  group.closed = true;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    group.addresses[lane] = access.address + lane * stride;
  }
}

void AccessGrouper::finish() {
  write_groups(false);
  std::vector<std::string> assumptions;
  if (assumed_bytes_) {
    assumptions.push_back(fmt::format("each access is {} wide (--bytes)",
                                      count_of(options_.bytes.value_or(kUsualBytes), "byte")));
  }
  if (assumed_lanes_) {
    assumptions.push_back(fmt::format(
        "a warp makes up to {} consecutive accesses of one kind at once (--lanes)", lanes_));
  }
  if (assumed_warps_ > 0) {
    assumptions.push_back(
        fmt::format("those are dealt in turn to {} (--warps)", count_of(assumed_warps_, "warp")));
  }
  assumptions.emplace_back("no access waits for another");
  kernel_.info().notes.push_back({.text = fmt::format("Assumed: {}.", join(assumptions, "; "))});
  const bool unused =
      (options_.bytes && !assumed_bytes_) || (options_.warps && assumed_warps_ == 0);
  if (unused) {
    kernel_.info().notes.push_back(
        {Note::Level::Warning,
         "The file's own widths and warps were used, rather than --bytes or --warps."});
  }
  kernel_.finish();
}

std::uint32_t AccessGrouper::instruction_for(const AccessKind& kind) {
  if (const auto found = instructions_.find(kind); found != instructions_.end()) {
    return found->second;
  }
  Instruction instruction{.operation = kind.operation, .space = kind.space, .address_sets = 1};
  instruction.pc =
      kind.pc.value_or(static_cast<std::uint32_t>(instructions_.size() * kInstructionBytes));
  instruction.bytes = kind.bytes.value_or(options_.bytes.value_or(kUsualBytes));
  assumed_bytes_ = assumed_bytes_ || !kind.bytes;
  if (const auto fault = instruction_fault(instruction)) {
    throw InputError(*fault);
  }
  instruction.opcode = usual_opcode(instruction);
  return instructions_[kind] = kernel_.add_instruction(std::move(instruction));
}

AccessGrouper::Group& AccessGrouper::new_group(OpenWarp& warp, std::uint32_t instruction) {
  ++held_groups_;
  return warp.groups.emplace_back(Group{.instruction = instruction});
}

/// With `keep_unfinished`, a few warps that have just begun an instruction keep it open.
void AccessGrouper::write_groups(bool keep_unfinished) {
  const bool keeps = keep_unfinished && open_warps_.size() < kMostHeldGroups / 2;
  for (auto& [id, warp] : open_warps_) {
    if (!id && assumed_warps_ == 0) {
      const std::size_t usual =
          std::clamp<std::size_t>(warp.groups.size() / kLeastGroupsPerWarp, 1, kMostAssumedWarps);
      assumed_warps_ = options_.warps.value_or(usual);
    }
    const std::size_t count = warp.groups.size() - (keeps ? 1 : 0);
    for (const Group& group : std::span(warp.groups).first(count)) {
      const std::uint64_t turn = id ? 0 : next_turn_++ % assumed_warps_;
      write(id.value_or(
                WarpId{turn / kWarpsPerBlock, static_cast<std::uint32_t>(turn % kWarpsPerBlock)}),
            group);
    }
    warp.groups = {warp.groups.back()};
    warp.groups.shrink_to_fit();
    for (std::uint32_t& next : warp.next_group) {
      next = next > count ? 1 : 0;
    }
  }
  if (!keeps) {
    open_warps_.clear();
  }
  held_groups_ = open_warps_.size();
}

void AccessGrouper::write(WarpId warp, const Group& group) {
  KernelInfo& info = kernel_.info();
  info.grid.x = std::max(info.grid.x, static_cast<std::uint32_t>(warp.block + 1));
  info.block.x = std::max(info.block.x, (warp.warp + 1) * kWarpSize);
  const LaneAddresses set{.mask = group.mask, .offsets = &group.addresses};
  kernel_.append(warp, group.instruction, group.mask, {&set, 1});
}

}  // namespace gpusim
