// Texture and surface objects.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "isa/texture_filter.hpp"
#include "runtime/areas.hpp"
#include "runtime/arrays.hpp"

namespace gpusim::runtime {
namespace {

using protocol::ResourceFacts;
using protocol::SamplingFacts;
using protocol::TextureFacts;
using ResourceType = ResourceFacts::Type;

constexpr Word kTextureAlignment = 512;
constexpr Word kTexturePitchAlignment = 32;
constexpr Word kMostLinearTexels = Word{1} << 30;

/// What each live object was made from, by its handle.
struct TextureObjects {
  std::map<Handle, TextureFacts> facts;
};

/// Where kernels find the memory.
Word start_of_texels(Device& device, Word pointer) {
  const ptx::Buffer* buffer = device.memory.global.nearest(pointer);
  if (Allocation* const mirror = device.allocations.mirror_of(pointer)) {
    mirror->is_on_device = true;
    buffer = mirror->buffer;
    pointer += buffer->start - mirror->mirrored;
  }
  if (buffer == nullptr) {
    throw CudaError(Status::InvalidValue, "is given a pointer that is not to device memory");
  }
  const Word offset = pointer - buffer->start;
  if (buffer->freed_at || offset > buffer->size || offset % kTextureAlignment != 0) {
    throw CudaError(
        Status::InvalidValue,
        fmt::format("is given offset {} of {}; a texture starts inside a live buffer, "
                    "at a multiple of {} bytes",
                    static_cast<std::int64_t>(offset), describe(*buffer), kTextureAlignment));
  }
  return pointer;
}

/// As on a GPU, it may be larger than its buffer. A fetch from there is the fault.
Texture texture_in_memory(Device& device, const ResourceFacts& resource) {
  Texture texture = texture_of_format(resource.format);
  texture.start = start_of_texels(device, resource.handle);
  if (resource.type == ResourceType::Linear) {
    const Word texels = resource.width / texture.texel_bytes();
    require(texels <= kMostLinearTexels);
    texture.resource = Texture::Resource::Linear;
    texture.levels = {{.size = {texels, 1, 1}, .pitch = resource.width}};
    return texture;
  }
  require(resource.width <= 131072 && resource.height <= 65000 && resource.pitch <= 2097120);
  if (resource.pitch % kTexturePitchAlignment != 0) {
    throw CudaError(Status::InvalidValue,
                    fmt::format("is given a pitch of {}, which is not a multiple of {}",
                                count_of(resource.pitch, "byte"), kTexturePitchAlignment));
  }
  texture.resource = Texture::Resource::Pitched;
  texture.shape.dimensions = 2;
  texture.levels = {{.size = {resource.width, resource.height, 1},
                     .pitch = resource.pitch,
                     .rows = resource.height}};
  return texture;
}

/// As cudaResourceViewFormat: 1, 2 and 4 channels of each type in turn, from 1.
protocol::ChannelFormat view_format(int format) {
  constexpr std::array<std::pair<int, int>, 8> kBitsAndKinds{
      {{8, 1}, {8, 0}, {16, 1}, {16, 0}, {32, 1}, {32, 0}, {16, 2}, {32, 2}}};
  require(format > 0);
  if (format > 3 * std::ssize(kBitsAndKinds)) {
    throw InputError("block-compressed formats of texels are not supported");
  }
  const auto [bits, kind] = kBitsAndKinds[static_cast<std::size_t>(format - 1) / 3];
  protocol::ChannelFormat channels{.kind = kind};
  std::fill_n(channels.bits, 1 << (format - 1) % 3, bits);
  return channels;
}

/// A view reads the same bytes in another format.
void apply_view(Texture& texture, const protocol::ViewFacts& view, int read_mode) {
  require(texture.resource == Texture::Resource::Array);
  const Word slices = texture.shape.layered ? texture.levels[0].size[2] : 1;
  const Word layers = texture.shape.layered && texture.shape.cubemap ? slices / 6 : slices;
  if (view.first_level != 0 || view.last_level + 1 < texture.levels.size() ||
      view.first_layer != 0 || view.last_layer + Word{1} < layers) {
    throw InputError("a resource view of only some levels or layers is not supported");
  }
  if (view.format == 0) {
    return;
  }
  const Texture format = texture_of_format(view_format(view.format));
  require(format.texel_bytes() == texture.texel_bytes());
  // CUDA's runtime asks for integers only if the array's own are narrow.
  const bool is_scaled = texture.gives_floats == true || texture.type.bits == 32;
  texture.gives_floats = is_scaled && read_mode != protocol::kReadIntegers;
  texture.type = format.type;
  texture.channels = format.channels;
}

void apply_read_mode(Texture& texture, const SamplingFacts& sampling) {
  const bool can_scale = !texture.type.is_float() && texture.type.bits < 32;
  const bool is_scaled = sampling.read_mode == protocol::kReadScaled ||
                         (sampling.read_mode == protocol::kReadScaledIfNarrow && can_scale);
  if (sampling.filter == 1 && texture.gives_floats != true && !(is_scaled && can_scale)) {
    throw CudaError(Status::InvalidFilterSetting,
                    "is asked to filter integers; those of 8 or 16 bits can be filtered with "
                    "cudaReadModeNormalizedFloat");
  }
  if (is_scaled && !can_scale) {
    throw CudaError(Status::InvalidNormSetting,
                    "is given cudaReadModeNormalizedFloat, which is only for integers of 8 or 16 "
                    "bits");
  }
  texture.gives_floats = texture.gives_floats == true || is_scaled;
}

Texture::Edge edge_of(const Texture& texture, const SamplingFacts& sampling, unsigned axis) {
  const int mode = sampling.address_modes[axis];
  using enum Texture::Edge;
  constexpr std::array kEdges{Wrap, Clamp, Mirror, Border};
  require(mode >= 0 && mode < std::ssize(kEdges));
  const Texture::Edge edge = kEdges[static_cast<std::size_t>(mode)];
  // A plain 1D texture is a 2D one of one row, so the second mode does apply to it.
  const bool has_axis = axis == 0 || texture.shape != TextureShape{1, true};
  const bool can_repeat = sampling.normalized != 0 || texture.shape.cubemap;
  return has_axis && (can_repeat || edge == Border) ? edge : Clamp;
}

int in_256ths(float level) {
  return std::isnan(level) ? 0 : static_cast<int>(std::clamp(level, -16.0F, 16.0F) * 256);
}

void apply_sampling(Texture& texture, const SamplingFacts& sampling, bool is_mipmapped) {
  require(sampling.filter == 0 || sampling.filter == 1);
  apply_read_mode(texture, sampling);
  texture.linear = sampling.filter == 1;
  texture.normalized = sampling.normalized != 0 || is_mipmapped;
  texture.srgb = sampling.srgb != 0;
  texture.seamless = sampling.seamless != 0;
  texture.mipmapping = {sampling.mipmap_filter == 1, in_256ths(sampling.level_bias),
                        in_256ths(sampling.least_level), in_256ths(sampling.most_level)};
  for (unsigned axis = 0; axis < texture.edges.size(); ++axis) {
    texture.edges[axis] = edge_of(texture, sampling, axis);
  }
}

/// A handle is never used again, so that a kernel which uses a destroyed object is caught.
Handle add_texture_object(Device& device, Texture texture, const TextureFacts& facts) {
  device.memory.textures.push_back(std::move(texture));
  const Handle handle = device.memory.textures.size();
  device.part<TextureObjects>().facts[handle] = facts;
  return handle;
}

void create_texture(Call& call, Out<Handle> object, const TextureFacts& facts) {
  const ResourceFacts& resource = facts.resource;
  require(resource.type >= ResourceType::Array && resource.type <= ResourceType::Pitched);
  const bool is_mipmapped = resource.type == ResourceType::MipmappedArray;
  Texture texture = resource.type >= ResourceType::Linear
                        ? texture_in_memory(call.device, resource)
                        : call.device.part<Arrays>().at(resource.handle, is_mipmapped).texture;
  apply_sampling(texture, facts.sampling, is_mipmapped);
  if (facts.has_view) {
    apply_view(texture, facts.view, facts.sampling.read_mode);
  }
  texture.border = stored_border(texture, std::to_array(facts.sampling.border));
  object = add_texture_object(call.device, std::move(texture), facts);
}

/// A GPU does not insist on cudaArraySurfaceLoadStore.
void create_surface(Call& call, Out<Handle> object, const ResourceFacts& resource) {
  if (resource.type != ResourceType::Array) {
    throw CudaError(Status::InvalidValue, "needs a resource of cudaResourceTypeArray");
  }
  Texture surface = call.device.part<Arrays>().at(resource.handle).texture;
  surface.use = Texture::Use::Surface;
  object = add_texture_object(call.device, std::move(surface), {.resource = resource});
}

/// As in CUDA, a handle that is not live is passed over.
void destroy_texture(Call& call, Handle object) {
  if (call.device.part<TextureObjects>().facts.erase(object) > 0) {
    Texture& texture = call.device.memory.textures[object - 1];
    texture = {.start = texture.start, .use = Texture::Use::Destroyed};
  }
}

void get_texture_facts(Call& call, Out<TextureFacts> facts, Handle object) {
  const std::map<Handle, TextureFacts>& live = call.device.part<TextureObjects>().facts;
  require(live.contains(object));
  facts = live.at(object);
}

void get_linear_texture_limit(Call& /*call*/, Out<Word> texels,
                              const protocol::ChannelFormat& format, int device) {
  require(device == 0, Status::InvalidDevice);
  texture_of_format(format);
  texels = kMostLinearTexels;
}

}  // namespace

void add_texture_calls(Api& api) {
  api.add("create texture", create_texture);
  api.add("create surface", create_surface);
  api.add("destroy texture", destroy_texture);
  api.add("texture facts", get_texture_facts);
  api.add("linear texture limit", get_linear_texture_limit);
}

}  // namespace gpusim::runtime
