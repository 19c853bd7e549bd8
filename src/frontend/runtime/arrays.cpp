#include "runtime/arrays.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "gpusim/error.hpp"
#include "runtime/areas.hpp"

namespace gpusim::runtime {
namespace {

using protocol::ArrayFacts;
using ArraySize = std::array<Word, 3>;

constexpr unsigned kLayeredArray = 1;
constexpr unsigned kSurfaceArray = 2;
constexpr unsigned kCubemapArray = 4;
constexpr unsigned kGatherArray = 8;
constexpr unsigned kSparseOrDeferredArray = 0xc0;

/// As cudaChannelFormatKind. The two kinds of normalised format have six members each.
enum FormatKind : int {
  SignedFormat,
  UnsignedFormat,
  FloatFormat,
  NoFormat,
  VideoFormat,
  FirstUnsignedNormalized,
  FirstSignedNormalized = 11,
  FirstCompressed = 17,
};

[[noreturn]] void refuse_array(const std::string& why) {
  throw CudaError(Status::InvalidValue, "is asked for " + why);
}

TextureShape shape_of(const ArrayFacts& facts) {
  const auto [width, height, depth] = facts.extent;
  const bool layered = (facts.flags & kLayeredArray) != 0;
  if (width == 0 || (layered ? depth == 0 : height == 0 && depth != 0)) {
    refuse_array(fmt::format("a{} array of {} x {} x {} elements", layered ? " layered" : "n",
                             width, height, depth));
  }
  if ((facts.flags & kCubemapArray) != 0) {
    if (width != height || (layered ? depth % 6 != 0 : depth != 6)) {
      refuse_array("a cubemap that does not have six square faces in each layer");
    }
    return {3, layered, true};
  }
  return {height == 0 ? 1U : layered || depth == 0 ? 2U : 3U, layered};
}

/// The limits of every GPU from sm_80 on.
bool fits_limits(const ArraySize& size, TextureShape shape, unsigned flags) {
  const auto is_within = [&](const ArraySize& most) {
    return size[0] <= most[0] && size[1] <= most[1] && size[2] <= most[2];
  };
  if (shape.cubemap || shape.layered) {
    return is_within({32768, 32768, shape.cubemap ? 6U * 2046 : 2048});
  }
  if (shape.dimensions == 3) {
    return is_within({16384, 16384, 16384}) || is_within({8192, 8192, 32768});
  }
  const bool is_narrow = (flags & (shape.dimensions == 1 ? kSurfaceArray : kGatherArray)) != 0;
  return is_within(is_narrow ? ArraySize{32768, 32768, 1} : ArraySize{131072, 65536, 1});
}

void check_array_flags(unsigned flags, TextureShape shape) {
  if ((flags & kSparseOrDeferredArray) != 0) {
    throw InputError("sparse arrays, and arrays whose memory is mapped later, are not supported");
  }
  require(flags < 2 * kGatherArray);
  if ((flags & kGatherArray) != 0 && shape != TextureShape{2}) {
    refuse_array("cudaArrayTextureGather on an array that is not 2D");
  }
}

bool shrinks(TextureShape shape, unsigned axis) {
  return axis < 2 || shape == TextureShape{3};
}

ArrayLayout layout_for_copies(const Texture& texture) {
  const TextureLevel& level = texture.levels[0];
  return {{texture.start + level.offset, level.pitch, level.pitch * level.rows},
          {level.size[0], level.size[1], level.size[2]},
          texture.texel_bytes()};
}

void allocate_array(Call& call, Out<Handle> array, const ArrayFacts& facts) {
  call.device.check_unsafe(call);
  array = call.device.part<Arrays>().allocate(call.origin, facts);
}

void allocate_mipmapped_array(Call& call, Out<Handle> array, const ArrayFacts& facts,
                              unsigned levels) {
  call.device.check_unsafe(call);
  array = call.device.part<Arrays>().allocate_mipmapped(call.origin, facts, levels);
}

void free_array(Call& call, Handle array, bool is_mipmapped) {
  call.device.check_unsafe(call);
  call.device.await();
  if (array != 0) {
    call.device.part<Arrays>().free(call.origin, array, is_mipmapped);
  }
}

void get_mipmap_level(Call& call, Out<Handle> level_array, Handle array, unsigned level) {
  const std::vector<Handle>& levels = call.device.part<Arrays>().at(array, true).level_arrays;
  require(level < levels.size());
  level_array = levels[level];
}

void get_array_facts(Call& call, Out<ArrayFacts> facts, Handle array) {
  facts = call.device.part<Arrays>().at(array).facts;
}

}  // namespace

Texture texture_of_format(const protocol::ChannelFormat& format) {
  using enum alu::Type::Kind;
  const int kind = format.kind;
  const std::span bits(format.bits);
  if (kind == VideoFormat || kind >= FirstCompressed) {
    throw InputError("block-compressed, packed and video formats of texels are not supported");
  }
  const auto channels = static_cast<unsigned>(std::ranges::find(bits, 0) - bits.begin());
  const bool is_even =
      std::ranges::count(bits, bits[0]) == channels && std::ranges::count(bits, 0) == 4 - channels;
  const bool is_normalized = kind >= FirstUnsignedNormalized;
  const bool has_width =
      bits[0] == 16 || (bits[0] == 8 && kind != FloatFormat) || (bits[0] == 32 && !is_normalized);
  if (kind < 0 || kind == NoFormat || !is_even || channels == 3 || !has_width) {
    throw CudaError(Status::InvalidChannelDescriptor,
                    fmt::format("is given channels of {}, {}, {} and {} bits, but a texel has 1, 2 "
                                "or 4 equal ones: integers of 8, 16 or 32 bits, or floats of 16 "
                                "or 32",
                                bits[0], bits[1], bits[2], bits[3]));
  }
  const bool is_signed = kind == SignedFormat || kind >= FirstSignedNormalized;
  const alu::Type::Kind integers = is_signed ? Signed : Unsigned;
  return {.type = {kind == FloatFormat ? Float : integers, static_cast<std::uint8_t>(bits[0])},
          .channels = channels,
          .gives_floats = kind == FloatFormat || is_normalized};
}

Arrays::Arrays(Device& device) : device_(device) {
  device.array_layout = [this](Handle handle) { return layout_for_copies(at(handle).texture); };
}

CudaArray Arrays::make(const Origin& origin, const ArrayFacts& facts, unsigned levels) {
  Texture texture = texture_of_format(facts.format);
  texture.resource = Texture::Resource::Array;
  texture.shape = shape_of(facts);
  check_array_flags(facts.flags, texture.shape);
  const auto [width, height, depth] = facts.extent;
  ArraySize size{width, std::max<Word>(height, 1), std::max<Word>(depth, 1)};
  if (!fits_limits(size, texture.shape, facts.flags)) {
    refuse_array(fmt::format("an array of {} x {} x {} elements, which is too large for its kind",
                             width, height, depth));
  }
  Word bytes = 0;
  ArraySize previous{};
  do {
    texture.levels.push_back(array_level(size, texture.texel_bytes(), bytes));
    bytes += texture.levels.back().bytes();
    previous = size;
    for (unsigned axis = 0; axis < size.size() && shrinks(texture.shape, axis); ++axis) {
      size[axis] = std::max<Word>(size[axis] / 2, 1);
    }
  } while (texture.levels.size() < levels && size != previous);
  texture.start = device_.allocate(origin, MemoryKind::Device, bytes).buffer->start;
  execute(device_, device_.streams.legacy(), {AllocateWork{texture.start}, origin});
  return {facts, std::move(texture)};
}

Handle Arrays::allocate(const Origin& origin, const ArrayFacts& facts) {
  return arrays_.add(std::make_shared<CudaArray>(make(origin, facts, 1)));
}

Handle Arrays::allocate_mipmapped(const Origin& origin, const ArrayFacts& facts, unsigned levels) {
  const auto whole = std::make_shared<CudaArray>(make(origin, facts, levels));
  for (const TextureLevel& level : whole->texture.levels) {
    CudaArray part{.facts = facts, .texture = whole->texture, .is_level = true};
    part.texture.levels = {level};
    part.facts.extent = {level.size[0], std::min(level.size[1], facts.extent.height),
                         std::min(level.size[2], facts.extent.depth)};
    whole->level_arrays.push_back(arrays_.add(std::make_shared<CudaArray>(std::move(part))));
  }
  return arrays_.add(whole);
}

void Arrays::free(const Origin& origin, Handle handle, bool is_mipmapped) {
  const CudaArray& array = at(handle, is_mipmapped);
  if (array.is_level) {
    return;
  }
  execute(device_, device_.streams.legacy(), {FreeWork{array.texture.start}, origin});
  for (const Handle level : array.level_arrays) {
    arrays_.erase(level);
  }
  arrays_.erase(handle);
  device_.synchronize();
}

const CudaArray& Arrays::at(Handle handle, bool is_mipmapped) const {
  if (!arrays_.contains(handle) || arrays_.at(handle).level_arrays.empty() == is_mipmapped) {
    throw CudaError(Status::InvalidResourceHandle,
                    fmt::format("is given something that is not a {} array, or that was freed",
                                is_mipmapped ? "mipmapped" : "CUDA"));
  }
  return arrays_.at(handle);
}

void add_array_calls(Api& api) {
  api.add("allocate array", allocate_array);
  api.add("allocate mipmapped array", allocate_mipmapped_array);
  api.add("free array", free_array);
  api.add("mipmap level", get_mipmap_level);
  api.add("array facts", get_array_facts);
}

}  // namespace gpusim::runtime
