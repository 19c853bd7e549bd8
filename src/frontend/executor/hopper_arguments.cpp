#include "executor/hopper_arguments.hpp"

#include "executor/addressing.hpp"
#include "isa/mbarrier_opcodes.hpp"
#include "isa/opcodes.hpp"
#include "isa/tensor_descriptor.hpp"

namespace gpusim::sass {
namespace {

constexpr unsigned kBulkUnitBytes = 16;
constexpr unsigned kHalfWordBits = 16;

/// A register of the run that "[UR8]" stands for.
std::uint32_t word_at(const Warp& warp, const Value& run, unsigned word) {
  return warp.first_of({.index = run.uniform}, word);
}

Word pair_at(const Warp& warp, const Value& run, unsigned word = 0) {
  return Word{word_at(warp, run, word + 1)} << 32 | word_at(warp, run, word);
}

/// A policy from `createpolicy` follows the other operands. It may be for a fraction of the bytes,
/// and is taken to be for all.
L2Hint hint_of(const Op& op, const Warp& warp) {
  constexpr unsigned kPriorityShift = 57;
  constexpr std::array kPriorities{L2Hint::Normal, L2Hint::EvictFirst, L2Hint::EvictLast,
                                   L2Hint::Normal};
  if (op.source_count <= 2 || op.sources[op.source_count - 1].kind != Value::Kind::Address) {
    return L2Hint::Normal;
  }
  return kPriorities[pair_at(warp, op.sources[op.source_count - 1]) >> kPriorityShift & 3];
}

unsigned rank_of_tensor(const Op& op) {
  constexpr std::array<Name, kMaxTensorRank> kRanks{"1D", "2D", "3D", "4D", "5D"};
  const auto* found = std::ranges::find_if(kRanks, [&](Name rank) { return op.has(rank); });
  return static_cast<unsigned>(found - kRanks.begin()) % kMaxTensorRank + 1;
}

BulkCopy tensor_copy_of(const Op& op, const Warp& warp, SharedWindow window) {
  const Value& run = op.sources[0];
  BulkCopy copy{.kind = BulkCopy::Kind::Prefetch};
  unsigned word = 0;
  if (op.mnemonic == Name("UTMALDG")) {
    copy.kind = BulkCopy::Kind::Load;
    copy.shared = window.any(word_at(warp, run, word++));
    copy.mbarrier = window.any(word_at(warp, run, word++));
  } else if (op.mnemonic != Name("UTMAPF")) {
    copy.kind = op.mnemonic == Name("UTMASTG") ? BulkCopy::Kind::Store : BulkCopy::Kind::Reduce;
    copy.shared = window.own(word_at(warp, run, word++));
  }
  const unsigned rank = rank_of_tensor(op);
  for (unsigned dimension = 0; dimension < rank; ++dimension) {
    copy.coordinates[dimension] = static_cast<std::int32_t>(word_at(warp, run, word++));
  }
  if (op.has("IM2COL") && op.sources[2].kind == Value::Kind::Register) {
    for (unsigned spatial = 0; spatial + 2 < rank; ++spatial) {
      const unsigned bits = bits_of_spatial_field(rank);
      copy.filter_offsets[spatial] = static_cast<std::uint16_t>(
          warp.first_of(op.sources[2]) >> (spatial * bits) & low_bits(bits));
    }
  }
  return copy;
}

/// The first two modifiers are the spaces of the destination and of the source, as in "S.G".
BulkCopy linear_copy_of(const Op& op, const Warp& warp, SharedWindow window) {
  using enum BulkCopy::Kind;
  const auto bytes_in = [&](const Value& size) {
    return warp.first_of(size) % (1U << kHalfWordBits) * kBulkUnitBytes;
  };
  const Value& to = op.sources[0];
  const Value& from = op.sources[1];
  if (op.mnemonic == Name("UBLKPF")) {
    return {.kind = Prefetch, .address = pair_at(warp, to), .bytes = bytes_in(op.sources[1])};
  }
  const bool reduces = op.mnemonic == Name("UBLKRED");
  BulkCopy copy{.bytes = bytes_in(op.sources[2])};
  if (op.modifiers[0] == Name("G")) {
    copy.kind = reduces ? Reduce : Store;
    copy.address = pair_at(warp, to);
    copy.shared = window.own(word_at(warp, from, 0));
    return copy;
  }
  copy.mbarrier = window.any(word_at(warp, to, 1));
  if (op.has("G")) {
    copy.address = pair_at(warp, from);
    copy.shared = window.any(word_at(warp, to, 0));
  } else {
    copy.kind = reduces ? ClusterReduce : ClusterStore;
    copy.address = window.any(word_at(warp, to, 0));
    copy.shared = window.own(word_at(warp, from, 0));
  }
  return copy;
}

bool has_tensor_map(const Op& op) {
  constexpr std::array<Name, 3> kLinear{"UBLKCP", "UBLKRED", "UBLKPF"};
  return std::ranges::find(kLinear, op.mnemonic) == kLinear.end();
}

/// The start address is the low 14 bits, in units of 16 bytes.
Word traced_descriptor(Word descriptor, SharedWindow window) {
  constexpr Word kStartField = low_bits(14);
  return (descriptor & ~kStartField) | ((descriptor - window.start / 16) & kStartField);
}

}  // namespace

BulkCopyArguments bulk_copy_of(const Op& op, const Warp& warp, SharedWindow window) {
  BulkCopyArguments arguments =
      has_tensor_map(op)
          ? BulkCopyArguments{tensor_copy_of(op, warp, window), pair_at(warp, op.sources[1])}
          : BulkCopyArguments{linear_copy_of(op, warp, window)};
  BulkCopy& copy = arguments.copy;
  copy.hint = hint_of(op, warp);
  if (op.has("MULTICAST")) {
    copy.multicast = static_cast<std::uint16_t>(warp.first_of(op.sources[2]) >> kHalfWordBits);
    copy.shared = offset_of(copy.shared);
    copy.mbarrier = offset_of(copy.mbarrier);
  }
  return arguments;
}

WarpgroupMma warpgroup_mma_of(const Op& op, const Warp& warp, SharedWindow window) {
  const bool has_a_in_registers = op.sources[0].kind == Value::Kind::Register;
  const Value& descriptors = op.sources[has_a_in_registers ? 1 : 0];
  WarpgroupMma product{.commits = std::ranges::count(op.sources, Name("gsb0"), &Value::name) > 0};
  // An empty group is committed by a product of nothing.
  if (descriptors.uniform != kUniformZeroRegister) {
    product.b = traced_descriptor(pair_at(warp, descriptors, 2), window);
    if (!has_a_in_registers) {
      product.a = traced_descriptor(pair_at(warp, descriptors), window);
    }
  }
  return product;
}

LaneSets mbarrier_sets_of(const Op& op, const Warp& warp, SharedWindow window) {
  const Access access = access_at(warp, op.sources[0], Space::Shared, Access::Kind::Update, 0);
  const Row operands = warp.read(op.sources[1]);
  const bool may_be_remote = op.has("RED");
  LaneSets sets;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const auto address = static_cast<std::uint32_t>(access.addresses[lane]);
    sets[0][lane] = may_be_remote ? window.any(address) : window.own(address);
    const bool repeats = lane > 0 && operands[lane] == operands[lane - 1];
    sets[1][lane] = repeats ? sets[1][lane - 1] : pack(mbarrier_action_of(op, operands[lane]));
  }
  return sets;
}

LaneSets async_store_sets_of(const Op& op, const Warp& warp, SharedWindow window) {
  const Access access = access_at(warp, op.sources[0], Space::None, Access::Kind::Write, 0);
  LaneSets sets;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    sets[0][lane] = window.any(static_cast<std::uint32_t>(access.addresses[lane]));
    sets[1][lane] = window.any(static_cast<std::uint32_t>(access.addresses[lane] >> 32));
  }
  return sets;
}

std::vector<Register> argument_registers(const Instruction& instruction, const Op& op) {
  const bool is_product = op.columns != 0;
  const bool is_store = is_one_of(instruction.opcode, "STAS REDAS");
  std::vector<Register> registers;
  for (const Operand& source : instruction.sources) {
    if (source.first >= kFirstPredicate || (is_product && source.first < kFirstUniformRegister) ||
        (is_store && source.slot != 0)) {
      continue;
    }
    for (unsigned word = 0; word < source.count; ++word) {
      registers.push_back(static_cast<Register>(source.first + word));
    }
  }
  return registers;
}

}  // namespace gpusim::sass
