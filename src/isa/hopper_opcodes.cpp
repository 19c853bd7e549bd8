#include "isa/opcode_parts.hpp"

namespace gpusim::sass {
namespace {

/// The 3 of "UTMALDG.3D".
unsigned coordinate_count(const Parts& parts) {
  for (const std::string_view modifier : parts.modifiers) {
    if (contains_word("1D 2D 3D 4D 5D", modifier)) {
      return static_cast<unsigned>(modifier[0] - '0');
    }
  }
  return 1;
}

}  // namespace

std::optional<RegisterSpans> hopper_spans(const Parts& parts) {
  if (parts.is("UTMALDG UTMASTG UTMAREDG UTMAPF")) {
    // A load has its shared address and its mbarrier before the coordinates; a store, the former.
    const unsigned before = parts.is("UTMALDG") ? 2 : parts.is("UTMAPF") ? 0 : 1;
    return RegisterSpans{1, {static_cast<std::uint8_t>(before + coordinate_count(parts)), 2, 1}};
  }
  if (parts.is("UBLKCP UBLKRED")) {
    const bool is_from_global = parts.modifiers.size() > 1 && parts.modifiers[1] == "G";
    return RegisterSpans{1, {2, registers_for(is_from_global ? 64 : 32), 1}};
  }
  if (parts.is("UBLKPF UTMACCTL")) {
    return RegisterSpans{1, {2, 1, 1}};
  }
  if (parts.is("SYNCS")) {
    return RegisterSpans{2, {1, registers_for(parts.has("64") ? 64 : 32), 2}};
  }
  if (parts.is("STAS REDAS")) {
    const unsigned bits = parts.has("128") ? 128 : parts.has("64 U64 S64") ? 64 : 32;
    return RegisterSpans{1, {2, registers_for(bits), 1}};
  }
  return std::nullopt;
}

}  // namespace gpusim::sass
