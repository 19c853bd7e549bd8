// The outline of a PTX file. Bodies and initial values stay as tokens until a launch needs them, so
// the file's other kernels may use anything.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpusim/kernel_info.hpp"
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

/// Reads a statement that declares one or more names of one type.
void read_variables(Cursor& cursor, const std::function<void(const Declaration&)>& declare);

struct Routine {
  std::string_view name;
  bool is_kernel = false;
  std::vector<Declaration> results;
  std::vector<Declaration> parameters;
  std::optional<std::span<const Token>> body;

  // From __launch_bounds__ and __maxnreg__; 0 if not given.
  Word most_threads = 0;
  Word least_blocks = 0;
  Word most_registers = 0;
  std::optional<Dim3> required_cluster;  ///< From .reqnctapercluster.
  std::optional<Dim3> required_threads;  ///< From .reqntid: the only block that may launch it.
};

class Module {
 public:
  /// `name` stands for the text in messages. Throws InputError.
  Module(std::string ptx, std::string name);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  /// 90 for "sm_90a"; 0 if there is no target.
  unsigned architecture() const;

  const std::string text;
  const std::string file;
  std::string_view target;  ///< Such as "sm_90".
  std::map<std::string_view, Routine> routines;
  std::map<std::string_view, Declaration> variables;
  std::map<std::uint32_t, std::string> source_files;

 private:
  void read_directive(Cursor& cursor);
  void read_routine(Cursor& cursor);

  std::vector<Token> tokens_;
};

}  // namespace gpusim::ptx
