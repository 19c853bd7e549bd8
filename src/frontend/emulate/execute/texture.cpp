// tex, tld4, suld and sust: where each finds its operands.

#include "emulate/execute/texture.hpp"

#include <bit>
#include <cmath>

#include "emulate/execute/semantics.hpp"
#include "isa/alu/approximate.hpp"

namespace gpusim::ptx {
namespace {

constexpr unsigned kChannels = 4;
constexpr Type kTexelFloat{Type::Kind::Float, 32};

constexpr std::string_view kGeometries = "1d 2d 3d a1d a2d cube acube";
constexpr auto kGeometryShapes = std::to_array<TextureShape>(
    {{1}, {2}, {3}, {1, true}, {2, true}, {3, false, true}, {3, true, true}});

/// What Op::mode holds.
struct TextureForm {
  TextureFetch::Kind kind = TextureFetch::Kind::Sample;
  std::uint8_t geometry = 0;
  std::uint8_t channel = 0;
  TextureFetch::Boundary boundary = TextureFetch::Boundary::Trap;

  TextureShape shape() const { return kGeometryShapes[geometry]; }
  /// The place of the first operand after the object and its coordinates, which are a vector of
  /// 1, 2 or 4.
  std::size_t after_coordinates() const {
    return 1 + std::bit_ceil(shape().dimensions + (shape().layered ? 1U : 0U));
  }
};

alu::Row low_words(const Context& context, Slot slot) {
  alu::Row row;
  std::ranges::transform(context.read(slot), row.begin(),
                         [](Word word) { return static_cast<std::uint32_t>(word); });
  return row;
}

/// Machine code does this before the fetch.
void scale_to_cube(std::array<alu::Row, 3>& coordinates, unsigned lane) {
  float largest = 0;
  for (const alu::Row& row : coordinates) {
    largest = std::fmax(largest, std::abs(as_real<float>(row[lane])));
  }
  const auto scale = as_real<float>(
      alu::approximate(alu::Approximation::Reciprocal, kTexelFloat, as_word(largest)));
  for (alu::Row& row : coordinates) {
    row[lane] = std::bit_cast<std::uint32_t>(as_real<float>(row[lane]) * scale);
  }
}

/// The object comes first, then any layer, and then the coordinates.
TextureFetch read_position(const Op& op, const Context& context, TextureForm form) {
  TextureFetch request{.kind = form.kind,
                       .shape = form.shape(),
                       .lanes = context.mask,
                       .handles = low_words(context, op.operands[0])};
  const unsigned first = request.shape.layered ? 2 : 1;
  if (request.shape.layered) {
    request.layers = low_words(context, op.operands[1]);
  }
  for (unsigned axis = 0; axis < request.shape.dimensions; ++axis) {
    request.coordinates[axis] = low_words(context, op.operands[first + axis]);
  }
  return request;
}

Texels carry_out(const Op& op, Context& context, const TextureFetch& request) {
  return access_textures(context.block, context.warp, op.location, request,
                         context.records[op.access]);
}

void fetch(const Op& op, Context& context) {
  const auto form = std::bit_cast<TextureForm>(op.mode);
  TextureFetch request = read_position(op, context, form);
  request.channel = form.channel;
  request.wants_floats = op.type.is_float();
  const std::span rest = std::span(op.operands).subspan(form.after_coordinates());
  if (form.kind == TextureFetch::Kind::SampleByGradients) {
    const unsigned dimensions = request.shape.dimensions;
    for (std::size_t place = 0; place < rest.size(); ++place) {
      request.gradients[place % dimensions][place / dimensions] = low_words(context, rest[place]);
    }
  } else if (!rest.empty()) {
    request.levels = low_words(context, rest[0]);
  } else if (form.kind == TextureFetch::Kind::Sample) {
    request.levels.fill(std::bit_cast<std::uint32_t>(TextureFetch::kBaseLevel));
  }
  for (const unsigned lane : SetBits(context.mask)) {
    request.layers[lane] = std::min(request.layers[lane], 0xffffU);
    if (request.shape.cubemap) {
      scale_to_cube(request.coordinates, lane);
    }
  }
  const Texels texels = carry_out(op, context, request);
  for (unsigned channel = 0; channel < kChannels; ++channel) {
    context.write(op.results[channel], [&](unsigned lane) {
      const Word word = texels[channel][lane];
      return op.type.is_half() ? to_float(op.type, as_real<float>(word)) : word;
    });
  }
}

/// Calls `visit(element, word, shift, bit)` for each piece of a lane's data that lies both in one
/// of the instruction's elements, from `bit` on, and in one word of 32 bits, from `shift` on.
template <typename Visit>
void for_each_piece(const Op& op, Visit visit) {
  const unsigned step = std::min<unsigned>(op.type.bits, 32);
  for (unsigned at = 0; at < op.bytes * 8; at += step) {
    visit(at / op.type.bits, at / 32, at % 32, at % op.type.bits);
  }
}

void access_surface(const Op& op, Context& context) {
  const auto form = std::bit_cast<TextureForm>(op.mode);
  TextureFetch request = read_position(op, context, form);
  request.bytes = op.bytes;
  request.boundary = form.boundary;
  if (form.kind == TextureFetch::Kind::SurfaceStore) {
    for_each_piece(op, [&](unsigned element, unsigned word, unsigned shift, unsigned bit) {
      const Lanes& values = context.read(op.operands[form.after_coordinates() + element]);
      for (const unsigned lane : SetBits(context.mask)) {
        request.stored[word][lane] |=
            static_cast<std::uint32_t>((values[lane] & op.type.mask()) >> bit << shift);
      }
    });
    carry_out(op, context, request);
    return;
  }
  const Texels loaded = carry_out(op, context, request);
  for_each_piece(op, [&](unsigned element, unsigned word, unsigned shift, unsigned bit) {
    const Lanes& lower = context.read(op.results[element]);
    context.write(op.results[element], [&](unsigned lane) {
      const Word piece = (loaded[word][lane] >> shift) & op.type.mask();
      return bit == 0 ? piece : lower[lane] | piece << bit;
    });
  });
}

bool bind_fetch(Op& op, Opcode& opcode, TextureForm form) {
  using enum TextureFetch::Kind;
  std::size_t extra = 0;
  opcode.ignore("base");
  if (op.is("tld4")) {
    const std::optional<unsigned> channel = opcode.take_one_of("r g b a");
    form.kind = Gather;
    form.channel = static_cast<std::uint8_t>(channel.value_or(0));
  } else if (op.source_type.is_float() && form.shape().dimensions < 3 && opcode.take("grad")) {
    form.kind = SampleByGradients;
    extra = 2 * form.shape().dimensions;
  } else {
    form.kind = op.source_type.is_float() ? Sample : Load;
    extra = opcode.take("level") ? 1 : 0;
  }
  op.mode = std::bit_cast<std::uint32_t>(form);
  const bool has_no_direction = form.kind == Load && form.shape().cubemap;
  return !has_no_direction && opcode.take("v4") && opcode.understood() &&
         use(op, fetch, kChannels, form.after_coordinates() + extra);
}

bool bind_surface(Op& op, Opcode& opcode, TextureForm form) {
  const bool stores = op.is("sust");
  opcode.ignore("ca cg cs cv wb wt");
  const std::optional<unsigned> boundary = opcode.take_one_of("trap clamp zero");
  const unsigned elements = opcode.take("v4") ? 4 : opcode.take("v2") ? 2 : 1;
  form.kind = stores ? TextureFetch::Kind::SurfaceStore : TextureFetch::Kind::SurfaceLoad;
  form.boundary = static_cast<TextureFetch::Boundary>(boundary.value_or(0));
  op.mode = std::bit_cast<std::uint32_t>(form);
  op.bytes = elements * op.type.bytes();
  return opcode.take("b") && opcode.understood() && !form.shape().cubemap && op.bytes > 0 &&
         op.bytes <= sizeof(Texel) &&
         use(op, access_surface, stores ? 0 : elements,
             form.after_coordinates() + (stores ? elements : 0));
}

}  // namespace

bool bind_texture(Op& op, Opcode& opcode) {
  op.role = Role::Access;
  op.space = Space::Texture;
  const std::optional<unsigned> geometry = opcode.take_one_of(kGeometries);
  const TextureForm form{.geometry = static_cast<std::uint8_t>(geometry.value_or(0))};
  return geometry && (op.is("suld sust") ? bind_surface : bind_fetch)(op, opcode, form);
}

}  // namespace gpusim::ptx
