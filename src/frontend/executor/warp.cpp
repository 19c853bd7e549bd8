#include "executor/warp.hpp"

#include <cstring>

namespace gpusim::sass {
namespace {

constexpr Row kLaneBits = [] {
  Row bits{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    bits[lane] = 1U << lane;
  }
  return bits;
}();

}  // namespace

Row spread(LaneMask lanes) {
  return Warp::for_each_lane<Row>([lanes](auto bit) { return (lanes & bit) != 0 ? ~0U : 0U; },
                                  kLaneBits);
}

Row blend(LaneMask lanes, const Row& chosen, const Row& other) {
  return Warp::for_each_lane<Row>([](auto is, auto a, auto b) { return (a & is) | (b & ~is); },
                                  spread(lanes), chosen, other);
}

LaneMask nonzero_lanes(const Row& row) {
  LaneMask lanes = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    lanes |= kLaneBits[lane] & (row[lane] != 0 ? ~0U : 0U);
  }
  return lanes;
}

void Warp::reset(unsigned general_registers, unsigned uniform_registers) {
  std::fill_n(registers_.begin(), std::min<unsigned>(general_registers, kZeroRegister), Row{});
  std::fill_n(registers_.begin() + kUniformRegisters,
              std::min<unsigned>(uniform_registers, kUniformZeroRegister - kUniformRegisters),
              Row{});
  regions.fill({});
  predicates_.fill(0);
  predicates_[kTruePredicate] = predicates_[kUniformPredicates + kTruePredicate] = kAllLanes;
  barrier_result = 0;
  polling.move_on();
  copies.drop_all();
}

std::uint32_t Warp::scalar(const Value& value, unsigned word) const {
  if (value.kind != Value::Kind::Constant) {
    return static_cast<std::uint32_t>(word < 2 ? value.bits >> (32 * word) : 0);
  }
  const std::span<const std::uint8_t> bank = banks_[value.bank];
  const Word offset = (value.bits + registers_[value.uniform][0] + 4 * word) % kConstantBankBytes;
  std::uint32_t bits = 0;
  if (offset + sizeof bits <= bank.size()) {
    std::memcpy(&bits, &bank[offset], sizeof bits);
  } else if (offset < bank.size()) {
    std::memcpy(&bits, &bank[offset], bank.size() - offset);
  }
  return bits;
}

WideRow Warp::read_wide(const Value& value) const {
  if (value.kind == Value::Kind::Register) {
    return for_each_lane<WideRow>([](Word low, Word high) { return high << 32 | low; },
                                  registers_[register_at(value, 0)],
                                  registers_[register_at(value, 1)]);
  }
  WideRow row;
  row.fill(value.real ? value.bits << 32 : Word{scalar(value, 1)} << 32 | scalar(value, 0));
  return row;
}

/// PLOP3 can take a register's sign as a predicate.
LaneMask Warp::negative_lanes(const Value& value) const {
  return lanes_where([](std::uint32_t bits) { return bits >> 31; }, read(value));
}

void Warp::write(const Value& result, const Row& row, unsigned word) {
  const unsigned index = register_at(result, word);
  if (index == kZeroRegister || index == kUniformZeroRegister) {
    return;
  }
  Row& target = registers_[index];
  if (index >= kUniformRegisters) {
    target.fill(row[lowest_bit(mask)]);
  } else if (mask == kAllLanes) {
    target = row;
  } else {
    target = blend(mask, row, target);
  }
}

void Warp::write_wide(const Value& result, const WideRow& row) {
  write(result, for_each_lane<Row>([](Word value) { return value; }, row), 0);
  write(result, for_each_lane<Row>([](Word value) { return value >> 32; }, row), 1);
}

void Warp::set(const Value& flag, LaneMask holding) {
  if (flag.index % kUniformPredicates == kTruePredicate) {
    return;
  }
  LaneMask& target = predicates_[flag.index];
  if (flag.index >= kUniformPredicates) {
    target = (holding >> lowest_bit(mask) & 1) != 0 ? kAllLanes : 0;
  } else {
    target = (holding & mask) | (target & ~mask);
  }
}

}  // namespace gpusim::sass
