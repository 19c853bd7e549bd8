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
  const std::uint32_t site = site_for(access.kind);
  if (access.lane) {
    lanes_have_warps_ = access.warp.has_value();
    merger_.add(access.warp.value_or(WarpId{}), *access.lane, site, access.address);
    return;
  }
  assumed_lanes_ = true;
  OpenWarp* warp = &open_warps_[access.warp];
  if (warp->last_is_closed || warp->groups.back().kind != site) {
    warp->last_is_closed = true;
    warp = &hold(access.warp, {.kind = site});
  }
  AccessGroup& group = warp->groups.back();
  const unsigned lane = std::popcount(group.mask);
  group.mask |= 1U << lane;
  group.addresses[lane] = access.address;
  warp->last_is_closed = lane + 1 == lanes_;
}

void AccessGrouper::add_strided(const BareAccess& access, Address stride,
                                std::optional<LaneMask> mask) {
  AccessGroup group{site_for(access.kind), mask.value_or(first_lanes(lanes_))};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    group.addresses[lane] = access.address + lane * stride;
  }
  hold(access.warp, group);
}

void AccessGrouper::finish() {
  merger_.drain([this](WarpId warp, const AccessGroup& group) {
    if (lanes_have_warps_) {
      write(warp, group);
    } else {
      hold(std::nullopt, group);
    }
  });
  write_groups(false);
  std::vector<std::string> assumptions = assumptions_;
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

std::uint32_t AccessGrouper::site_for(const AccessKind& kind) {
  if (const auto found = site_numbers_.find(kind); found != site_numbers_.end()) {
    return found->second;
  }
  const bool stores = kind.role == AccessRole::Modify;
  Instruction instruction{.operation = stores ? Operation::Store : kind.operation,
                          .space = kind.space,
                          .address_sets = 1};
  instruction.bytes = kind.bytes.value_or(options_.bytes.value_or(kUsualBytes));
  assumed_bytes_ = assumed_bytes_ || !kind.bytes;
  if (const auto fault = instruction_fault(instruction)) {
    throw InputError(*fault);
  }
  if (sites_.size() == kMaxStaticInstructions) {
    throw InputError(fmt::format("a kernel has at most {} different instructions",
                                 with_thousands(kMaxStaticInstructions)));
  }
  sites_.push_back({std::move(instruction), kind});
  return site_numbers_[kind] = static_cast<std::uint32_t>(sites_.size() - 1);
}

/// The store of a modification has the next place.
std::uint32_t AccessGrouper::place_of(Site& site) {
  const auto add_as = [&](Operation operation) {
    Instruction instruction = site.instruction;
    instruction.operation = operation;
    instruction.opcode = usual_opcode(instruction);
    instruction.pc = site.kind.pc.value_or(
        static_cast<std::uint32_t>(kernel_.code().instructions.size() * kInstructionBytes));
    return kernel_.add_instruction(std::move(instruction));
  };
  if (!site.place) {
    site.place = add_as(site.kind.operation);
    if (site.kind.role == AccessRole::Modify) {
      add_as(Operation::Store);
    }
  }
  return *site.place;
}

AccessGrouper::OpenWarp& AccessGrouper::hold(std::optional<WarpId> warp, const AccessGroup& group) {
  if (held_groups_ > kMostHeldGroups) {
    write_groups(true);
  }
  ++held_groups_;
  OpenWarp& open = open_warps_[warp];
  open.groups.push_back(group);
  return open;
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
    const std::size_t count = warp.groups.size() - (keeps && !warp.last_is_closed ? 1 : 0);
    for (const AccessGroup& group : std::span(warp.groups).first(count)) {
      const std::uint64_t turn = id ? 0 : next_turn_++ % assumed_warps_;
      write(id.value_or(
                WarpId{turn / kWarpsPerBlock, static_cast<std::uint32_t>(turn % kWarpsPerBlock)}),
            group);
    }
    warp.groups = std::vector(warp.groups.begin() + count, warp.groups.end());
  }
  std::erase_if(open_warps_, [](const auto& entry) { return entry.second.groups.empty(); });
  held_groups_ = open_warps_.size();
}

void AccessGrouper::write(WarpId warp, const AccessGroup& group) {
  KernelInfo& info = kernel_.info();
  info.grid.x = std::max(info.grid.x, static_cast<std::uint32_t>(warp.block + 1));
  info.block.x = std::max(info.block.x, (warp.warp + 1) * kWarpSize);
  const LaneAddresses set{.mask = group.mask, .offsets = &group.addresses};
  Site& site = sites_[group.kind];
  kernel_.append(warp, place_of(site), group.mask, {&set, 1});
  if (site.kind.role == AccessRole::Modify) {
    kernel_.append(warp, place_of(site) + 1, group.mask, {&set, 1});
  }
}

}  // namespace gpusim
