#include "capture/hopper_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/bits.hpp"
#include "executor/addressing.hpp"

namespace gpusim::capture {
namespace {

/// cuBLAS starts some mbarriers in their second phase, which PTX cannot do and a trace has no
/// action for. So one lane initialises it and the next makes all arrivals. Returns those two.
LaneMask add_first_phase(sass::LaneSets& sets) {
  const std::uint32_t count = unpack_mbarrier_action(sets[1][0]).count;
  sets[0][1] = sets[0][0];
  sets[1][1] = pack(MbarrierAction{MbarrierAction::Kind::Arrive, count});
  return first_lanes(2);
}

}  // namespace

void HopperWriter::write(std::uint32_t place, LaneMask lanes, const Outcome& guard,
                         const Record& next) {
  const Operation operation = code_.dataflow[place].hopper_operation;
  const LaneMask mask = guard.taking;
  if (!writer_.promotes()) {
    writer_.write_run(place, 1, mask | (lanes & ~guard.known));
  } else if (!require(place, guard, lanes) || mask == 0 ||
             !require(place, executor_.known_inputs(place, mask), mask)) {
    writer_.write_run(place, 1, 0);
  } else if (operation == Operation::BulkCopy) {
    write_copy(place, mask, next);
  } else if (operation == Operation::WarpgroupMma) {
    LaneArray numbers;
    const LaneAddresses set =
        pack(sass::warpgroup_mma_of(code_.ops[place], executor_.warp(), writer_.window()), numbers);
    writer_.write_sets(place, mask, {&set, 1});
  } else if (operation == Operation::Mbarrier) {
    write_mbarriers(place, mask, 0, {});
  } else if (operation == Operation::AsyncStore) {
    write_async_store(place, mask);
  } else {
    writer_.write_run(place, 1, mask);
  }
}

void HopperWriter::write(const Record& record) {
  write_mbarriers(record.place, record.mask, 0, std::array{&record});
}

void HopperWriter::write_look(std::uint32_t place, LaneMask lanes, LaneMask successes,
                              std::span<const Record* const> records) {
  write_mbarriers(place, lanes, lanes & ~successes, records);
}

bool HopperWriter::has_same_mbarriers(std::uint32_t place, const Record& record) const {
  if (record.set_count() == 0) {
    return true;
  }
  LaneArray recorded{};
  record.read_addresses(0, recorded);
  const sass::Value& operand = code_.ops[place].sources[0];
  const sass::Access executed =
      sass::access_at(executor_.warp(), operand, Space::Shared, sass::Access::Kind::Read, 0);
  LaneMask differing = 0;
  for (const unsigned lane : SetBits(executor_.known_operand(operand, record.mask).known)) {
    differing |= offset_of(executed.addresses[lane] ^ record::mbarrier_of(recorded[lane]));
  }
  return differing == 0;
}

void HopperWriter::write_copy(std::uint32_t place, LaneMask lanes, const Record& next) {
  using enum BulkCopy::Kind;
  auto [copy, map_address] =
      sass::bulk_copy_of(code_.ops[place], executor_.warp(), writer_.window());
  if (copy.multicast == 0 && code_.ops[place].has("MULTICAST")) {
    // cuDNN sends to no block when a tile has fewer parts than the cluster has blocks.
    writer_.write_run(place, 1, 0);
    return;
  }
  std::int64_t bytes = copy.bytes;
  if (map_address) {
    const TensorMap* map = maps_.find(*map_address, next);
    if (map == nullptr) {
      fail(fmt::format("no tensor map was recorded at {:#x}, which {} names", *map_address,
                       code_.describe(place)));
      return;
    }
    copy.map = writer_.add_tensor_map(*map);
    bytes = static_cast<std::int64_t>(map->tile_bytes());
  }
  for (const unsigned rank : SetBits(copy.multicast)) {
    expect_bytes(cluster_address(copy.mbarrier, rank, writer_.window().rank), -bytes);
  }
  if (copy.multicast == 0 &&
      (copy.kind == Load || copy.kind == ClusterStore || copy.kind == ClusterReduce)) {
    expect_bytes(copy.mbarrier, -bytes);
  }
  LaneArray numbers;
  const LaneAddresses set = pack(copy, numbers);
  writer_.write_sets(place, lanes, {&set, 1});
}

void HopperWriter::write_mbarriers(std::uint32_t place, LaneMask lanes, LaneMask failures,
                                   std::span<const Record* const> records) {
  if (!writer_.promotes() || lanes == 0) {
    writer_.write_run(place, 1, lanes);
    return;
  }
  const sass::Op& op = code_.ops[place];
  if (op.role == sass::Role::Unknown) {
    require(place, {.origin = place}, lanes);
    return;
  }
  sass::LaneSets sets = sass::mbarrier_sets_of(op, executor_.warp(), writer_.window());
  LaneMask recorded = 0;
  for (const Record* record : records) {
    if (record->set_count() > 0) {
      overrule(place, *record, sets);
      recorded |= record->mask;
    }
  }
  const LaneMask needs_operand =
      code_.dataflow[place].is_look ? lanes & ~recorded & ~failures : lanes;
  require(place, executor_.known_operand(op.sources[0], lanes & ~recorded), lanes & ~recorded);
  require(place, executor_.known_operand(op.sources[1], needs_operand), needs_operand);
  for (const unsigned lane : SetBits(failures)) {
    sets[1][lane] = pack(MbarrierAction{MbarrierAction::Kind::Test});
  }
  for (const unsigned lane : SetBits(code_.dataflow[place].is_look ? 0 : lanes)) {
    expect_bytes(sets[0][lane], unpack_mbarrier_action(sets[1][lane]).bytes);
  }
  const bool starts_late = op.has("EXCH") && executor_.warp().first_of(op.sources[1], 1) >> 31 != 0;
  write_sets(place, starts_late ? add_first_phase(sets) : lanes, sets);
}

/// Gives the record's lanes its mbarriers, and its parities where execution has none. A wait by
/// the token of an arrival is such a case.
void HopperWriter::overrule(std::uint32_t place, const Record& record, sass::LaneSets& sets) {
  const sass::Op& op = code_.ops[place];
  if (!has_same_mbarriers(place, record)) {
    fail(fmt::format("execution gave {} another mbarrier than its record has",
                     code_.describe(place)));
  }
  LaneArray recorded{};
  record.read_addresses(0, recorded);
  const sass::SharedWindow window = writer_.window();
  const bool may_be_remote = op.has("RED");
  for (const unsigned lane : SetBits(record.mask)) {
    const auto address = static_cast<std::uint32_t>(record::mbarrier_of(recorded[lane]));
    sets[0][lane] = may_be_remote ? window.any(address) : window.own(address);
  }
  if (code_.dataflow[place].is_look) {
    const LaneMask known = executor_.known_operand(op.sources[1], record.mask).known;
    for (const unsigned lane : SetBits(record.mask & ~known)) {
      sets[1][lane] =
          pack(MbarrierAction{MbarrierAction::Kind::Wait, record::parity_of(recorded[lane])});
    }
  }
}

void HopperWriter::write_async_store(std::uint32_t place, LaneMask lanes) {
  const sass::LaneSets sets =
      sass::async_store_sets_of(code_.ops[place], executor_.warp(), writer_.window());
  for (const unsigned lane : SetBits(lanes)) {
    expect_bytes(sets[1][lane], -std::int64_t{sass::access_bytes(code_.ops[place])});
  }
  write_sets(place, lanes, sets);
}

void HopperWriter::write_sets(std::uint32_t place, LaneMask lanes, const sass::LaneSets& sets) {
  writer_.write_sets(place, lanes,
                     std::array{LaneAddresses{.mask = lanes, .offsets = sets.data()},
                                LaneAddresses{.mask = lanes, .offsets = &sets[1]}});
}

/// It is a fault unless the outcome is known for all of the lanes.
bool HopperWriter::require(std::uint32_t place, const Outcome& outcome, LaneMask lanes) {
  if (outcome.known != lanes && !fault_) {
    fail(outcome.origin == place
             ? fmt::format("gpusim cannot execute {}", code_.describe(place))
             : fmt::format("{} depends on an unknown value from {}", code_.describe(place),
                           code_.describe(outcome.origin)));
  }
  return outcome.known == lanes;
}

void HopperWriter::fail(std::string cause) {
  if (!fault_) {
    fault_ = std::move(cause);
  }
}

void HopperWriter::expect_bytes(Address mbarrier, std::int64_t bytes) {
  if (bytes != 0) {
    const std::tuple key(writer_.first_block_of_cluster(), rank_of(mbarrier, writer_.window().rank),
                         offset_of(mbarrier));
    const auto owed = owed_bytes_.try_emplace(key).first;
    owed->second += bytes;
    if (owed->second == 0) {
      owed_bytes_.erase(owed);
    }
  }
}

void HopperWriter::check_bytes() {
  if (owed_bytes_.empty()) {
    return;
  }
  const auto& [mbarrier, bytes] = *owed_bytes_.begin();
  const auto [block, rank, offset] = mbarrier;
  fail(fmt::format(
      "the mbarrier at {:#x} in rank {} of block {}'s cluster gets {} bytes {} than it expects",
      offset, rank, block, std::abs(bytes), bytes > 0 ? "fewer" : "more"));
}

}  // namespace gpusim::capture
