#include "capture/step_writer.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/bits.hpp"
#include "isa/opcodes.hpp"

namespace gpusim::capture {
namespace {

using record::Kind;

/// Past this many copies of instructions, a constant at a uniform index keeps its listed address.
constexpr std::size_t kMostVariants = 1 << 14;

LaneMask lanes_with_a_source(LaneMask mask, const LaneArray& sources) {
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    mask &= sources[lane] == 0 ? ~(LaneMask{1} << lane) : kAllLanes;
  }
  return mask;
}

}  // namespace

StepWriter::StepWriter(KernelWriter& kernel, const SlicedCode& code, const std::vector<Site>& sites,
                       const LocalRange& local, bool promotes)
    : kernel_(kernel),
      code_(code),
      sites_(sites),
      promotes_(promotes),
      next_with_addresses_(sites.size() + 1, code.listing.size()),
      execution_steps_(sites.size() + 1) {
  const Listing& listing = code.listing;
  place_local_memory(local);
  kernel.code().source_files = listing.code.source_files;
  for (std::uint32_t place = 0; place < listing.size(); ++place) {
    Instruction instruction = code.instruction(place);
    instruction.address_sets = 0;
    if (sites[place].is_recorded()) {
      instruction = as_recorded(*sites[place].first_record);
    } else if (sites[place].is_spill || has_address_set(place)) {
      instruction.address_sets = 1;
      instruction.constant_address.reset();
    }
    if (promotes && code.dataflow[place].hopper_operation != Operation::Compute) {
      promote_to_hopper_operation(instruction);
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
void StepWriter::place_local_memory(const LocalRange& range) {
  constexpr Address kAlignment = 16;
  const auto [lowest, highest] = range;
  local_base_ = lowest / kAlignment * kAlignment;
  spill_base_ = highest < lowest ? 0 : (highest / kAlignment + 1) * kAlignment - local_base_;
}

/// Any other instruction that has a computed address reads one constant for the whole warp.
bool StepWriter::has_address_set(std::uint32_t place) const {
  return code_.has_computed_address(place) && code_.instruction(place).space != Space::None;
}

Instruction StepWriter::as_recorded(const Record& record) const {
  Instruction instruction = code_.instruction(record.place);
  const Kind kind = record.kind();
  if (kind == Kind::Barrier) {
    instruction.barrier = record.barrier();
  }
  if (kind == Kind::Remote) {
    instruction.space = Space::Cluster;
  } else if (kind > Kind::AsyncCopy) {
    instruction.address_sets = 0;
  } else if (is_generic_access(instruction.opcode)) {
    instruction.space = kind == Kind::Shared  ? Space::Shared
                        : kind == Kind::Local ? Space::Local
                                              : Space::Global;
  }
  return instruction;
}

template <typename Make>
std::uint32_t StepWriter::variant(std::uint32_t place, Difference difference, std::uint64_t value,
                                  Make make) {
  const auto [entry, is_new] = variants_.try_emplace({place, difference, value});
  if (is_new) {
    entry->second = kernel_.add_instruction(make());
  }
  return entry->second;
}

std::uint32_t StepWriter::variant_for(const Record& record) {
  const Record& first = *sites_[record.place].first_record;
  const auto make = [&] { return as_recorded(record); };
  if (record.kind() == Kind::Barrier && record.detail() != first.detail()) {
    return variant(record.place, Difference::Barrier, record.detail(), make);
  }
  return record.kind() == first.kind()
             ? record.place
             : variant(record.place, Difference::Space, static_cast<unsigned>(record.kind()), make);
}

void StepWriter::start_warp(WarpId warp) {
  flush_run();
  warp_ = warp;
  const Dim3& cluster = kernel_.info().cluster;
  const Dim3 block = coordinates_in(kernel_.info().grid, warp.block);
  window_ = {rank_in(cluster, block), code_.listing.reserved_shared_bytes()};
  first_block_of_cluster_ =
      index_in(kernel_.info().grid, {block.x - block.x % cluster.x, block.y - block.y % cluster.y,
                                     block.z - block.z % cluster.z});
}

void StepWriter::write_sets(std::uint32_t place, LaneMask mask,
                            std::span<const LaneAddresses> sets) {
  flush_run();
  append(place, place, mask, sets);
}

void StepWriter::write_run(std::uint32_t first, std::uint32_t count, LaneMask mask) {
  if (count == 0) {
    return;
  }
  if (held_.end != first || held_.mask != mask) {
    flush_run();
    held_ = {first, first, mask};
  }
  held_.end += count;
}

void StepWriter::flush_run() {
  const Run run = std::exchange(held_, {});
  count(run);
  for (std::uint32_t place = run.first; place < run.end; ++place) {
    const std::uint32_t stop = std::min(next_with_addresses_[place], run.end);
    if (stop > place) {
      kernel_.append_run(warp_, place, stop - place, run.mask);
    }
    place = stop;
    if (place < run.end) {
      write_unrecorded_access(place, run.mask);
    }
  }
}

void StepWriter::count(const Run& run) {
  if (run.mask != 0) {
    ++execution_steps_[run.first];
    --execution_steps_[run.end];
  }
}

/// `index` is `place` or one of its variants.
void StepWriter::append(std::uint32_t place, std::uint32_t index, LaneMask mask,
                        std::span<const LaneAddresses> sets) {
  count({place, place + 1, mask});
  kernel_.append(warp_, index, mask, sets);
}

/// A spill, or an access that was predicated off.
void StepWriter::write_unrecorded_access(std::uint32_t place, LaneMask mask) {
  addresses_[0].fill(spill_base_ + code_.dataflow[place].frame_offset % kWindowBytes);
  const LaneAddresses set{.mask = mask, .offsets = addresses_.data()};
  const std::array sets = {set, set};
  kernel_.append(warp_, place, mask,
                 std::span(sets).first(kernel_.code().instructions[place].address_sets));
}

bool StepWriter::write_computed(std::uint32_t place, LaneMask mask,
                                const std::optional<ComputedAccess>& access) {
  if (mask == 0) {
    write_run(place, 1, mask);
    return true;
  }
  flush_run();
  if (access && has_address_set(place)) {
    kernel_.code().instructions[place].bytes = access->bytes;
    const LaneAddresses set{.mask = access->lanes, .offsets = &access->addresses};
    append(place, place, mask, {&set, 1});
    return true;
  }
  if (!access || variants_.size() >= kMostVariants) {
    const auto as_listed = [&] { return code_.instruction(place); };
    append(place, variant(place, Difference::NoAddress, 0, as_listed), mask);
    return false;
  }
  const auto address = static_cast<std::uint32_t>(access->addresses[lowest_bit(mask)]);
  const auto at_address = [&] {
    Instruction instruction = code_.instruction(place);
    instruction.constant_address = address;
    return instruction;
  };
  append(place, variant(place, Difference::ConstantAddress, address, at_address), mask);
  return true;
}

void StepWriter::write_arrival(std::uint32_t place, LaneMask mask, const BarrierFields& barrier) {
  flush_run();
  const auto at_barrier = [&] {
    Instruction instruction = code_.instruction(place);
    instruction.barrier = barrier;
    return instruction;
  };
  const std::uint64_t both = std::uint64_t{barrier.threads} * 16 + barrier.number;
  const bool is_listed = barrier == code_.instruction(place).barrier;
  append(place, is_listed ? place : variant(place, Difference::Barrier, both, at_barrier), mask);
}

void StepWriter::omit_barriers() {
  for (Instruction& instruction : kernel_.code().instructions) {
    if (instruction.operation == Operation::Barrier) {
      instruction.operation = Operation::Compute;
    }
  }
}

std::vector<std::uint64_t> StepWriter::finish() {
  flush_run();
  std::vector<std::uint64_t> executions(sites_.size());
  std::partial_sum(execution_steps_.begin(), execution_steps_.end() - 1, executions.begin());
  return executions;
}

void StepWriter::write_record(const Record& record) {
  flush_run();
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
  append(record.place, index, record.mask, std::span(sets).first(set_count));
}

void StepWriter::rebase(Kind kind, LaneMask lanes, LaneArray& addresses) const {
  if (kind == Kind::Remote) {
    for (const unsigned lane : SetBits(lanes)) {
      addresses[lane] = window_.any(static_cast<std::uint32_t>(addresses[lane]));
    }
  }
  if (kind != Kind::Shared && kind != Kind::Local) {
    return;
  }
  const Address base = kind == Kind::Local ? local_base_ : code_.listing.reserved_shared_bytes();
  for (const unsigned lane : SetBits(lanes)) {
    addresses[lane] %= kWindowBytes;
    addresses[lane] -= addresses[lane] >= base ? base : 0;
  }
}

}  // namespace gpusim::capture
