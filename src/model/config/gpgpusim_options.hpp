#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpusim {

/// Whether the first thing in a text, after any comments, is an option such as -gpgpu_n_mem.
bool is_gpgpusim_config(std::string_view text);

/// The "-name value" pairs of a gpgpusim.config, of which the last of each name counts.
/// It remembers which were taken, so that the rest can be listed.
class GpgpusimOptions {
 public:
  struct Option {
    std::string name;
    std::string value;
    std::uint64_t line = 0;
    bool taken = false;
  };

  /// Throws InputError, as do the others.
  GpgpusimOptions(std::string_view text, std::string file);

  /// Null if the file lacks it. `name` is in lower case, with no dash.
  const Option* take(std::string_view name);
  /// For an option whose value turns out to have no counterpart.
  void put_back(const Option& option);
  /// A number that is not negative, from the option's value or a piece of it.
  double number(const Option& option, std::string_view text) const;
  double number(const Option& option) const { return number(option, option.value); }
  [[noreturn]] void fail(const Option& option, const std::string& cause) const;

  std::size_t size() const { return options_.size(); }
  /// With their dashes, in the file's order.
  std::vector<std::string> not_taken() const;

 private:
  std::string file_;
  std::map<std::string, Option, std::less<>> options_;
};

}  // namespace gpusim
