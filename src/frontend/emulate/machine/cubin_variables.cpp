#include "emulate/machine/cubin_variables.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::ptx {

using sass::CubinSymbol;

CubinVariables::CubinVariables(const sass::Cubin& cubin, Memory& memory)
    : Variables(memory), cubin_(cubin) {
  if (cubin.is_relocatable()) {
    throw InputError(quote(cubin.path().string()) +
                     " is compiled for separate linking; link it with nvcc -dlink -cubin, or "
                     "compile it without -rdc or -dc");
  }
}

Buffer* CubinVariables::find(std::string_view symbol) {
  const auto found = std::ranges::find_if(cubin_.symbols(), [&](const CubinSymbol& each) {
    return each.name == symbol && each.section != 0 && each.kind < CubinSymbol::Kind::Function;
  });
  return found == cubin_.symbols().end()
             ? nullptr
             : &load(static_cast<std::uint32_t>(found - cubin_.symbols().begin()));
}

Address CubinVariables::address_of(std::uint32_t symbol) {
  const CubinSymbol& found = cubin_.symbols()[symbol];
  const std::string& section = cubin_.sections()[found.section].name;
  if (section.starts_with(".nv.constant")) {
    return window_of(Space::Constant) + kUserConstants + found.offset;
  }
  return section.starts_with(".nv.global") ? load(symbol).start : kFirstFunction + symbol;
}

Buffer& CubinVariables::load(std::uint32_t symbol) {
  if (const auto known = buffers_.find(symbol); known != buffers_.end()) {
    return *known->second;
  }
  const CubinSymbol& found = cubin_.symbols()[symbol];
  const sass::CubinSection& section = cubin_.sections()[found.section];
  if (found.offset > section.size || found.size > section.size - found.offset ||
      (section.name.starts_with(".nv.constant") && found.size > kConstantBankBytes)) {
    throw InputError(quote(cubin_.path().string()) + " is not a whole cubin");
  }
  const bool is_constant = section.name.starts_with(".nv.constant");
  Buffer& buffer = allocate(found.name, found.size, 1, is_constant);
  buffers_[symbol] = &buffer;
  if (!section.bytes.empty()) {
    std::ranges::copy(section.bytes.subspan(found.offset, found.size), buffer.data.get());
  }
  for (const sass::CubinRelocation& each : cubin_.relocations()) {
    const Word offset = each.offset - found.offset;
    if (each.section == found.section && offset < found.size && found.size - offset >= 8) {
      store_word(buffer.data.get() + offset, sizeof(Address),
                 address_of(each.symbol) + each.addend);
    }
  }
  return buffer;
}

void CubinVariables::fill_user_bank(std::span<std::uint8_t> bank) const {
  for (const auto& [symbol, buffer] : buffers_) {
    const CubinSymbol& found = cubin_.symbols()[symbol];
    if (cubin_.sections()[found.section].name == ".nv.constant3" &&
        found.offset + found.size <= bank.size()) {
      std::ranges::copy(buffer->bytes(), bank.data() + found.offset);
    }
  }
}

}  // namespace gpusim::ptx
