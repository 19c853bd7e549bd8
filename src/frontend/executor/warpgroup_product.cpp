// A warp's share of a wgmma is a row of mma products of 16 by 8, whose fragments are core matrices.

#include "executor/warpgroup_product.hpp"

#include <cstring>

#include "isa/alu/matrix.hpp"

namespace gpusim::sass {
namespace {

constexpr unsigned kWarpRows = 16;
/// Of a row of A, as it is stored.
constexpr unsigned kDepthBits = 256;

/// A matrix in shared memory, whose lines are rows of A or columns of B.
class SharedMatrix {
 public:
  SharedMatrix(std::uint64_t descriptor, bool is_transposed, const SharedRows& shared)
      : layout_(MatrixDescriptor::decode(descriptor)),
        pattern_start_(static_cast<std::uint32_t>(descriptor >> kBaseShift & 7) * kPatternRowBytes),
        is_transposed_(is_transposed),
        shared_(shared) {}

  /// The fragment of the eight lines from `line` on, and of their `piece`th 16 bytes.
  Row tile(unsigned line, unsigned piece) const {
    Row tile;
    for (unsigned row = 0; row < kCoreMatrixRows; ++row) {
      // Only elements of 16 bits can be transposed.
      const std::uint32_t offset =
          is_transposed_ ? layout_.mn_major_offset(2 * line, piece * kCoreMatrixRows + row)
                         : layout_.k_major_offset(line + row, piece * kCoreMatrixRowBytes);
      const std::uint32_t place =
          swizzled(offset - pattern_start_, layout_.swizzle_bytes) + pattern_start_;
      std::memcpy(&tile[row * kCoreMatrixRowBytes / 4], shared_(place % MatrixDescriptor::kReach),
                  kCoreMatrixRowBytes);
    }
    return is_transposed_ ? alu::transpose_matrix(tile) : tile;
  }

 private:
  /// The base offset says in which of eight rows the swizzle's pattern starts.
  static constexpr unsigned kBaseShift = 49;
  static constexpr unsigned kPatternRowBytes = 128;

  MatrixDescriptor layout_;
  std::uint32_t pattern_start_;
  bool is_transposed_;
  const SharedRows& shared_;
};

/// For floats, the types are those of the sum, of A and of B. Halves are not named, nor is B if it
/// is as A. For integers they are those of A and B.
alu::MatrixProduct warpgroup_product_of(const Op& op) {
  alu::MatrixProduct product{
      .sparse = op.has("SP"), .saturates = op.has("SAT"), .by_warpgroup = true};
  if (op.mnemonic == Name("IGMMA") || op.mnemonic == Name("BGMMA")) {
    product.a = op.type_or({Type::Kind::Unsigned, 1});
    product.b = op.type_or(product.a, 1);
    product.sum = {Type::Kind::Signed, 32};
  } else {
    product.sum = op.type_or({});
    product.a = op.type_or({Type::Kind::Float, 16}, 1);
    product.b = op.type_or(product.a, 2);
  }
  product.depth = kDepthBits / product.a.bits * (product.sparse ? 2 : 1);
  return product;
}

Row with_sign(const Row& tile, Type type, bool negated) {
  const auto signs =
      negated ? static_cast<std::uint32_t>(low_bits(32) / type.mask() << (type.bits - 1)) : 0;
  return Warp::for_each_lane<Row>([signs](std::uint32_t bits) { return bits ^ signs; }, tile);
}

}  // namespace

void multiply_in_warpgroup(const Op& op, Warp& warp, const WarpgroupMma& descriptors,
                           unsigned warp_number, const SharedRows& shared) {
  if (op.results[0].index == kZeroRegister) {
    return;  // It only commits a group.
  }
  // C, the metadata and its selector follow the descriptors.
  const std::span<const Value> rest = std::span(op.sources).subspan(descriptors.a ? 1 : 2);
  alu::MatrixProduct product = warpgroup_product_of(op);
  product.selector = static_cast<unsigned>(rest[2].bits % 4);
  if (!product.is_valid()) {
    throw Fault(lowest_bit(warp.mask), "executes a matrix product of a shape that no GPU has");
  }
  alu::MatrixOperands operands;
  operands.metadata = warp.read(rest[1]);
  const SharedMatrix a(descriptors.a.value_or(0), op.has("tnspA"), shared);
  for (unsigned word = 0; word < product.a_registers(); ++word) {
    const unsigned line = warp_number % kWarpgroupWarps * kWarpRows + word % 2 * kCoreMatrixRows;
    operands.a[word] =
        with_sign(descriptors.a ? a.tile(line, word / 2) : warp.read(op.sources[0], word),
                  product.a, op.has("negA") != op.sources[0].negated);
  }
  const SharedMatrix b(descriptors.b, op.has("tnspB"), shared);
  const bool accumulates = warp.test(op.conditions[0]) != 0;
  for (unsigned column = 0; column < op.columns; column += kCoreMatrixRows) {
    const unsigned first = column / kCoreMatrixRows * product.sum_registers();
    for (unsigned word = 0; word < product.b_registers(); ++word) {
      operands.b[word] = with_sign(b.tile(column, word), product.b, op.has("negB"));
    }
    for (unsigned word = 0; word < product.sum_registers(); ++word) {
      operands.sums[word] = accumulates ? warp.read(rest[0], first + word) : Row{};
    }
    alu::multiply_matrices(product, operands);
    for (unsigned word = 0; word < product.sum_registers(); ++word) {
      warp.write(op.results[0], operands.sums[word], first + word);
    }
  }
}

}  // namespace gpusim::sass
