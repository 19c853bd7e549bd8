// The outline of a PTX file. Bodies and initial values stay as tokens until a launch needs them, so
// the file's other kernels may use anything.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isa/ptx/tokens.hpp"

namespace gpusim::ptx {

struct Declaration {
  std::string_view space;  ///< Such as ".shared".
  std::string_view name;
  Type type;  ///< Has no bits if it is one that is not supported.
  Word bytes = 0;
  std::uint32_t alignment = 1;
  std::uint32_t range = 0;  ///< The 8 of "%r<8>".
  bool is_array = false;
  bool is_unsized = false;
  std::span<const Token> initial;
};

/// Reads up to and including the first name. More names may follow, after commas.
Declaration read_declaration(Cursor& cursor);
/// Reads a further name of the same type.
Declaration read_declarator(Cursor& cursor, Declaration like);

struct Routine {
  std::string_view name;
  bool is_kernel = false;
  std::vector<Declaration> results;
  std::vector<Declaration> parameters;
  std::optional<std::span<const Token>> body;

  // From __launch_bounds__ and its kin; 0 if not given.
  Word most_threads = 0;
  Word least_blocks = 0;
  Word most_registers = 0;
};

class Module {
 public:
  /// `file` names the text in messages. Throws InputError.
  Module(std::string text, std::string file);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  const std::string& text() const { return text_; }
  const std::string& file() const { return file_; }
  /// Such as "sm_90".
  std::string_view target() const { return target_; }
  const std::map<std::string_view, Routine>& routines() const { return routines_; }
  const std::map<std::string_view, Declaration>& variables() const { return variables_; }
  const std::map<std::uint32_t, std::string>& source_files() const { return source_files_; }

 private:
  void read_directive(Cursor& cursor);
  void read_variables(Cursor& cursor);
  void read_routine(Cursor& cursor);

  std::string text_;
  std::string file_;
  std::vector<Token> tokens_;
  std::string_view target_;
  std::map<std::string_view, Routine> routines_;
  std::map<std::string_view, Declaration> variables_;
  std::map<std::uint32_t, std::string> source_files_;
};

}  // namespace gpusim::ptx
