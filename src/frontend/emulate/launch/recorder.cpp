#include "emulate/launch/recorder.hpp"

#include "isa/opcodes.hpp"

namespace gpusim::ptx {

void Recorder::visit(const Visit& visit) {
  if (!held_.empty() && (held_[0].warp != visit.warp || held_[0].block != visit.block ||
                         held_[0].function != visit.function)) {
    write_held();
  }
  const std::vector<LoweredBlock>& versions = program_.blocks[visit.function][visit.block];
  if (versions.size() == 1) {
    write(versions[0], visit);
    return;
  }
  held_.push_back(visit);
  held_records_.insert(held_records_.end(), visit.accesses.begin(), visit.accesses.end());
  if (held_.size() == versions.back().copies) {
    write_held();
  }
}

void Recorder::write_held() {
  const std::vector<LoweredBlock>& versions = program_.blocks[held_[0].function][held_[0].block];
  const std::size_t accesses = held_records_.size() / held_.size();
  std::size_t done = 0;
  for (std::size_t place = versions.size(); place-- > 0;) {
    const LoweredBlock& version = versions[place];
    for (; done + version.copies <= held_.size(); done += version.copies) {
      Visit trips = held_[done];
      trips.accesses = std::span(held_records_).subspan(done * accesses);
      write(version, trips);
    }
  }
  held_.clear();
  held_records_.clear();
}

void Recorder::write(const LoweredBlock& block, const Visit& visit) {
  std::uint32_t next = block.first;
  for (const LoweredBlock::Access& access : block.accesses) {
    writer_.append_run(visit.warp, next, access.instruction - next, visit.mask);
    write_access(visit, access);
    next = access.instruction + 1;
  }
  if (next == block.end) {
    return;
  }
  const Instruction& first = program_.code.instructions[next];
  if (first.operation == Operation::Barrier && first.barrier != visit.barrier) {
    writer_.append(visit.warp, variant(next++, Space::None, 0, visit.barrier), visit.mask);
  }
  writer_.append_run(visit.warp, next, block.end - next, visit.mask);
}

void Recorder::write_access(const Visit& visit, const LoweredBlock::Access& access) {
  const Instruction& instruction = program_.code.instructions[access.instruction];
  const AccessRecord& record = visit.accesses[access.record];
  const auto append = [&](std::uint32_t place, LaneMask lanes) {
    const LaneAddresses addresses{.mask = lanes, .offsets = &record.addresses};
    writer_.append(visit.warp, place, lanes, std::span(&addresses, 1));
  };
  if (instruction.operation == Operation::AsyncCopy) {
    const AccessRecord& target = visit.accesses[access.record + 1];
    const std::array<LaneAddresses, 2> sets{{{.mask = record.mask, .offsets = &record.addresses},
                                             {.mask = target.mask, .offsets = &target.addresses}}};
    writer_.append(visit.warp, access.instruction, target.mask, sets);
    return;
  }
  if (instruction.space == Space::Texture && record.mask != 0 &&
      record.bytes != instruction.bytes) {
    append(variant(access.instruction, Space::Texture, record.bytes), record.mask);
    return;
  }
  const LaneMask elsewhere = record.shared | record.local | record.constant;
  if (elsewhere == 0 || elsewhere != record.mask) {
    append(access.instruction, record.mask & ~elsewhere);
  }
  for (const auto& [space, lanes] :
       {std::pair(Space::Shared, record.shared), std::pair(Space::Local, record.local),
        std::pair(Space::Constant, record.constant)}) {
    if (lanes != 0) {
      append(variant(access.instruction, space, instruction.bytes), lanes);
    }
  }
}

std::uint32_t Recorder::variant(std::uint32_t place, Space space, unsigned bytes,
                                BarrierFields barrier) {
  const auto [entry, is_new] =
      variants_.try_emplace({place, space, bytes, barrier.number, barrier.threads});
  if (is_new) {
    Instruction instruction = program_.code.instructions[place];
    instruction.space = space;
    instruction.bytes = static_cast<std::uint8_t>(bytes);
    instruction.barrier = barrier;
    classify_opcode(instruction);
    entry->second = writer_.add_instruction(std::move(instruction));
  }
  return entry->second;
}

}  // namespace gpusim::ptx
