#include "emulate/launch/dumps.hpp"

#include <fmt/core.h>

#include <ostream>

#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::ptx {
namespace {

std::filesystem::path target_of(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) {
    throw InputError(
        fmt::format("write --dump as ARGUMENT=FILE, such as 2=out.txt, not {}", quote(text)));
  }
  return text.substr(equals + 1);
}

NamedArray array_to_dump(const std::string& text, Inputs& inputs) {
  const std::string name = text.substr(0, text.find('='));
  const std::size_t colon = name.find(':');
  const bool typed = colon != std::string::npos && colon != name.find("::");
  NamedArray array = inputs.array_named(name.substr(typed ? colon + 1 : 0));
  array.type = typed ? element_type(name.substr(0, colon)).scalar : array.type;
  if (holds_text(target_of(text)) && array.type.bytes() == 0) {
    throw InputError(fmt::format("PTX does not say what {} holds; give its type, as in --dump {}",
                                 quote(array.buffer->name), quote("float:" + text)));
  }
  return array;
}

}  // namespace

Dump::Dump(const std::string& text, Inputs& inputs,
           const std::vector<std::filesystem::path>& input_files)
    : target_(target_of(text)), array_(array_to_dump(text, inputs)), file_(target_, input_files) {}

void Dump::write() {
  const std::span<const std::uint8_t> bytes = array_.buffer->bytes();
  if (holds_text(target_)) {
    const unsigned size = array_.type.bytes();
    for (Word offset = 0; offset + size <= bytes.size(); offset += size) {
      file_.stream() << format_number(array_.type, load_word(&bytes[offset], size)) << '\n';
    }
  } else {
    file_.stream().write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  }
  file_.commit();
}

}  // namespace gpusim::ptx
