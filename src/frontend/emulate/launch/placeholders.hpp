// A source may name parts of the toolkit that are not installed, and with clang none is. Whatever
// the compiler finds missing of the toolkit's host libraries is made up, and the file is compiled
// again. A program that reaches a placeholder when it runs is stopped, with that name.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace gpusim::ptx {

class Placeholders {
 public:
  /// With the toolkit's own headers, an unknown name is a mistake unless a header was missing too.
  explicit Placeholders(bool has_stand_ins) : has_stand_ins_(has_stand_ins) {}

  /// Takes what the errors say is missing. False if that is nothing new of the toolkit's.
  bool learn_from(std::string_view errors);
  bool empty() const { return headers_.empty() && is_type_.empty(); }

  /// Headers that are to be empty, such as "cutensor.h".
  const std::set<std::string>& headers() const { return headers_; }
  /// C++ that declares the names.
  std::string declarations() const;

 private:
  bool has_stand_ins_;
  std::set<std::string> headers_;
  std::map<std::string, bool> is_type_;  ///< By name.
};

}  // namespace gpusim::ptx
