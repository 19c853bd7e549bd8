#include "base/kernel_name.hpp"

#include "base/text.hpp"

namespace gpusim {
namespace {

/// Drops every "name::", and each spelling of an anonymous namespace. Nsight Compute cuts
/// "a::<unnamed>::f" down to "unnamed>::f".
std::string without_qualifiers(std::string_view name) {
  std::string result;
  for (const char character : name) {
    result += character;
    if (!result.ends_with("::")) {
      continue;
    }
    std::size_t start = result.size() - 2;
    while (start > 0 && is_word_character(result[start - 1])) {
      --start;
    }
    for (const std::string_view anonymous :
         {"(anonymous namespace)::", "{anonymous}::", "unnamed>::", "<unnamed>::"}) {
      // In "f<unnamed>::T>", the '<' opens the template's arguments.
      const std::size_t from = result.size() - anonymous.size();
      if (result.ends_with(anonymous) && (from == 0 || !is_word_character(result[from - 1]))) {
        start = from;
      }
    }
    result.resize(start == result.size() - 2 ? result.size() : start);
  }
  return result;
}

/// What lies between the return type and the parameters.
std::string_view declared_name(std::string_view signature) {
  std::size_t start = 0;
  int angles = 0;
  int parentheses = 0;
  for (std::size_t place = 0; place < signature.size(); ++place) {
    const char character = signature[place];
    if (character == '(' && angles == 0 && parentheses == 0) {
      return signature.substr(start, place - start);
    }
    parentheses += (character == '(' ? 1 : 0) - (character == ')' ? 1 : 0);
    if (parentheses == 0) {  // Within them, < and > may be comparisons.
      angles += (character == '<' ? 1 : 0) - (character == '>' ? 1 : 0);
    }
    if (character == ' ' && angles == 0 && parentheses == 0) {
      start = place + 1;
    }
  }
  return signature.substr(start);
}

}  // namespace

std::string short_kernel_name(const std::string& name) {
  std::string signature = without_qualifiers(demangle(name));
  if (signature.find_first_of("(<") == std::string::npos) {
    return signature;  // No signature, though it may have spaces in it.
  }
  const std::string_view declared = declared_name(signature);
  return declared.empty() ? signature : std::string(declared);
}

std::string base_kernel_name(const std::string& name) {
  const std::string shortened = short_kernel_name(name);
  return shortened.substr(0, shortened.find('<', 1));
}

}  // namespace gpusim
