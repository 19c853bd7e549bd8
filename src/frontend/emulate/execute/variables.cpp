#include "emulate/execute/variables.hpp"

#include "base/kernel_name.hpp"
#include "base/text.hpp"

namespace gpusim::ptx {

std::string variable_name(std::string_view symbol) {
  const std::string name = demangle(std::string(symbol));
  const std::size_t scope = name.rfind("::");
  return scope == std::string::npos ? name : name.substr(scope + 2);
}

Buffer& Variables::allocate(std::string_view symbol, Word size, Word alignment, bool is_constant) {
  if (is_constant) {
    return memory_.global.allocate_aside(variable_name(symbol), size);
  }
  Buffer& buffer = memory_.global.allocate(variable_name(symbol), size, alignment);
  new_.push_back(&buffer);
  return buffer;
}

}  // namespace gpusim::ptx
