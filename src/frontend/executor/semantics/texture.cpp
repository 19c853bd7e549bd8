// Texture fetches and surface accesses: where each finds its operands.

#include "executor/semantics.hpp"

namespace gpusim::sass {
namespace {

using FetchKind = TextureFetch::Kind;

/// A texture instruction names its shape in an operand, and a surface instruction in a modifier.
constexpr auto kShapes = std::to_array<std::pair<Name, TextureShape>>({
    {"1D", {1}},
    {"2D", {2}},
    {"3D", {3}},
    {"ARRAY_1D", {1, true}},
    {"ARRAY_2D", {2, true}},
    {"1D_ARRAY", {1, true}},
    {"2D_ARRAY", {2, true}},
    {"CUBE", {3, false, true}},
    {"ARRAY_CUBE", {3, true, true}},
});

template <typename IsNamed>
TextureShape find_shape(const Warp& warp, IsNamed is_named) {
  const auto* found = std::ranges::find_if(kShapes, [&](auto& row) { return is_named(row.first); });
  if (found == kShapes.end()) {
    throw Fault(lowest_bit(warp.mask), "fetches a texel in a way that is not modelled",
                Fault::Kind::Unsupported);
  }
  return found->second;
}

/// An object is in a register, or at a bank and a word of constant memory.
Row read_handles(const Warp& warp, const Value& place, const Value& word) {
  if (place.kind == Value::Kind::Register) {
    return warp.read(place);
  }
  return warp.read(
      {.kind = Value::Kind::Constant,
       .bank = static_cast<std::uint8_t>(place.bits % std::tuple_size_v<ConstantBanks>),
       .bits = word.bits * 4});
}

/// The words of a fetch's first two sources, in order.
class FetchArguments {
 public:
  FetchArguments(const Op& op, const Warp& warp, unsigned in_first)
      : op_(op), warp_(warp), in_first_(in_first) {}

  Row next() {
    const unsigned place = place_++;
    return place < in_first_ ? warp_.read(op_.sources[0], place)
                             : warp_.read(op_.sources[1], place - in_first_);
  }
  void read_coordinates(TextureFetch& fetch) {
    for (unsigned axis = 0; axis < fetch.shape.dimensions; ++axis) {
      fetch.coordinates[axis] = next();
    }
  }

 private:
  const Op& op_;
  const Warp& warp_;
  unsigned in_first_;
  unsigned place_ = 0;
};

/// The first source has the layer and the coordinates, and the second has the texture, with B, and
/// the level, with LL. With SCR, the two share all of these evenly instead.
void read_arguments(const Op& op, const Warp& warp, TextureFetch& fetch) {
  const unsigned position = fetch.shape.dimensions + (fetch.shape.layered ? 1 : 0);
  const unsigned count = position + (op.has("B") ? 1 : 0) + (op.has("LL") ? 1 : 0);
  FetchArguments arguments(op, warp, op.has("SCR") ? divide_up(count, 2U) : position);
  if (fetch.shape.layered) {
    fetch.layers = arguments.next();
  }
  arguments.read_coordinates(fetch);
  if (op.has("B")) {
    fetch.handles = arguments.next();
  }
  if (op.has("LL")) {
    fetch.levels = arguments.next();
  }
}

/// The first source has the texture, with B, the coordinates and the layer. The second has the
/// gradients.
void read_gradient_arguments(const Op& op, const Warp& warp, TextureFetch& fetch) {
  FetchArguments arguments(op, warp, 4);
  if (op.has("B")) {
    fetch.handles = arguments.next();
  }
  arguments.read_coordinates(fetch);
  if (fetch.shape.layered) {
    fetch.layers = arguments.next();
  }
  for (unsigned word = 0; word < 2 * std::min(fetch.shape.dimensions, 2U); ++word) {
    fetch.gradients[word / 2][word % 2] = warp.read(op.sources[1], word);
  }
}

/// The last operand chooses channels. The first two go to the second result, the rest to the first.
void write_channels(const Op& op, Warp& warp, const Texels& texels) {
  const Value& last = op.sources[op.source_count - 1];
  unsigned written = 0;
  for (const unsigned channel :
       SetBits(last.kind == Value::Kind::Keyword ? 0xf : last.bits & 0xf)) {
    warp.write(op.results[written < 2 ? 1 : 0], texels[channel], written % 2);
    ++written;
  }
}

/// Without B, the two operands before the shape say where the texture is.
template <FetchKind kKind, unsigned kChannel = 0>
void fetch(const Op& op, Warp& warp) {
  const Value* shape = std::ranges::find(op.sources, Value::Kind::Keyword, &Value::kind);
  const bool is_read = shape != op.sources.end() && (op.has("B") || shape - op.sources.data() >= 3);
  TextureFetch request{
      .kind = kKind,
      .shape = find_shape(warp, [&](Name name) { return is_read && name == shape->name; }),
      .lanes = warp.mask,
      .channel = kChannel};
  if (!op.has("B")) {
    request.handles = read_handles(warp, *(shape - 2), *(shape - 1));
  }
  if constexpr (kKind == FetchKind::SampleByGradients) {
    read_gradient_arguments(op, warp, request);
  } else {
    read_arguments(op, warp, request);
  }
  write_channels(op, warp, warp.surroundings.fetch(request));
}

/// With no other channel named, the first B is blue. A second is as in any fetch.
void gather_blue(const Op& op, Warp& warp) {
  Op rest = op;
  rest.modifiers.erase(std::ranges::find(rest.modifiers, Name("B")));
  fetch<FetchKind::Gather, 2>(rest, warp);
}

unsigned surface_bytes(const Op& op) {
  return op.has("128") ? 16 : op.has("64") ? 8 : op.type_or({Type::Kind::Bits, 32}).bytes();
}

/// The sources are the coordinates and the layer, then any data, and then the surface.
template <FetchKind kKind>
void access_surface(const Op& op, Warp& warp) {
  using enum TextureFetch::Boundary;
  constexpr bool kStores = kKind == FetchKind::SurfaceStore;
  TextureFetch request{
      .kind = kKind,
      .shape = find_shape(warp, [&](Name name) { return op.has(name); }),
      .lanes = warp.mask,
      .handles = read_handles(warp, op.sources[kStores ? 2 : 1], op.sources[kStores ? 3 : 2]),
      .bytes = surface_bytes(op),
      .boundary = op.has("TRAP")  ? Trap
                  : op.has("IGN") ? Zero
                                  : Clamp};
  const Value position{.index = op.sources[0].index};
  for (unsigned axis = 0; axis < request.shape.dimensions; ++axis) {
    request.coordinates[axis] = warp.read(position, axis);
  }
  if (request.shape.layered) {
    request.layers = warp.read(position, request.shape.dimensions);
  }
  const unsigned words = divide_up(request.bytes, 4U);
  for (unsigned word = 0; kStores && word < words; ++word) {
    request.stored[word] = warp.read(op.sources[1], word);
  }
  const Texels loaded = warp.surroundings.fetch(request);
  for (unsigned word = 0; !kStores && word < words; ++word) {
    warp.write(op.results[0], loaded[word], word);
  }
}

}  // namespace

std::span<const Semantics> texture_semantics() {
  using enum TextureFetch::Kind;
  constexpr std::string_view kGathers = "SCR B NODEP";
  constexpr std::string_view kSurfaces =
      "1D 2D 3D 1D_ARRAY 2D_ARRAY U8 U16 64 128 TRAP IGN STRONG CTA SM GPU SYS EF";
  static constexpr auto kRows = std::to_array<Semantics>({
      {"TEX", "SCR B LZ LL NDV NODEP", fetch<Sample>, Role::Access},
      {"TLD", "SCR B LZ LL NODEP", fetch<Load>, Role::Access},
      {"TXD", "B NODEP", fetch<SampleByGradients>, Role::Access},
      {"TLD4.R", kGathers, fetch<Gather, 0>, Role::Access},
      {"TLD4.G", kGathers, fetch<Gather, 1>, Role::Access},
      {"TLD4.A", kGathers, fetch<Gather, 3>, Role::Access},
      {"TLD4.B", kGathers, gather_blue, Role::Access},
      {"SULD.D.BA", kSurfaces, access_surface<SurfaceLoad>, Role::Access},
      {"SUST.D.BA", kSurfaces, access_surface<SurfaceStore>, Role::Access},
  });
  return kRows;
}

}  // namespace gpusim::sass
