// A warp's registers, as an instruction's handler sees them.
#pragma once

#include <array>
#include <functional>
#include <numeric>
#include <span>

#include "executor/async_copies.hpp"
#include "executor/poll_watch.hpp"
#include "executor/surroundings.hpp"

namespace gpusim::sass {

/// The contents of each constant bank. What lies past a bank's end reads as zero.
using ConstantBanks = std::array<std::span<const std::uint8_t>, 32>;
/// A pair of registers, the lower half first.
using WideRow = alu::Lanes;

inline constexpr Row kLaneNumbers = [] {
  Row numbers{};
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}();

/// A uniform register is a row whose lanes are all equal, so one handler serves both datapaths.
class Warp {
 public:
  Warp(Surroundings& outside, const ConstantBanks& banks) : surroundings(outside), banks_(banks) {}

  /// Zeroes so many general and uniform registers, and all of the other kinds.
  void reset(unsigned general_registers = kZeroRegister,
             unsigned uniform_registers = kUniformZeroRegister - kUniformRegisters);

  /// Runs an instruction that has a handler, in those of `lanes` whose guard holds, and returns
  /// them. `lanes` are all that execute it together.
  LaneMask execute(const Op& op, LaneMask lanes) {
    const LaneMask guarded = lanes & test(op.guard);
    if (guarded != 0) {
      mask = op.uniform ? kAllLanes : guarded;
      op.run(op, *this);
    }
    return guarded;
  }

  /// The bits of a register, an immediate or a constant, before any sign, bars or suffix apply.
  /// `word` chooses a later register or word of a wide operand.
  Row read(const Value& value, unsigned word = 0) const {
    return value.kind == Value::Kind::Register ? registers_[register_at(value, word)]
                                               : broadcast(scalar(value, word));
  }
  /// Of the first lane.
  std::uint32_t first_of(const Value& value, unsigned word = 0) const {
    return value.kind == Value::Kind::Register ? registers_[register_at(value, word)][0]
                                               : scalar(value, word);
  }
  WideRow read_wide(const Value& value) const;
  /// The lanes in which a predicate holds, with its "!" applied, whether or not they execute.
  LaneMask test(const Value& predicate) const {
    const LaneMask holding = predicate.kind == Value::Kind::Predicate ? predicates_[predicate.index]
                                                                      : negative_lanes(predicate);
    return predicate.inverted ? ~holding : holding;
  }

  // These change only the lanes in `mask`.
  void write(const Value& result, const Row& row, unsigned word = 0);
  void write_wide(const Value& result, const WideRow& row);
  void set(const Value& flag, LaneMask holding);

  /// Writes `function` of each lane's inputs. It is called for every lane, which lets the compiler
  /// use vector instructions, so it must be safe on any values.
  template <typename Function, typename... Rows>
  [[gnu::always_inline]] void compute(const Value& result, Function function,
                                      const Rows&... inputs) {
    write(result, for_each_lane<Row>(function, inputs...));
  }
  template <typename Function, typename... Rows>
  [[gnu::always_inline]] void compute_wide(const Value& result, Function function,
                                           const Rows&... inputs) {
    write_wide(result, for_each_lane<WideRow>(function, inputs...));
  }

  template <typename Result, typename Function, typename... Rows>
  [[gnu::always_inline]] static Result for_each_lane(Function function, const Rows&... inputs) {
    Result result;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      result[lane] = static_cast<typename Result::value_type>(function(inputs[lane]...));
    }
    return result;
  }

  Surroundings& surroundings;
  LaneMask mask = 0;  ///< The lanes that execute the present instruction.
  /// For each convergence barrier, the lanes with which each lane entered it.
  std::array<Row, kConvergenceBarriers> regions{};
  std::uint32_t barrier_result = 0;     ///< Of the last BAR.RED, which B2R reads.
  std::array<Row, 2> return_address{};  ///< "Rpc.LO" and "Rpc.HI".
  PollWatch polling;
  AsyncCopies copies;

  static Row broadcast(std::uint32_t value) {
    Row row;
    row.fill(value);
    return row;
  }

 private:
  /// Every part of a wide RZ is RZ.
  static unsigned register_at(const Value& value, unsigned word) {
    const unsigned zero = value.index < kUniformRegisters ? kZeroRegister : kUniformZeroRegister;
    return std::min(value.index + word, zero);
  }
  std::uint32_t scalar(const Value& value, unsigned word) const;
  LaneMask negative_lanes(const Value& value) const;

  const ConstantBanks& banks_;
  std::array<LaneMask, 2 * kUniformPredicates> predicates_{};
  alignas(64) std::array<Row, kUniformZeroRegister + 1> registers_{};
};

/// All ones in the lanes of the mask, and zero in the others.
Row spread(LaneMask lanes);
/// `chosen` in the lanes of the mask, and `other` in the rest.
Row blend(LaneMask lanes, const Row& chosen, const Row& other);
/// The lanes that are not zero.
LaneMask nonzero_lanes(const Row& row);

/// The lanes in which `function` of the inputs is true.
template <typename Function, typename... Rows>
[[gnu::always_inline]] inline LaneMask lanes_where(Function function, const Rows&... inputs) {
  return nonzero_lanes(Warp::for_each_lane<Row>(function, inputs...));
}

}  // namespace gpusim::sass
