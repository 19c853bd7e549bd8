// ldmatrix and mma. A register of a warp holds 8 rows of 16 bytes, each spread over four lanes.

#include "emulate/execute/semantics.hpp"
#include "isa/lanes.hpp"

namespace gpusim::ptx {
namespace {

constexpr unsigned kRows = 8;
constexpr unsigned kLanesPerRow = 4;
constexpr unsigned kRowBytes = 16;

void require_whole_warp(const Op& op, const Context& context) {
  if (context.mask != kAllLanes) {
    throw Fault(std::countr_zero(context.mask),
                "executes " + std::string(op.name()) + " without the rest of its warp");
  }
}

void load_matrices(const Op& op, Context& context) {
  require_whole_warp(op, context);
  const auto lanes = first_lanes(kRows * op.results.size());
  const LanePointers rows = locate(context, {op.addresses[0], op.space, kRowBytes, "reads"}, lanes,
                                   context.records[op.access]);
  const bool transposes = op.mode != 0;
  for (std::size_t matrix = 0; matrix < op.results.size(); ++matrix) {
    const auto element = [&](unsigned row, unsigned column) {
      return load_word(rows[matrix * kRows + row] + 2 * column, 2);
    };
    context.write(op.results[matrix], [&](unsigned lane) {
      const unsigned row = lane / kLanesPerRow;
      const unsigned column = lane % kLanesPerRow * 2;
      return transposes ? element(column, row) | element(column + 1, row) << 16
                        : element(row, column) | element(row, column + 1) << 16;
    });
  }
}

/// Up to 16 rows of up to 16 elements.
using Matrix = std::array<std::array<float, 16>, 16>;

/// Adds one register's 8 rows to a matrix.
void gather(const Lanes& values, Type type, Matrix& matrix, unsigned first_row, unsigned tile) {
  const unsigned per_lane = 32U / type.bits;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    for (unsigned part = 0; part < per_lane; ++part) {
      const unsigned column = (tile * kLanesPerRow + lane % kLanesPerRow) * per_lane + part;
      matrix[first_row + lane / kLanesPerRow][column] =
          static_cast<float>(to_double(type, values[lane] >> (part * type.bits)));
    }
  }
}

/// d (16 x 8) = a (16 x depth) * b (depth x 8) + c. Op::mode counts the registers of b.
void multiply(const Op& op, Context& context) {
  require_whole_warp(op, context);
  const unsigned tiles = op.mode;
  Matrix a{};
  Matrix b_columns{};
  for (unsigned tile = 0; tile < tiles; ++tile) {
    gather(context.read(op.operands[2 * tile]), op.source_type, a, 0, tile);
    gather(context.read(op.operands[2 * tile + 1]), op.source_type, a, kRows, tile);
    gather(context.read(op.operands[2 * tiles + tile]), op.source_type, b_columns, 0, tile);
  }
  const unsigned per_register = 32U / op.type.bits;
  std::array<Lanes, 4> sums{};
  for (unsigned element = 0; element < 4; ++element) {
    const Lanes& c = context.read(op.operands[3 * tiles + element / per_register]);
    const unsigned shift = element % per_register * op.type.bits;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const auto& row = a[element / 2 * kRows + lane / kLanesPerRow];
      const auto& column = b_columns[lane % kLanesPerRow * 2 + element % 2];
      double sum = to_double(op.type, c[lane] >> shift);
      for (unsigned k = 0; k < row.size(); ++k) {
        sum += row[k] * column[k];
      }
      sums[element / per_register][lane] |= to_float(op.type, sum) << shift;
    }
  }
  for (std::size_t place = 0; place < op.results.size(); ++place) {
    context.commit(op.results[place], sums[place]);
  }
}

bool bind_matrix_product(Op& op, Opcode& opcode) {
  const std::optional<unsigned> shape = opcode.take_one_of("m16n8k4 m16n8k8 m16n8k16");
  const bool tf32 = opcode.take("tf32");
  if (!shape || !opcode.take("row") || !opcode.take("col") || op.type != op.source_type ||
      opcode.types().size() != (tf32 ? 2U : 4U) || !op.type.is_float() || op.type.bits > 32) {
    return false;
  }
  op.source_type = opcode.types()[1];
  op.mode = (4U << *shape) * op.source_type.bytes() / kRowBytes;
  const unsigned sums = op.type.bits / 8U;
  return op.source_type.is_float() && op.source_type.bits <= 32 && (op.mode == 1 || op.mode == 2) &&
         use(op, multiply, sums, 3 * op.mode + sums);
}

}  // namespace

bool bind_matrix(Op& op, Opcode& opcode) {
  opcode.ignore("sync aligned");
  if (op.is("mma")) {
    op.role = Role::Collective;
    return bind_matrix_product(op, opcode);
  }
  take_access_modifiers(op, opcode);
  op.bytes = kRowBytes;
  op.mode = opcode.take("trans") ? 1 : 0;
  const std::optional<unsigned> count = opcode.take_one_of("x1 x2 x4");
  return count && opcode.take("m8n8") && op.space == Space::Shared &&
         use(op, load_matrices, 1U << *count, 0, 1);
}

}  // namespace gpusim::ptx
