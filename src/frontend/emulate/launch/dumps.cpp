#include "emulate/launch/dumps.hpp"

#include <fmt/core.h>

#include <ostream>

#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::ptx {
namespace {

/// Takes "ARGUMENT" or "TYPE:ARGUMENT".
NamedArray array_to_dump(const std::string& text, Inputs& inputs) {
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos || colon == text.find("::")) {
    return inputs.array_named(text);
  }
  return {inputs.array_named(text.substr(colon + 1)).buffer,
          element_type(text.substr(0, colon)).scalar};
}

void write_numbers(const NamedArray& array, std::ostream& stream) {
  const unsigned bytes = array.type.bytes();
  for (Word offset = 0; offset + bytes <= array.buffer->size; offset += bytes) {
    stream << format_number(array.type, load_word(array.buffer->data.get() + offset, bytes))
           << '\n';
  }
}

}  // namespace

Dumps::Dumps(const std::vector<std::string>& texts, Inputs& inputs,
             const std::vector<std::filesystem::path>& input_files) {
  for (const std::string& text : texts) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) {
      throw InputError(
          fmt::format("write --dump as ARGUMENT=FILE, such as 2=out.txt, not {}", quote(text)));
    }
    const std::filesystem::path target = text.substr(equals + 1);
    const NamedArray array = array_to_dump(text.substr(0, equals), inputs);
    if (holds_text(target) && array.type.bytes() == 0) {
      throw InputError(fmt::format("PTX does not say what {} holds; give its type, as in --dump {}",
                                   quote(array.buffer->name), quote("float:" + text)));
    }
    dumps_.emplace_back(array, target, input_files);
  }
}

void Dumps::write() {
  for (Dump& dump : dumps_) {
    if (dump.as_text) {
      write_numbers(dump.array, dump.file.stream());
    } else {
      const Buffer& buffer = *dump.array.buffer;
      dump.file.stream().write(reinterpret_cast<const char*>(buffer.data.get()),
                               static_cast<std::streamsize>(buffer.size));
    }
    dump.file.commit();
  }
}

}  // namespace gpusim::ptx
