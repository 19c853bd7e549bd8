// Atomics and reductions. The lanes of a warp take their turns in order.

#include "isa/alu/atomic.hpp"

#include <cstring>

#include "base/text.hpp"
#include "executor/addressing.hpp"
#include "executor/semantics.hpp"

namespace gpusim::sass {
namespace {

/// The up to four registers of one lane's operand or result.
using Words = std::array<std::uint32_t, 4>;
using LaneWords = std::array<Words, kWarpSize>;

LaneWords read_words(const Warp& warp, const Value& value, unsigned bytes) {
  LaneWords words{};
  for (unsigned word = 0; word * 4 < bytes; ++word) {
    const Row row = warp.read(value, word);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      words[lane][word] = row[lane];
    }
  }
  return words;
}

/// Gives each lane's bytes to `change`, and writes to `result` what they held.
template <typename Change>
void update_in_turn(const Op& op, Warp& warp, const Access& access, const Value& result,
                    Change change) {
  const LanePointers pointers = warp.surroundings.locate(access);
  LaneWords old{};
  bool changed = false;
  for (const unsigned lane : SetBits(access.lanes)) {
    std::memcpy(old[lane].data(), pointers[lane], access.bytes);
    change(lane, pointers[lane]);
    changed = changed || std::memcmp(old[lane].data(), pointers[lane], access.bytes) != 0;
  }
  for (unsigned word = 0; word * 4 < access.bytes; ++word) {
    const auto part = [word](const Words& words) { return words[word]; };
    warp.write(result, Warp::for_each_lane<Row>(part, old), word);
  }
  warp.set(op.flags[0], access.lanes);
  if (changed) {
    warp.polling.move_on();
  } else if (result.index != kZeroRegister) {
    warp.polling.read(op.pc, access.lanes, access.addresses);
  }
}

/// The type of each element of a vector, or of the whole value.
Type updated_type(const Op& op) {
  if (op.has("F32x2") || op.has("F32x4")) {
    return {Type::Kind::Float, 32};
  }
  if (op.has("F16x2") || op.has("F16x4") || op.has("F16x8")) {
    return {Type::Kind::Float, 16};
  }
  if (op.has("BF16x2") || op.has("BF16x4") || op.has("BF16x8")) {
    return {Type::Kind::BrainFloat, 16};
  }
  return op.type_or(
      {Type::Kind::Unsigned, static_cast<std::uint8_t>(access_bytes(op) == 4 ? 32 : 64)});
}

/// Shared memory has no adder for floats or for 64 bits, and local memory no atomics. A generic
/// instruction clears its flag for such lanes, and the compiler's code then does their work.
LaneMask unserved_lanes(const Op& op, const Warp& warp, const Access& access) {
  if (access.space != Space::None || op.flags[0].index == kTruePredicate) {
    return 0;
  }
  const Type type = updated_type(op);
  const bool in_shared = op.has("EXCH") || (!type.is_float() && type.bits == 32);
  const auto is_unserved = [&](Address address) {
    const Space space = warp.surroundings.space_of(address);
    return space == Space::Local ||
           ((space == Space::Shared || space == Space::Cluster) && !in_shared);
  };
  return lanes_where(is_unserved, access.addresses);
}

template <Space kSpace>
void update(const Op& op, Warp& warp) {
  Access access = access_at(warp, op.sources[0], kSpace, Access::Kind::Update, access_bytes(op));
  access.lanes &= ~unserved_lanes(op, warp, access);
  const Type type = updated_type(op);
  const Update compute = find_update(op, type, op.has("FTZ"));
  const LaneWords operands = read_words(warp, op.sources[1], access.bytes);
  update_in_turn(op, warp, access, op.results[0], [&](unsigned lane, std::uint8_t* bytes) {
    const auto* operand = reinterpret_cast<const std::uint8_t*>(operands[lane].data());
    update_elements(compute, type, bytes, {operand, access.bytes});
  });
}

void count_lanes(const Op& op, Warp& warp) {
  const Access access = access_at(warp, op.sources[0], Space::Shared, Access::Kind::Update, 4);
  update_in_turn(op, warp, access, op.results[0], [](unsigned /*lane*/, std::uint8_t* bytes) {
    alu::store_word(bytes, 4, alu::load_word(bytes, 4) + 1);
  });
}

/// Returns the lanes that stored. Those in `failing` do not try.
LaneMask swap_if_equal(const Op& op, Warp& warp, const Access& access, const Value& result,
                       LaneMask failing) {
  const LaneWords expected = read_words(warp, op.sources[1], access.bytes);
  const LaneWords values = read_words(warp, op.sources[2], access.bytes);
  LaneMask stored = 0;
  update_in_turn(op, warp, access, result, [&](unsigned lane, std::uint8_t* bytes) {
    if ((failing >> lane & 1) == 0 &&
        std::memcmp(bytes, expected[lane].data(), access.bytes) == 0) {
      std::memcpy(bytes, values[lane].data(), access.bytes);
      stored |= 1U << lane;
    }
  });
  return stored;
}

template <Space kSpace>
void compare_and_swap(const Op& op, Warp& warp) {
  swap_if_equal(op, warp,
                access_at(warp, op.sources[0], kSpace, Access::Kind::Update, access_bytes(op)),
                op.results[0], 0);
}

/// It takes one pass over the banks, so of the lanes that meet in a bank only the first can store.
/// The result says which did, and the compiler's loop repeats it for the rest.
template <Space kSpace>
void compare_and_store(const Op& op, Warp& warp) {
  const unsigned bytes = access_bytes(op);
  const Access access = access_at(warp, op.sources[0], kSpace, Access::Kind::Update, bytes);
  LaneMask losing = 0;
  Word taken = 0;
  for (const unsigned lane : SetBits(access.lanes)) {
    const unsigned pass = lane * bytes / 128;
    const Word bank = bit(pass * 32 + static_cast<unsigned>(access.addresses[lane] / 4 % 32));
    losing |= (taken & bank) != 0 ? 1U << lane : 0;
    taken |= bank;
  }
  const LaneMask stored = swap_if_equal(op, warp, access, {}, losing);
  warp.write(op.results[0], blend(stored, Warp::broadcast(1), Row{}));
  if (bytes == 8) {
    warp.write(op.results[0], Row{}, 1);
  }
  warp.set(op.flags[0], stored);
}

constexpr std::string_view kAtomicModifiers =
    "E ADD MIN MAX INC DEC AND OR XOR EXCH 32 64 128 S32 U64 S64 F32 F32x2 F32x4 F64 F16x2 F16x4 "
    "F16x8 BF16x2 BF16x4 BF16x8 FTZ RN STRONG CTA SM GPU SYS PRIVATE EF EN EL LU EU NA";

}  // namespace

Update find_update(const Op& op, std::string_view otherwise) {
  static const auto names = [] {
    std::vector<Name> all;
    all.reserve(alu::kAtomicUpdates.size());
    for (const alu::AtomicUpdate& each : alu::kAtomicUpdates) {
      all.emplace_back(to_upper(each.name));
    }
    return all;
  }();
  const auto named = std::ranges::find_first_of(names, op.modifiers);
  return named != names.end()
             ? alu::kAtomicUpdates[named - names.begin()].compute
             : std::ranges::find(alu::kAtomicUpdates, otherwise, &alu::AtomicUpdate::name)->compute;
}

Update find_update(const Op& op, Type type, bool flushes) {
  const Update flushing_add = [](Type each, Word old, Word operand) {
    return alu::float_add(each, {.flushes = true}, old, operand);
  };
  return flushes && type.bits == 32 ? flushing_add : find_update(op, "add");
}

void update_elements(Update compute, Type type, std::uint8_t* bytes,
                     std::span<const std::uint8_t> operand) {
  for (std::size_t at = 0; at < operand.size(); at += type.bytes()) {
    const Word result = compute(type, alu::load_word(bytes + at, type.bytes()),
                                alu::load_word(&operand[at], type.bytes()));
    alu::store_word(bytes + at, type.bytes(), result);
  }
}

std::span<const Semantics> atomic_semantics() {
  static constexpr auto kRows = std::to_array<Semantics>({
      {"ATOM.CAS", kAtomicModifiers, compare_and_swap<Space::None>, Role::Access},
      {"ATOMG.CAS", kAtomicModifiers, compare_and_swap<Space::Global>, Role::Access},
      {"ATOMS.CAS", kAtomicModifiers, compare_and_swap<Space::Shared>, Role::Access},
      {"ATOM.CAST.SPIN", "E 64", compare_and_store<Space::None>, Role::Access},
      {"ATOMS.CAST.SPIN", "64", compare_and_store<Space::Shared>, Role::Access},
      {"ATOMS.POPC.INC", "32", count_lanes, Role::Access},
      {"ATOM RED", kAtomicModifiers, update<Space::None>, Role::Access},
      {"ATOMG REDG", kAtomicModifiers, update<Space::Global>, Role::Access},
      {"ATOMS", kAtomicModifiers, update<Space::Shared>, Role::Access},
  });
  return kRows;
}

}  // namespace gpusim::sass
