#include "emulate/grid/variant_writer.hpp"

#include <algorithm>

#include "isa/opcodes.hpp"

namespace gpusim::ptx {

void VariantWriter::write_barrier(WarpId warp, std::uint32_t place, LaneMask lanes,
                                  BarrierFields barrier) {
  const bool as_listed = writer_.code().instructions[place].barrier == barrier;
  writer_.append(warp, as_listed ? place : variant(place, Space::None, 0, barrier), lanes);
}

void VariantWriter::write_access(WarpId warp, std::uint32_t place,
                                 std::span<const AccessRecord> records) {
  const Instruction& instruction = writer_.code().instructions[place];
  const AccessRecord& record = records[0];
  const auto append = [&](std::uint32_t chosen, LaneMask lanes) {
    const LaneAddresses addresses{.mask = lanes, .offsets = &record.addresses};
    writer_.append(warp, chosen, lanes, std::span(&addresses, 1));
  };
  if (instruction.operation == Operation::AsyncCopy) {
    write_arguments(warp, place, records[1].mask, records);
    return;
  }
  if (instruction.space == Space::Texture && record.mask != 0 &&
      record.bytes != instruction.bytes) {
    append(variant(place, Space::Texture, record.bytes), record.mask);
    return;
  }
  const unsigned bytes = instruction.bytes;
  const LaneMask elsewhere = record.shared | record.local | record.constant | record.cluster;
  if (elsewhere == 0 || elsewhere != record.mask) {
    append(place, record.mask & ~elsewhere);
  }
  for (const auto& [space, lanes] :
       {std::pair(Space::Shared, record.shared), std::pair(Space::Local, record.local),
        std::pair(Space::Constant, record.constant), std::pair(Space::Cluster, record.cluster)}) {
    if (lanes != 0) {
      append(variant(place, space, bytes), lanes);
    }
  }
}

void VariantWriter::write_arguments(WarpId warp, std::uint32_t place, LaneMask lanes,
                                    std::span<const AccessRecord> sets) {
  std::array<LaneAddresses, 2> views;
  std::ranges::transform(sets, views.begin(), [](const AccessRecord& set) {
    return LaneAddresses{.mask = set.mask, .offsets = &set.addresses};
  });
  writer_.append(warp, place, lanes, std::span(views).first(sets.size()));
}

void VariantWriter::write_copy(WarpId warp, std::uint32_t place, LaneMask lanes,
                               const TracedCopy& copy) {
  BulkCopy numbered = copy.copy;
  if (copy.map) {
    numbered.map = writer_.add_tensor_map(*copy.map);
  }
  LaneArray fields;
  const LaneAddresses set = pack(numbered, fields);
  writer_.append(warp, place, lanes, {&set, 1});
}

std::uint32_t VariantWriter::variant(std::uint32_t place, Space space, unsigned bytes,
                                     BarrierFields barrier) {
  const auto [entry, is_new] =
      variants_.try_emplace({place, space, bytes, barrier.number, barrier.threads});
  if (is_new) {
    Instruction instruction = writer_.code().instructions[place];
    instruction.space = space;
    instruction.bytes = static_cast<std::uint8_t>(bytes);
    instruction.barrier = barrier;
    classify_opcode(instruction);
    entry->second = writer_.add_instruction(std::move(instruction));
  }
  return entry->second;
}

}  // namespace gpusim::ptx
