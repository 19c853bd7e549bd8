// Reads the warps of a text trace as gpusim writes them, ahead of the trace's reader.
#pragma once

#include <memory>
#include <vector>

#include "trace/read_ahead.hpp"
#include "trace/text/script.hpp"

namespace gpusim {

/// What follows the word "run". `definitions` are the instructions that it may name.
Statement read_run_line(Words& words, const Names& names, std::span<const Instruction> definitions);

/// Takes a warp that is a line "block B warp W" and then only `run` lines, up to the next "block".
class RunParser final : public ReadAhead::Parser {
 public:
  /// A copy of all that the meaning of those lines depends on.
  struct Context {
    KernelInfo info;
    std::vector<Instruction> definitions;
    std::vector<TensorMap> maps;
    Names names;
    NamedValues named;
  };

  explicit RunParser(std::shared_ptr<const Context> context) : context_(std::move(context)) {}

  std::optional<WarpId> read_warp(std::string_view line, LineReader& lines,
                                  ExecutionLog& log) override;

 private:
  std::optional<WarpId> read_selection(std::string_view line) const;

  std::shared_ptr<const Context> context_;
  std::vector<Statement> script_;
};

}  // namespace gpusim
