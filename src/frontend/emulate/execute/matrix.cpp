// The instructions for tensor cores. A register of a warp holds 8 rows of 16 bytes, each spread
// over four lanes.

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

Row row_of(const Lanes& values, unsigned shift = 0) {
  Row row;
  std::ranges::transform(values, row.begin(),
                         [shift](Word word) { return static_cast<std::uint32_t>(word >> shift); });
  return row;
}

Row transposed_if(bool transposes, const Row& matrix) {
  return transposes ? transpose_matrix(matrix) : matrix;
}

/// The four bytes that a lane holds of a matrix.
std::uint8_t* share_of(const LanePointers& rows, std::size_t matrix, unsigned lane) {
  return rows[matrix * kRows + lane / kLanesPerRow] + lane % kLanesPerRow * 4;
}

void load_matrices(const Op& op, Context& context) {
  require_whole_warp(op, context);
  const auto lanes = first_lanes(kRows * op.results.size());
  const LanePointers rows =
      locate(context, {op.addresses[0], op.space, kRowBytes}, lanes, context.records[op.access]);
  for (std::size_t matrix = 0; matrix < op.results.size(); ++matrix) {
    Row words;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      words[lane] = static_cast<std::uint32_t>(load_word(share_of(rows, matrix, lane), 4));
    }
    words = transposed_if(op.mode != 0, words);
    context.write(op.results[matrix], [&](unsigned lane) { return words[lane]; });
  }
}

void store_matrices(const Op& op, Context& context) {
  require_whole_warp(op, context);
  const auto lanes = first_lanes(kRows * op.operands.size());
  const LanePointers rows =
      locate(context, {op.addresses[0], op.space, kRowBytes, AccessKind::Write}, lanes,
             context.records[op.access]);
  for (std::size_t matrix = 0; matrix < op.operands.size(); ++matrix) {
    const Row words = transposed_if(op.mode != 0, row_of(context.read(op.operands[matrix])));
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      store_word(share_of(rows, matrix, lane), 4, words[lane]);
    }
  }
}

void move_matrix(const Op& op, Context& context) {
  require_whole_warp(op, context);
  const Row words = transpose_matrix(row_of(context.read(op.operands[0])));
  context.write(op.results[0], [&](unsigned lane) { return words[lane]; });
}

/// How many 32-bit registers each operand of PTX stands for.
unsigned words_per_operand(const MatrixProduct& product) {
  return product.sum.bits == 64 ? 2 : 1;
}

void multiply_fragments(const Op& op, Context& context) {
  require_whole_warp(op, context);
  MatrixProduct product = op.product;
  const unsigned words = words_per_operand(product);
  MatrixOperands fragments;
  std::size_t next = 0;
  const auto read = [&](std::span<Row> rows, unsigned count) {
    for (unsigned place = 0; place < count; ++place, ++next) {
      rows[place] = row_of(context.read(op.operands[next / words]), next % words == 0 ? 0 : 32);
    }
  };
  read(fragments.a, product.a_registers());
  read(fragments.b, product.b_registers());
  read(fragments.sums, product.sum_registers());
  if (product.sparse) {
    read({&fragments.metadata, 1}, 1);
    product.selector = context.read(op.operands.back())[0] % 4;
  }
  multiply_matrices(product, fragments);
  for (std::size_t place = 0; place < op.results.size(); ++place) {
    const Row& low = fragments.sums[place * words];
    const Row& high = fragments.sums[place * words + words - 1];
    context.write(op.results[place],
                  [&](unsigned lane) { return Word{high[lane]} << 32 | low[lane]; });
  }
}

bool bind_matrix_product(Op& op, Opcode& opcode) {
  MatrixProduct& product = op.product;
  const auto shape = opcode.take_one_of(
      "m8n8k4 m8n8k8 m8n8k16 m8n8k32 m8n8k64 m8n8k128 m8n8k256 "
      "m16n8k4 m16n8k8 m16n8k16 m16n8k32 m16n8k64 m16n8k128 m16n8k256");
  constexpr unsigned kDepths = 7;
  if (!shape || !opcode.take("row") || !opcode.take("col") || opcode.types().size() != 4 ||
      op.type != op.source_type) {
    return false;
  }
  product.rows = *shape < kDepths ? 8 : 16;
  product.depth = 4U << (*shape % kDepths);
  product.a = opcode.types()[1];
  product.b = opcode.types()[2];
  product.sum = op.type;
  product.sparse = opcode.take_one_of("sp sp::ordered_metadata").has_value();
  product.saturates = opcode.take("satfinite");
  product.xors = opcode.take_one_of("and xor") == 1U;
  product.rounding = static_cast<Rounding>(opcode.take_one_of("rn rz rm rp").value_or(0));
  opcode.ignore("popc");
  const unsigned words = words_per_operand(product);
  const unsigned inputs = product.a_registers() + product.b_registers() + product.sum_registers();
  return product.is_valid() && use(op, multiply_fragments, product.sum_registers() / words,
                                   inputs / words + (product.sparse ? 2 : 0));
}

}  // namespace

bool bind_matrix(Op& op, Opcode& opcode) {
  opcode.ignore("sync aligned");
  op.role = Role::Collective;
  op.partners = Partners::WholeWarp;
  if (op.is("mma")) {
    return bind_matrix_product(op, opcode);
  }
  op.mode = opcode.take("trans") ? 1 : 0;
  if (!opcode.take("m8n8")) {
    return false;
  }
  if (op.is("movmatrix")) {
    return use(op, move_matrix, 1, 1);
  }
  take_access_modifiers(op, opcode);
  op.bytes = kRowBytes;
  const std::optional<unsigned> count = opcode.take_one_of("x1 x2 x4");
  if (!count || (op.space != Space::Shared && op.space != Space::None)) {
    return false;
  }
  return op.is("ldmatrix") ? use(op, load_matrices, 1U << *count, 0, 1)
                           : use(op, store_matrices, 0, 1U << *count, 1);
}

}  // namespace gpusim::ptx
