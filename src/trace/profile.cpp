#include "trace/profile.hpp"

#include <fmt/core.h>

#include <bit>
#include <vector>

#include "isa/arguments.hpp"
#include "trace/kernel_walk.hpp"
#include "trace/text/vocabulary.hpp"

namespace gpusim {
namespace {

void count_copy(const BulkCopy& copy, std::span<const TensorMap> maps, KernelProfile& profile) {
  constexpr std::array kKinds{"load", "store", "reduce", "prefetch", "copy", "reduce"};
  const char* const family = copy.kind >= BulkCopy::Kind::ClusterStore ? "cluster" : "bulk";
  const std::string kind = fmt::format("{}.{}{}", copy.map ? "tma" : family,
                                       kKinds.at(static_cast<std::size_t>(copy.kind)),
                                       copy.multicast != 0 ? " multicast" : "");
  profile.accesses[kind] += {1, 1, copy.moved_bytes(maps)};
  if (copy.map) {
    ++profile.copies_by_map[*copy.map];
  }
}

/// Empty for an instruction that is not one access for each lane.
std::string kind_of_access(const Instruction& instruction) {
  const std::string operation(vocabulary::name_of(vocabulary::kOperations, instruction.operation));
  if (instruction.space == Space::None) {
    return instruction.operation == Operation::AsyncStore ? operation : "";
  }
  return fmt::format("{} {}", vocabulary::name_of(vocabulary::kSpaces, instruction.space),
                     operation);
}

}  // namespace

KernelProfile profile_of(const KernelReader& kernel) {
  const std::vector<Instruction>& code = kernel.code().instructions;
  KernelProfile profile{.static_instructions = code.size()};
  profile.copies_by_map.resize(kernel.tensor_maps().size());
  std::vector<KernelProfile::Accesses> by_instruction(code.size());
  for (ExecutionCursor cursor(kernel); !cursor.done(); cursor.advance()) {
    profile.thread_instructions += std::popcount(cursor->mask);
    KernelProfile::Accesses& counts = by_instruction[cursor->instruction];
    ++counts.instructions;
    if (cursor->address_sets.empty() || cursor->address_sets[0].mask == 0) {
      continue;
    }
    const Instruction& instruction = code[cursor->instruction];
    check_arguments(kernel, cursor->instruction, cursor->address_sets, cursor->warp);
    counts.lanes += std::popcount(cursor->address_sets[0].mask);
    if (instruction.operation == Operation::BulkCopy) {
      count_copy(unpack_bulk_copy(cursor->address_sets[0]), kernel.tensor_maps(), profile);
    }
  }
  for (std::size_t index = 0; index < code.size(); ++index) {
    const Instruction& instruction = code[index];
    profile.has_control_fields = profile.has_control_fields || instruction.control;
    profile.has_source_lines = profile.has_source_lines || instruction.source_line != 0;
    const std::string kind = kind_of_access(instruction);
    if (!kind.empty() && by_instruction[index].instructions > 0) {
      by_instruction[index].bytes = by_instruction[index].lanes * instruction.bytes;
      profile.accesses[kind] += by_instruction[index];
    }
  }
  return profile;
}

}  // namespace gpusim
