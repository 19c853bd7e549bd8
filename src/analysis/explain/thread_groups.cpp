#include "explain/thread_groups.hpp"

#include <fmt/core.h>

#include "explain/cuda_expression.hpp"

namespace gpusim::explain {
namespace {

Expression formula_of(std::string_view text, Scope& scope) {
  Tokens tokens(text);
  return take_constant(tokens, scope);
}

}  // namespace

void declare_thread_group(Scope& scope, std::string_view name, const Span& initialiser) {
  const std::string_view text = initialiser.text();
  Tokens tokens(text);
  const std::string_view function = tokens.at_name() ? take_qualified_name(tokens).text() : "";
  const bool is_tile = function == "tiled_partition" && tokens.take_if("<") && tokens.at(">", 1);
  if (!is_tile && function != "this_thread_block") {
    return;
  }
  const Expression rank =
      formula_of("threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)", scope);
  const Expression size =
      formula_of(is_tile ? tokens.take().text() : "blockDim.x * blockDim.y * blockDim.z", scope);
  const auto declare = [&](std::string_view method, const Expression& formula) {
    scope.declare_method(fmt::format("{}.{}", name, method), scope.add_value(formula));
  };
  const auto rank_by_size = [&](std::string_view symbol) {
    return Expression{.kind = Expression::Kind::Operator,
                      .type = expr::kUnsigned,
                      .symbol = symbol,
                      .operands = {rank, size},
                      .mark = initialiser};
  };
  declare("thread_rank", rank_by_size("%"));
  declare("size", size);
  declare("num_threads", size);
  // A tile of another tile counts within that one.
  if (is_tile && scope.find(fmt::format("{}.meta_group_rank", tokens.peek(2).text())) == nullptr) {
    declare("meta_group_rank", rank_by_size("/"));
  } else if (is_tile) {
    declare("meta_group_rank", scope.add_unknown({initialiser, "is a tile within a tile"}));
  }
}

}  // namespace gpusim::explain
