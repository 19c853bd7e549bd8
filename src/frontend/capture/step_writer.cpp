#include "capture/step_writer.hpp"

#include <algorithm>

#include "base/bits.hpp"
#include "isa/opcodes.hpp"

namespace gpusim::capture {
namespace {

using record::Kind;

/// Above these bits, an address in shared or local memory names a window, not a place in it.
constexpr Address kWindowBytes = Address{1} << 24;

LaneMask lanes_with_a_source(LaneMask mask, const LaneArray& sources) {
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    mask &= sources[lane] == 0 ? ~(LaneMask{1} << lane) : kAllLanes;
  }
  return mask;
}

}  // namespace

StepWriter::StepWriter(KernelWriter& kernel, const Listing& listing, const std::vector<Site>& sites,
                       Hints& hints, std::span<const Record> all_records)
    : kernel_(kernel),
      listing_(listing),
      sites_(sites),
      hints_(hints),
      omits_barriers_(std::ranges::any_of(sites, &Site::is_unknown_arrival)),
      next_with_addresses_(listing.size() + 1, listing.size()) {
  measure_local_memory(all_records);
  kernel.code().source_files = listing.code.source_files;
  for (std::uint32_t place = 0; place < listing.size(); ++place) {
    Instruction instruction = as_listed(place);
    instruction.address_sets = 0;
    if (sites[place].is_recorded()) {
      instruction = as_recorded(*sites[place].first_record);
    } else if (sites[place].spill_offset) {
      instruction.address_sets = 1;
    } else if (hints.covers(place)) {
      instruction.address_sets = 1;
      instruction.constant_address.reset();
      if (instruction.space == Space::Texture) {
        instruction.bytes = hints.bytes_at(place);
      }
    }
    addressing_lanes_.push_back(addressing_lanes(instruction.opcode));
    kernel.add_instruction(std::move(instruction));
  }
  for (std::uint32_t place = listing.size(); place-- > 0;) {
    const bool has_addresses = kernel.code().instructions[place].address_sets > 0;
    next_with_addresses_[place] = has_addresses ? place : next_with_addresses_[place + 1];
  }
}

/// The stack grows down from the top of its window. The trace counts up from the lowest recorded
/// word, and puts spills above the highest, since where their frame lies is unknown.
void StepWriter::measure_local_memory(std::span<const Record> records) {
  constexpr Address kAlignment = 16;
  Address lowest = kWindowBytes;
  Address highest = 0;
  for (const Record& record : records) {
    if (record.kind() == Kind::Local) {
      record.read_addresses(0, addresses_[0]);
      for (const unsigned lane : SetBits(record.mask)) {
        const Address address = addresses_[0][lane] % kWindowBytes;
        lowest = std::min(lowest, address);
        highest = std::max(highest, address);
      }
    }
  }
  local_base_ = lowest / kAlignment * kAlignment;
  spill_base_ = highest < lowest ? 0 : (highest / kAlignment + 1) * kAlignment - local_base_;
}

Instruction StepWriter::as_listed(std::uint32_t place) const {
  Instruction instruction = listing_.code.instructions[place];
  if (omits_barriers_ && instruction.operation == Operation::Barrier) {
    instruction.operation = Operation::Compute;
  }
  return instruction;
}

Instruction StepWriter::as_recorded(const Record& record) const {
  Instruction instruction = as_listed(record.place);
  const Kind kind = record.kind();
  if (kind == Kind::Barrier) {
    instruction.barrier.number = static_cast<std::uint8_t>(record.detail() % 16);
    instruction.barrier.threads = record.detail() / 16;
  }
  if (kind > Kind::AsyncCopy) {
    instruction.address_sets = 0;
  } else if (is_generic_access(instruction.opcode)) {
    instruction.space = kind == Kind::Shared  ? Space::Shared
                        : kind == Kind::Local ? Space::Local
                                              : Space::Global;
  }
  return instruction;
}

std::uint32_t StepWriter::variant_for(const Record& record) {
  const Record& first = *sites_[record.place].first_record;
  if (record.kind() == first.kind() && record.detail() == first.detail()) {
    return record.place;
  }
  const auto [variant, is_new] =
      variants_.try_emplace({record.place, record.kind(), record.detail()});
  if (is_new) {
    variant->second = kernel_.add_instruction(as_recorded(record));
  }
  return variant->second;
}

void StepWriter::write(WarpId warp, std::span<const Step> steps) {
  for (const Step& step : steps) {
    if (step.record != nullptr) {
      write_record(warp, *step.record);
    } else {
      write_run(warp, step);
    }
  }
}

void StepWriter::write_run(WarpId warp, const Step& step) {
  const std::uint32_t end = step.first + step.count;
  for (std::uint32_t place = step.first; place < end; ++place) {
    const std::uint32_t stop = std::min(next_with_addresses_[place], end);
    if (stop > place) {
      kernel_.append_run(warp, place, stop - place, step.mask);
    }
    place = stop;
    if (place < end) {
      write_unrecorded_access(warp, place, step.mask);
    }
  }
}

/// A spill, a hinted read, or an access that was predicated off.
void StepWriter::write_unrecorded_access(WarpId warp, std::uint32_t place, LaneMask mask) {
  if (const std::optional<std::uint32_t> offset = sites_[place].spill_offset) {
    addresses_[0].fill(spill_base_ + *offset);
  } else {
    mask = mask != 0 && hints_.covers(place) ? hints_.next_addresses(place, addresses_[0]) : 0;
  }
  const LaneAddresses set{.mask = mask, .offsets = addresses_.data()};
  const std::array sets = {set, set};
  kernel_.append(warp, place, mask,
                 std::span(sets).first(kernel_.code().instructions[place].address_sets));
}

void StepWriter::write_record(WarpId warp, const Record& record) {
  const std::uint32_t index = variant_for(record);
  const Kind kind = record.kind();
  std::array<LaneAddresses, 2> sets;
  const unsigned set_count = kernel_.code().instructions[index].address_sets;
  for (unsigned set = 0; set < set_count; ++set) {
    sets[set].offsets = &addresses_[set];
    if (set < record.set_count()) {
      record.read_addresses(set, addresses_[set]);
      rebase(set == 1 ? Kind::Shared : kind, record.mask, addresses_[set]);
      sets[set].mask = record.mask & addressing_lanes_[record.place];
    }
  }
  if (kind == Kind::AsyncCopy) {
    sets[0].mask = lanes_with_a_source(record.mask, addresses_[0]);
  }
  // A hint's store is predicated off when the program is not being captured.
  kernel_.append(warp, index, kind == Kind::Hint ? 0 : record.mask,
                 std::span(sets).first(set_count));
}

void StepWriter::rebase(Kind kind, LaneMask lanes, LaneArray& addresses) const {
  if (kind != Kind::Shared && kind != Kind::Local) {
    return;
  }
  const Address base = kind == Kind::Local ? local_base_ : listing_.reserved_shared_bytes();
  for (const unsigned lane : SetBits(lanes)) {
    addresses[lane] %= kWindowBytes;
    addresses[lane] -= addresses[lane] >= base ? base : 0;
  }
}

}  // namespace gpusim::capture
