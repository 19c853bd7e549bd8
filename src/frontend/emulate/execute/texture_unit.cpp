// Finds the object and the memory behind a texture or surface access, and refuses a wrong one.

#include <fmt/core.h>

#include <cstring>

#include "base/text.hpp"
#include "emulate/execute/texture.hpp"
#include "isa/texture_sampler.hpp"

namespace gpusim::ptx {
namespace {

using FetchKind = TextureFetch::Kind;
using Resource = Texture::Resource;

/// Whether a GPU would give data. Where the shapes do not suit each other, it gives zeros.
bool suits(const Texture& texture, const TextureFetch& fetch) {
  const TextureShape& own = texture.shape;
  const TextureShape& asked = fetch.shape;
  const bool is_by_index = fetch.kind == FetchKind::Load;
  if (fetch.is_surface()) {
    return asked.dimensions == 2 ? own.dimensions > 1
                                 : !own.cubemap && asked.dimensions == own.dimensions;
  }
  if (is_by_index && asked == TextureShape{1}) {
    return own.dimensions == 1 && (texture.resource != Resource::Array || own.layered);
  }
  if (texture.resource == Resource::Linear || asked.cubemap != own.cubemap) {
    return false;
  }
  // One dimension is the first row of two, and one layer the first of several.
  const auto is_planar = [](const TextureShape& shape) {
    return shape.dimensions == 2 || shape == TextureShape{1};
  };
  return is_planar(asked) ? is_planar(own) : asked.dimensions == own.dimensions;
}

std::string describe_shape(const Texture& texture) {
  const TextureShape& shape = texture.shape;
  if (texture.resource == Resource::Linear) {
    return "linear memory, which only tex1Dfetch reads";
  }
  return fmt::format("a {}{}", shape.layered ? "layered " : "",
                     shape.cubemap ? "cubemap" : fmt::format("{}D array", shape.dimensions));
}

/// One warp's access.
class TextureUnit {
 public:
  TextureUnit(BlockState& block, unsigned warp, Location location, const TextureFetch& fetch,
              AccessRecord& record)
      : block_(block), warp_(warp), location_(location), fetch_(fetch), record_(record) {}

  Texels run() {
    Texels texels{};
    for (const unsigned lane : SetBits(fetch_.lanes)) {
      lane_ = lane;
      if (texture_ == nullptr || fetch_.handles[lane] != handle_) {
        find_object();
      }
      record_.addresses[lane] = 0;
      const Texel texel = fetch_.is_surface() ? access_surface() : fetch_texel();
      for (unsigned channel = 0; channel < texel.size(); ++channel) {
        texels[channel][lane] = texel[channel];
      }
    }
    return texels;
  }

 private:
  const char* verb() const {
    if (!fetch_.is_surface()) {
      return "fetches from";
    }
    return fetch_.kind == FetchKind::SurfaceLoad ? "reads from" : "writes to";
  }
  const char* noun() const { return fetch_.is_surface() ? "surface" : "texture"; }

  [[noreturn]] void fail(const std::string& what,
                         Fault::Kind kind = Fault::Kind::IllegalAddress) const {
    throw Fault(lane_, fmt::format("{} {}", verb(), what), kind);
  }

  void find_object() {
    handle_ = fetch_.handles[lane_];
    if (handle_ - 1 >= memory_.textures.size()) {
      fail(fmt::format("something that is not a {}; {}", noun(),
                       fetch_.is_surface()
                           ? "only a whole program can make one, with cudaCreateSurfaceObject"
                           : "make one with cudaCreateTextureObject, or for a single kernel pass "
                             "one as 'texture:float[N]'"));
    }
    texture_ = &memory_.textures[handle_ - 1];
    buffer_ = memory_.global.nearest(texture_->start);
    if (buffer_ == nullptr) {
      fail(fmt::format("a {} whose memory is not on the device", noun()));
    }
    if (texture_->use == Texture::Use::Destroyed) {
      fail(fmt::format("a {} of {} that was destroyed", noun(), quote(buffer_->name)));
    }
    if (const std::optional<std::string>& where = buffer_->freed_at) {
      fail(fmt::format("a {} of {}: a use after free, as that {}", noun(), quote(buffer_->name),
                       was_freed(*where)));
    }
    if ((texture_->use == Texture::Use::Surface) != fetch_.is_surface()) {
      fail(fmt::format("{} through an object that is not a {}", quote(buffer_->name), noun()));
    }
    if (!suits(*texture_, fetch_)) {
      fail(fmt::format("{} with the wrong number of coordinates or the wrong function: it is {}",
                       quote(buffer_->name), describe_shape(*texture_)));
    }
    start_ = std::min(texture_->start - buffer_->start, buffer_->size);
    record_.bytes = fetch_.is_surface() ? fetch_.bytes : texture_->texel_bytes();
  }

  void record(Address traced_offset) {
    record_.mask |= 1U << lane_;
    record_.addresses[lane_] = buffer_->traced_start + start_ + traced_offset;
  }

  Texel fetch_texel() {
    const Sample fetched = sample(*texture_, buffer_->bytes().subspan(start_), fetch_, lane_);
    if (fetched.overrun) {
      block_.stray({.lane = lane_,
                    .bytes = record_.bytes,
                    .address = texture_->start + *fetched.overrun,
                    .owner = buffer_},
                   warp_, location_);
    }
    if (fetched.traced_offset) {
      record(*fetched.traced_offset);
    }
    return fetched.channels;
  }

  /// The byte, the row and the slice.
  using Position = std::array<std::int64_t, 3>;

  Position surface_position() const {
    const auto coordinate = [this](unsigned axis) {
      return static_cast<std::int32_t>(fetch_.coordinates[axis][lane_]);
    };
    const auto layer = static_cast<std::int32_t>(fetch_.layers[lane_] & 0xffff);
    return {coordinate(0), coordinate(1), fetch_.shape.layered ? layer : coordinate(2)};
  }

  /// Such as "4 bytes at byte 28 of row 0 of 'image'".
  std::string describe(const Position& at) const {
    const TextureShape& shape = fetch_.shape;
    return fmt::format(
        "{} at byte {}{}{} of {}", count_of(fetch_.bytes, "byte"), at[0],
        shape.dimensions > 1 ? fmt::format(" of row {}", at[1]) : "",
        shape.layered || shape.dimensions > 2 ? fmt::format(" of slice {}", at[2]) : "",
        quote(buffer_->name));
  }

  /// Nothing if the access is outside, and its boundary mode drops it.
  std::optional<Position> bounded_position(const TextureLevel& level) const {
    const Position at = surface_position();
    const std::int64_t bytes = fetch_.bytes;
    if (at[0] % bytes != 0) {
      fail(fmt::format("{}, which is misaligned: a surface's x counts bytes, and not elements",
                       describe(at)),
           Fault::Kind::Misaligned);
    }
    const auto row_bytes = static_cast<std::int64_t>(level.size[0] * texture_->texel_bytes());
    const Position last{(row_bytes / bytes - 1) * bytes,
                        static_cast<std::int64_t>(level.size[1]) - 1,
                        static_cast<std::int64_t>(level.size[2]) - 1};
    Position within{};
    for (unsigned axis = 0; axis < at.size(); ++axis) {
      within[axis] = std::min(std::max<std::int64_t>(at[axis], 0), last[axis]);
    }
    if (within[0] >= 0 && (within == at || fetch_.boundary == TextureFetch::Boundary::Clamp)) {
      return within;
    }
    if (fetch_.boundary == TextureFetch::Boundary::Trap) {
      fail(fmt::format("{}, outside that surface's {} of {} of {}", describe(at),
                       count_of(level.size[2], "slice"), count_of(level.size[1], "row"),
                       count_of(static_cast<Word>(row_bytes), "byte")));
    }
    return std::nullopt;
  }

  Texel access_surface() {
    const TextureLevel& level = texture_->levels[0];
    const std::optional<Position> at = bounded_position(level);
    Texel data{};
    if (!at) {
      return data;
    }
    const TexelPlace place = place_of(*texture_, level, static_cast<Word>((*at)[0]),
                                      static_cast<Word>((*at)[1]), static_cast<Word>((*at)[2]));
    record(place.traced);
    std::uint8_t* bytes = buffer_->data.get() + start_ + place.stored;
    if (fetch_.kind == FetchKind::SurfaceLoad) {
      std::memcpy(data.data(), bytes, fetch_.bytes);
      return data;
    }
    for (unsigned word = 0; word < data.size(); ++word) {
      data[word] = fetch_.stored[word][lane_];
    }
    std::memcpy(bytes, data.data(), fetch_.bytes);
    return data;
  }

  BlockState& block_;
  const Memory& memory_ = block_.grid.memory;
  unsigned warp_;
  Location location_;
  const TextureFetch& fetch_;
  AccessRecord& record_;

  unsigned lane_ = 0;
  Word handle_ = 0;
  const Texture* texture_ = nullptr;
  const Buffer* buffer_ = nullptr;
  Word start_ = 0;  ///< Of the texture, in the buffer.
};

}  // namespace

Texels access_textures(BlockState& block, unsigned warp, Location location,
                       const TextureFetch& fetch, AccessRecord& record) {
  return TextureUnit(block, warp, location, fetch, record).run();
}

}  // namespace gpusim::ptx
