// Reads from a program's source which variable an allocation fills.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "toolchain/source_tokens.hpp"

namespace gpusim::toolchain {

/// How a function hands an allocation to its caller, who may have a better name for it.
struct Handover {
  enum class By : std::uint8_t { Argument, Result, Object };

  std::string function;
  By by = By::Argument;
  std::size_t argument = 0;
  std::string part;  ///< What to add to the caller's name, as in ".edges".
};

struct Destination {
  std::string name;  ///< "d_a", "graph.edges" or "rows[i]". Empty if the call stores it nowhere.
  std::optional<Handover> handover;
};

class SourceCode {
 public:
  explicit SourceCode(std::string text) : text_(std::move(text)), tokens_(tokens_of(text_)) {}
  SourceCode(const SourceCode&) = delete;
  SourceCode& operator=(const SourceCode&) = delete;

  /// One for each allocation on the line, in order.
  std::vector<Destination> allocations_at(std::uint32_t line) const;
  /// One for each call of that function on the line, in order.
  std::vector<Destination> calls_at(std::uint32_t line, const Handover& callee) const;

 private:
  using Tokens = std::span<const SourceToken>;

  /// A name before a parenthesis, and the whole statement. The numbers are places in `tokens_`.
  struct Call {
    std::size_t statement = 0;
    std::size_t name = 0;
    std::size_t open = 0;
  };

  std::vector<Call> calls_on(std::uint32_t line, const auto& is_wanted) const;
  std::optional<std::size_t> parenthesis_after(std::size_t name) const;
  std::vector<Tokens> arguments_at(std::size_t open) const;
  std::optional<Call> function_around(std::size_t place) const;

  Tokens assigned_by(const Call& call) const;
  std::vector<Destination> declared_on(std::uint32_t line, const auto& is_type) const;
  Destination destination(Tokens expression, std::size_t place, const std::string& part = "") const;
  Destination result_of(const Call& call, const std::string& part = "") const;
  std::optional<Handover> handover_of(Tokens expression, std::size_t place) const;

  std::string text_;
  std::vector<SourceToken> tokens_;
};

}  // namespace gpusim::toolchain
