#include "isa/argument_checks.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstdlib>

#include "base/text.hpp"
#include "isa/checks.hpp"

namespace gpusim {
namespace {

std::string no_such_rank(std::uint64_t rank, const ArgumentLimits& limits) {
  return fmt::format("there is no rank {} in a cluster of {}", rank,
                     count_of(limits.cluster_blocks, "block"));
}

std::optional<std::string> cluster_set_fault(const LaneAddresses& set,
                                             const ArgumentLimits& limits) {
  for (const unsigned lane : SetBits(set.mask)) {
    if (auto fault = cluster_address_fault(set[lane], limits)) {
      return fault;
    }
  }
  return std::nullopt;
}

std::optional<std::string> second_set_fault(Operation operation, const LaneAddresses& first,
                                            const LaneAddresses& second,
                                            const ArgumentLimits& limits) {
  if ((first.mask & ~second.mask) != 0) {
    return "a lane has an address but no second argument";
  }
  if (operation == Operation::AsyncStore) {
    return cluster_set_fault(second, limits);
  }
  for (const unsigned lane : SetBits(second.mask)) {
    if (auto fault = mbarrier_action_fault(unpack_mbarrier_action(second[lane]))) {
      return fault;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> cluster_address_fault(Address address, const ArgumentLimits& limits) {
  if (const Address field = address >> kRankShift; field > limits.cluster_blocks) {
    return no_such_rank(field - 1, limits);
  }
  return std::nullopt;
}

std::optional<std::string> bulk_copy_fault(const BulkCopy& copy, const ArgumentLimits& limits) {
  if (copy.kind > BulkCopy::Kind::ClusterReduce || copy.hint > L2Hint::EvictLast) {
    return "a copy's kind or L2 hint is unknown";
  }
  const bool between_blocks = copy.kind >= BulkCopy::Kind::ClusterStore;
  if (copy.map && between_blocks) {
    return "a copy between blocks takes no tensor map";
  }
  if (copy.map && *copy.map >= limits.tensor_maps.size()) {
    return fmt::format("there is no tensor map {} in a kernel with {}", *copy.map,
                       count_of(limits.tensor_maps.size(), "map"));
  }
  if (copy.bytes > kMaxBulkBytes) {
    return fmt::format("a bulk copy moves at most {} bytes, not {}", kMaxBulkBytes, copy.bytes);
  }
  if (const unsigned ranks = std::bit_width(copy.multicast); ranks > limits.cluster_blocks) {
    return no_such_rank(ranks - 1, limits) + " to multicast to";
  }
  for (const Address address :
       {Address{copy.shared}, Address{copy.mbarrier}, between_blocks ? copy.address : 0}) {
    if (auto fault = cluster_address_fault(address, limits)) {
      return fault;
    }
  }
  return std::nullopt;
}

std::optional<std::string> mbarrier_action_fault(const MbarrierAction& action) {
  if (action.kind > MbarrierAction::Kind::Invalidate) {
    return "an mbarrier's action is unknown";
  }
  if (std::abs(std::int64_t{action.bytes}) > kMaxMbarrierCount) {
    return fmt::format("an mbarrier expects at most {} bytes, not {}", kMaxMbarrierCount,
                       action.bytes);
  }
  return std::nullopt;
}

std::optional<std::string> arguments_fault(const Instruction& instruction,
                                           std::span<const LaneAddresses> sets,
                                           const ArgumentLimits& limits) {
  const Operation operation = instruction.operation;
  if (sets.empty() || sets[0].mask == 0) {
    return std::nullopt;
  }
  if (operation == Operation::BulkCopy) {
    return bulk_copy_fault(unpack_bulk_copy(sets[0]), limits);
  }
  if (operation == Operation::Mbarrier || operation == Operation::AsyncStore) {
    const auto fault = cluster_set_fault(sets[0], limits);
    return fault ? fault : second_set_fault(operation, sets[0], sets[1], limits);
  }
  return instruction.space == Space::Cluster ? cluster_set_fault(sets[0], limits) : std::nullopt;
}

}  // namespace gpusim
