#include "isa/alu/matrix.hpp"

#include <functional>

#include "isa/alu/floating.hpp"
#include "isa/alu/fragments.hpp"
#include "isa/alu/lane_loops.hpp"

namespace gpusim::alu {
namespace {

/// Doubles are multiplied and added one after another.
void multiply_doubles(const MatrixProduct& product, MatrixOperands& operands) {
  const auto element = [](std::span<const Row> tiles, unsigned index) {
    const unsigned low = index / kWarpSize * 2;
    return Word{tiles[low + 1][index % kWarpSize]} << 32 | tiles[low][index % kWarpSize];
  };
  for (unsigned row = 0; row < product.rows; ++row) {
    for (unsigned column = 0; column < kColumns; ++column) {
      const unsigned tile = row / kTileLines * 2 + column % 2;
      const unsigned lane = row % kTileLines * kLanesPerLine + column / 2;
      Word sum = element(operands.sums, tile * kWarpSize + lane);
      for (unsigned k = 0; k < product.depth; ++k) {
        sum = fma<Double>({product.rounding},
                          element(operands.a, Layout(64, product.rows).index(row, k)),
                          element(operands.b, Layout(64, kColumns).index(column, k)), sum);
      }
      operands.sums[2 * tile][lane] = static_cast<std::uint32_t>(sum);
      operands.sums[2 * tile + 1][lane] = static_cast<std::uint32_t>(sum >> 32);
    }
  }
}

void multiply_bits(const MatrixProduct& product, MatrixOperands& operands) {
  const auto word = [](std::span<const Row> tiles, unsigned lines, unsigned line, unsigned k) {
    const unsigned index = Layout(32, lines).index(line, k);
    return tiles[index / kWarpSize][index % kWarpSize];
  };
  Sums<std::uint32_t> sums = read_sums<32>(product, operands);
  for (unsigned index = 0; index < product.rows * kColumns; ++index) {
    for (unsigned k = 0; k < product.depth / 32; ++k) {
      const std::uint32_t a = word(operands.a, product.rows, index / kColumns, k);
      const std::uint32_t b = word(operands.b, kColumns, index % kColumns, k);
      sums[index] += count_bits(product.xors ? a ^ b : a & b);
    }
  }
  write_sums<32>(sums, operands);
}

/// The elements of A or B, in the order of Layout.
using Integers = std::array<std::int32_t, 1024>;

template <unsigned kBits>
void unpack_integers(Type type, std::span<const Row> tiles, Integers& integers) {
  const auto extend = [sign = static_cast<std::int32_t>(type.sign())](std::uint32_t bits) {
    return (static_cast<std::int32_t>(bits) ^ sign) - sign;
  };
  auto next = integers.begin();
  for (const Row& tile : tiles) {
    next = std::ranges::copy(map_lanes(extend, elements_of<kBits>(tile)), next).out;
  }
}

template <unsigned kBits>
void multiply_integers(const MatrixProduct& product, MatrixOperands& operands) {
  Integers a;
  Integers b;
  unpack_integers<kBits>(product.a, std::span(operands.a).first(product.a_registers()), a);
  unpack_integers<kBits>(product.b, std::span(operands.b).first(product.b_registers()), b);
  const auto b_rows = rows_of_b(product, b);
  Sums<std::int32_t> dots{};
  Sums<std::int32_t> terms{};
  for (unsigned k = 0; k < product.stored_depth(); ++k) {
    combine_step(product, operands, k, a, b_rows, std::multiplies(), terms);
    dots = map_lanes(std::plus(), dots, terms);
  }
  const auto add = [saturates = product.saturates](std::uint32_t sum, std::int32_t dot) {
    const std::int64_t exact = std::int64_t{static_cast<std::int32_t>(sum)} + dot;
    return static_cast<std::uint32_t>(
        saturates ? std::clamp<std::int64_t>(exact, INT32_MIN, INT32_MAX) : exact);
  };
  write_sums<32>(map_lanes(add, read_sums<32>(product, operands), dots), operands);
}

/// How a tensor core adds floats. It takes a block of exact products and the sum so far, aligns
/// them to the greatest exponent, drops the bits that then lie too low, adds, and truncates.
/// The figures before Hopper are those of "MMA-Sim" (arXiv:2511.10909).
struct Adder {
  explicit Adder(const MatrixProduct& product)
      : through_halves(product.architecture >= 90 && product.a.bits == 8 && !product.by_warpgroup),
        block(std::min((product.architecture >= 90 ? 256U : 128U) / product.a.bits,
                       product.stored_depth()) /
              (through_halves ? 2 : 1)),
        fraction_bits(product.a.bits == 8 && !through_halves ? 13
                      : product.architecture >= 90           ? 25
                                                             : 24) {}

  /// The column of A's stored elements that a step of a block takes.
  unsigned column(unsigned first, unsigned step) const {
    return through_halves ? step / 2 * 4 + first / block * 2 + step % 2 : first + step;
  }

  /// Hopper has no "mma" of 8-bit floats. The assembler converts the lower two of each register to
  /// halves, then the upper two, multiplies those, and adds C last.
  bool through_halves;
  unsigned block;
  int fraction_bits;
};

constexpr unsigned kLongestBlock = 32;

/// Floats as the multipliers take them. Subnormals are not normalised, and a zero's exponent is so
/// low that it is never the greatest. An infinity or a NaN is in the significand.
template <std::size_t kCount>
struct Factors {
  std::array<float, kCount> significands;
  std::array<std::int32_t, kCount> exponents;
};

template <typename Format, std::size_t kCount>
Factors<kCount> factors_of(const std::array<std::uint32_t, kCount>& floats) {
  constexpr std::int32_t kExponentOfZero = -400;
  const auto field = [](std::uint32_t bits) {
    return greater((bits & Format::kMagnitude) >> Format::kFractionBits, 1U);
  };
  const auto significand = [=](std::uint32_t bits) {
    const std::uint32_t digits =
        (bits & Format::kMagnitude) - ((field(bits) - 1) << Format::kFractionBits);
    const float value = real_value<Format>(bits);
    const float finite =
        static_cast<float>(static_cast<std::int32_t>(digits)) / Format::kLeastNormal;
    return choose((bits & Format::kMagnitude) > Format::kLargest, value,
                  std::copysign(finite, value));
  };
  const auto exponent = [=](std::uint32_t bits) {
    return choose((bits & Format::kMagnitude) == 0, kExponentOfZero,
                  static_cast<std::int32_t>(field(bits)) - Format::kBias);
  };
  return {map_lanes(significand, floats), map_lanes(exponent, floats)};
}

/// The elements of A or B, in the order of Layout.
using Floats = Factors<512>;

template <typename Format, typename Widened = Format>
void unpack_floats_as(std::span<const Row> tiles, Floats& floats) {
  constexpr unsigned kWidth = std::bit_ceil(Format::kBits);
  const auto widen = [](std::uint32_t element) {
    const std::uint32_t bits = element >> (kWidth - Format::kBits);
    return std::is_same_v<Format, Widened>
               ? bits
               : round_to<Widened>(real_value<Format>(bits), Rounding::Zero);
  };
  for (std::size_t tile = 0; tile < tiles.size(); ++tile) {
    const auto [significands, exponents] =
        factors_of<Widened>(map_lanes(widen, elements_of<kWidth>(tiles[tile])));
    std::ranges::copy(significands, &floats.significands[tile * exponents.size()]);
    std::ranges::copy(exponents, &floats.exponents[tile * exponents.size()]);
  }
}

[[gnu::noinline]] void unpack_floats(Type type, const Adder& adder, std::span<const Row> tiles,
                                     Floats& floats) {
  run_optimized([&] {
    switch (type.kind) {
      case Type::Kind::TensorFloat:
        return unpack_floats_as<TensorFloat>(tiles, floats);
      case Type::Kind::BrainFloat:
        return unpack_floats_as<BrainFloat>(tiles, floats);
      case Type::Kind::E4M3:
        return adder.through_halves ? unpack_floats_as<E4M3, Half>(tiles, floats)
                                    : unpack_floats_as<E4M3>(tiles, floats);
      case Type::Kind::E5M2:
        return unpack_floats_as<E5M2>(tiles, floats);
      default:
        return unpack_floats_as<Half>(tiles, floats);
    }
  });
}

/// The term in units of the last bit that is kept, truncated. 0 for an infinity or a NaN.
inline std::int32_t aligned(float significand, std::int32_t shift) {
  const auto field = static_cast<std::uint32_t>(greater(shift, -8) + Single::kBias);
  const float finite = choose(std::abs(significand) < 4, significand, 0);
  return static_cast<std::int32_t>(finite * std::bit_cast<float>(field << Single::kFractionBits));
}

/// Singles are truncated, though they overflow to infinity, and halves are rounded. A zero is +0.
template <typename Sum>
std::uint32_t rounded_sum(const Adder& adder, double value) {
  const auto kept = static_cast<std::uint32_t>(
      ~low_bits(greater(static_cast<int>(Sum::kFractionBits) - adder.fraction_bits, 0)));
  const double overflowed = value * choose(std::abs(value) >= 0x1p128, HUGE_VAL, 1);
  const std::uint32_t bits =
      round_to<Sum>(overflowed, std::is_same_v<Sum, Half> ? Rounding::Nearest : Rounding::Zero);
  return choose(Sum::is_nan(bits), bits,
                bits & kept & mask_if<std::uint32_t>((bits & kept) != Sum::kSign));
}

/// Each of the products has a term for every element of D.
template <typename Sum>
Sums<std::uint32_t> add_block(const Adder& adder, std::span<const Factors<kSums>> products,
                              const Sums<std::uint32_t>& sums) {
  const Factors<kSums> start = factors_of<Sum>(sums);
  // The sum of the significands means something only if it is not finite.
  auto [specials, greatest] = start;
  for (const Factors<kSums>& product : products) {
    for (unsigned index = 0; index < kSums; ++index) {
      greatest[index] = greater(greatest[index], product.exponents[index]);
      specials[index] += product.significands[index];
    }
  }
  const auto units =
      map_lanes([&](std::int32_t each) { return each - adder.fraction_bits; }, greatest);
  Sums<std::int32_t> totals{};  // The products of the longest block just fit.
  for (const Factors<kSums>& product : products) {
    for (unsigned index = 0; index < kSums; ++index) {
      totals[index] +=
          aligned(product.significands[index], product.exponents[index] - units[index]);
    }
  }
  const auto conclude = [adder](std::int32_t total, std::int32_t unit, float special,
                                float significand, std::int32_t exponent) {
    const double finite =
        (static_cast<double>(total) + aligned(significand, exponent - unit)) * power_of_two(unit);
    return rounded_sum<Sum>(adder, finite + choose(std::abs(special) < HUGE_VALF, 0.0F, special));
  };
  return map_lanes(conclude, totals, units, specials, start.significands, start.exponents);
}

template <typename Sum>
void multiply_floats(const MatrixProduct& product, MatrixOperands& operands) {
  const Adder adder(product);
  Floats a;
  Floats b;
  unpack_floats(product.a, adder, std::span(operands.a).first(product.a_registers()), a);
  unpack_floats(product.b, adder, std::span(operands.b).first(product.b_registers()), b);
  const auto b_significands = rows_of_b(product, b.significands);
  const auto b_exponents = rows_of_b(product, b.exponents);
  const Sums<std::uint32_t> c = read_sums<Sum::kBits>(product, operands);
  Sums<std::uint32_t> sums = adder.through_halves ? Sums<std::uint32_t>{} : c;
  std::array<Factors<kSums>, kLongestBlock> products;
  for (unsigned first = 0; first < product.stored_depth(); first += adder.block) {
    for (unsigned step = 0; step < adder.block; ++step) {
      const unsigned k = adder.column(first, step);
      combine_step(product, operands, k, a.significands, b_significands, std::multiplies(),
                   products[step].significands);
      combine_step(product, operands, k, a.exponents, b_exponents, std::plus(),
                   products[step].exponents);
    }
    sums = add_block<Sum>(adder, std::span(products).first(adder.block), sums);
  }
  if (adder.through_halves) {
    sums = map_lanes([](auto sum, auto addend) { return add<Sum>({}, sum, addend); }, sums, c);
  }
  write_sums<Sum::kBits>(sums, operands);
}

}  // namespace

bool MatrixProduct::is_valid() const {
  const unsigned line_bits = stored_depth() * a.bits;
  if (a.bits != b.bits || (rows != 8 && rows != 16) || !std::has_single_bit(line_bits)) {
    return false;
  }
  if (a.bits == 64) {
    return a.is_float() && sum == a && !sparse && depth >= 4 && depth <= 16;
  }
  const bool has_sum = a.is_float()
                           ? sum.kind == Type::Kind::Float && sum.bits <= 32 && rows == 16
                           : sum == Type{Type::Kind::Signed, 32} && a.bits <= 8 && a.bits != 2;
  return has_sum && (line_bits == 128 || line_bits == 256) &&
         !(sparse && (rows == 8 || a.bits == 1));
}

void multiply_matrices(const MatrixProduct& product, MatrixOperands& operands) {
  if (product.a.bits == 64) {
    run_fused([&] { multiply_doubles(product, operands); });
  } else if (product.a.bits == 1) {
    multiply_bits(product, operands);
  } else if (product.a.bits == 4) {
    run_optimized([&] { multiply_integers<4>(product, operands); });
  } else if (!product.a.is_float()) {
    run_optimized([&] { multiply_integers<8>(product, operands); });
  } else if (product.sum.bits == 16) {
    run_optimized([&] { multiply_floats<Half>(product, operands); });
  } else {
    run_optimized([&] { multiply_floats<Single>(product, operands); });
  }
}

Row transpose_matrix(const Row& matrix) {
  const auto elements = elements_of<16>(matrix);
  Row transposed;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const unsigned first = lane % kLanesPerLine * 2 * kTileLines + lane / kLanesPerLine;
    transposed[lane] = elements[first + kTileLines] << 16 | elements[first];
  }
  return transposed;
}

}  // namespace gpusim::alu
