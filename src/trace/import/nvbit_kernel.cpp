#include "trace/import/nvbit_kernel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "isa/opcodes.hpp"
#include "trace/import/accel_sim_header.hpp"

namespace gpusim {
namespace {

constexpr std::size_t kMostLoggedWarps = 32;

LaneMask nonzero_lanes(const LaneArray& addresses) {
  LaneMask mask = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    mask |= addresses[lane] != 0 ? 1U << lane : 0;
  }
  return mask;
}

/// An inactive lane shows address 0, which in shared and local memory is also a real offset. There
/// a 0 counts if all lanes have it, or if it continues the stride of the others.
LaneMask active_lanes(const LaneArray& addresses, bool zero_is_valid) {
  LaneMask mask = nonzero_lanes(addresses);
  if (!zero_is_valid || mask == kAllLanes) {
    return mask;
  }
  if (mask == 0) {
    return kAllLanes;
  }
  // Most patterns start at lane 0, so leading zeros count too unless a stride rules them out.
  const int first = std::countr_zero(mask);
  const auto stride = stride_of({.mask = mask, .offsets = &addresses});
  if (!stride) {
    return mask | first_lanes(first);
  }
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    mask |= addresses[first] + (lane - Address(first)) * *stride == 0 ? 1U << lane : 0;
  }
  return mask;
}

Instruction logged_instruction(std::string_view opcode) {
  Instruction instruction = decode_opcode(opcode);
  if (!instruction.opcode_known) {
    instruction.operation = Operation::Load;
    instruction.space = Space::Global;
    instruction.bytes = 4;
  }
  if (accesses_memory(instruction.operation)) {
    instruction.address_sets = std::max<std::uint8_t>(instruction.address_sets, 1);
  }
  return instruction;
}

/// Goes through a launch's records twice: to number its blocks, warps and opcodes, and to write it.
class LoggedKernel {
 public:
  LoggedKernel(const NvbitLaunch& launch, const NvbitRecords& records, TraceWriter& trace)
      : launch_(launch),
        records_(records),
        kernel_(trace, launch.info.value_or(assumed_launch())) {}

  void write() {
    for_each_record([this](const NvbitRecord& record) { survey(record); });
    number_warps();
    number_opcodes();
    for_each_record([this](const NvbitRecord& record) { append(record); });
    if (!copy_destinations_.empty()) {
      fail(copy_destinations_.begin()->second,
           "the log is cut off between the two records of an LDGSTS");
    }
    add_notes();
    kernel_.finish();
  }

 private:
  struct Warp {
    std::uint32_t slot = 0;
    LaneMask used_lanes = 0;
  };
  struct Block {
    std::uint64_t index = 0;
    std::vector<Warp> warps;
  };

  void for_each_record(const auto& take) const {
    for (const auto& [first, end] : launch_.stretches) {
      for (Spool<NvbitRecord>::Cursor each(records_.spool, first, end); !each.done();
           each.advance()) {
        take(each.item());
      }
    }
  }

  [[noreturn]] void fail(const NvbitRecord& record, const std::string& cause) const {
    throw InputError(records_.file, record.line, cause);
  }

  Block& block_of(const NvbitRecord& record) {
    return blocks_[{record.block.z, record.block.y, record.block.x}];
  }

  void survey(const NvbitRecord& record) {
    const std::optional<KernelInfo>& info = launch_.info;
    if (info && !is_in_grid(record.block, info->grid)) {
      fail(record, outside_grid(record.block, info->grid));
    }
    std::vector<Warp>& warps = block_of(record).warps;
    auto warp = std::ranges::lower_bound(warps, record.slot, {}, &Warp::slot);
    if (warp == warps.end() || warp->slot != record.slot) {
      if (warps.size() == (info ? warps_per_block(*info) : kMostLoggedWarps)) {
        fail(record, fmt::format("'warp {}' is one more than the {} of its block", record.slot,
                                 count_of(warps.size(), "warp")));
      }
      warp = warps.insert(warp, {record.slot});
    }
    warp->used_lanes |= nonzero_lanes(record.addresses);
    instructions_.try_emplace(record.opcode);
  }

  LaneMask live_lanes(std::size_t warp) const {
    return launch_.info ? first_lanes(launch_.info->block.volume() - warp * kWarpSize) : kAllLanes;
  }

  /// A block's warps follow their slots, but its last may have fewer lanes and any slot.
  void number_warps() {
    KernelInfo& info = kernel_.info();
    std::uint32_t count = 0;
    for (auto& [place, block] : blocks_) {
      std::vector<Warp>& warps = block.warps;
      const LaneMask last_lanes = live_lanes(warps.size() - 1);
      const auto last = std::find_if(warps.rbegin(), warps.rend(), [&](const Warp& warp) {
        return (warp.used_lanes & ~last_lanes) == 0;
      });
      if (last != warps.rend()) {
        std::rotate(warps.rbegin(), last, last + 1);
      }
      if (launch_.info) {
        block.index = (std::uint64_t{place[0]} * info.grid.y + place[1]) * info.grid.x + place[2];
      } else {
        block.index = count++;
        info.grid.x = count;
        info.block.x = std::max(info.block.x, static_cast<std::uint32_t>(warps.size()) * kWarpSize);
      }
    }
  }

  void number_opcodes() {
    std::map<std::string_view, std::uint64_t> by_name;
    for (const auto& entry : instructions_) {
      by_name[records_.opcodes[entry.first]] = entry.first;
    }
    for (const auto& [name, opcode] : by_name) {
      Instruction instruction = logged_instruction(name);
      instruction.pc =
          static_cast<std::uint32_t>(kernel_.code().instructions.size() * kInstructionBytes);
      instructions_[opcode] = kernel_.add_instruction(std::move(instruction));
    }
  }

  void append(const NvbitRecord& record) {
    const Block& block = block_of(record);
    const auto found = std::ranges::find(block.warps, record.slot, &Warp::slot);
    const WarpId warp{block.index, static_cast<std::uint32_t>(found - block.warps.begin())};
    const LaneMask live = live_lanes(warp.warp) | found->used_lanes;
    const std::uint32_t index = instructions_[record.opcode];
    const Instruction& instruction = kernel_.code().instructions[index];
    const bool is_offset =
        instruction.space != Space::Global && instruction.space != Space::Texture;
    const LaneMask mask = active_lanes(record.addresses, is_offset) & live;
    std::array<LaneAddresses, 2> sets{{{.mask = mask, .offsets = &record.addresses}}};
    if (instruction.address_sets < 2) {
      sets[0].mask &= instruction.operation == Operation::MatrixLoad
                          ? addressing_lanes(instruction.opcode)
                          : kAllLanes;
      kernel_.append(warp, index, mask, std::span(sets).first(instruction.address_sets));
      return;
    }
    // An asynchronous copy has two records: the shared destination, then the global source.
    const auto [held, is_first] = copy_destinations_.try_emplace(warp, record);
    if (!is_first) {
      const LaneArray& destination = held->second.addresses;
      sets[1] = {.mask = mask | (active_lanes(destination, true) & live), .offsets = &destination};
      kernel_.append(warp, index, sets[1].mask, sets);
      copy_destinations_.erase(held);
    }
  }

  void add_notes() {
    KernelInfo& info = kernel_.info();
    if (!launch_.info) {
      info.notes.push_back(
          {.text = "The log has no LAUNCH line: the grid and the block are as large as the records "
                   "need, with 32 registers a thread and no shared memory."});
    } else if (blocks_.size() < info.grid.volume()) {
      info.notes.push_back(
          {Note::Level::Warning,
           fmt::format("The log has records from only {} of the grid's {}.",
                       with_thousands(blocks_.size()), count_of(info.grid.volume(), "block"))});
    }
  }

  const NvbitLaunch& launch_;
  const NvbitRecords& records_;
  KernelWriter kernel_;
  /// By z, y and x.
  std::map<std::array<std::uint32_t, 3>, Block> blocks_;
  /// Each opcode's place in the code.
  std::map<std::uint64_t, std::uint32_t> instructions_;
  std::map<WarpId, NvbitRecord> copy_destinations_;
};

}  // namespace

void write_nvbit_kernel(const NvbitLaunch& launch, const NvbitRecords& records,
                        TraceWriter& trace) {
  LoggedKernel(launch, records, trace).write();
}

}  // namespace gpusim
