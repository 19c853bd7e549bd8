// A warp's matrix product on the tensor cores, D = A * B + C, with fragments laid out in registers
// as the PTX manual says of "mma": A by rows and B by columns.
#pragma once

#include <span>

#include "isa/alu/float_formats.hpp"

namespace gpusim::alu {

/// D and C have `rows` rows of 8 columns. A double takes two registers, the lower half first.
struct MatrixProduct {
  unsigned rows = 16;   ///< M
  unsigned depth = 16;  ///< K, with the zeros that a sparse A leaves out.
  Type a;               ///< Of one element; single bits are {Unsigned, 1}.
  Type b;
  Type sum;  ///< Of the elements of C and D.
  bool sparse = false;
  unsigned selector = 0;                  ///< Which lanes of each four hold a sparse A's metadata.
  bool saturates = false;                 ///< For integers.
  bool xors = false;                      ///< For single bits, which are otherwise multiplied.
  Rounding rounding = Rounding::Nearest;  ///< For doubles.
  unsigned architecture = 90;             ///< Generations differ in how they round sums.
  bool by_warpgroup = false;  ///< A part of a wgmma, which has 8-bit floats where mma has none.

  unsigned stored_depth() const { return sparse ? depth / 2 : depth; }
  unsigned a_registers() const { return rows * stored_depth() * a.bits / (32 * kWarpSize); }
  unsigned b_registers() const { return depth * 8 * b.bits / (32 * kWarpSize); }
  unsigned sum_registers() const { return rows * 8 * sum.bits / (32 * kWarpSize); }
  /// Whether tensor cores have such a product. Only then may it be computed.
  bool is_valid() const;
};

/// Only as many registers as the product has are read.
struct MatrixOperands {
  std::array<Row, 16> a;
  std::array<Row, 8> b;
  std::array<Row, 8> sums;  ///< C, which D replaces.
  Row metadata;
};

void multiply_matrices(const MatrixProduct& product, MatrixOperands& operands);

/// Transposes 8 rows of 8 elements of 16 bits.
Row transpose_matrix(const Row& matrix);

}  // namespace gpusim::alu
