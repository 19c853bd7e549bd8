#include "emulate/lower/recorder.hpp"

namespace gpusim::ptx {
namespace {

bool has_one_address(const AccessRecord& record) {
  Address differences = 0;
  for (const unsigned lane : SetBits(record.mask)) {
    differences |= record.addresses[lane] ^ record.addresses[lowest_bit(record.mask)];
  }
  return differences == 0;
}

}  // namespace

void Recorder::visit(const Visit& visit) {
  if (block_.turn.steps == nullptr) {
    return;
  }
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
  clear();
}

void Recorder::clear() {
  held_.clear();
  held_records_.clear();
}

void Recorder::write(const LoweredBlock& block, const Visit& visit) {
  StepSink& steps = *block_.turn.steps;
  std::uint32_t next = block.first;
  for (const LoweredBlock::Access& access : block.accesses) {
    steps.write_run(visit.warp, next, access.instruction - next, visit.mask);
    const std::span<const AccessRecord> records = visit.accesses.subspan(
        access.record, program_.code.instructions[access.instruction].address_sets);
    if (access.merges_lanes && has_one_address(records[0])) {
      AccessRecord leader = records[0];
      leader.mask = std::bit_floor(leader.mask);
      steps.write_access(visit.warp, access.instruction, {&leader, 1});
    } else {
      steps.write_access(visit.warp, access.instruction, records);
    }
    next = access.instruction + 1;
  }
  if (next == block.end) {
    return;
  }
  if (program_.code.instructions[next].operation == Operation::Barrier) {
    steps.write_barrier(visit.warp, next++, visit.mask, visit.barrier);
  }
  steps.write_run(visit.warp, next, block.end - next, visit.mask);
}

}  // namespace gpusim::ptx
