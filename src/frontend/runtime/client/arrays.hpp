// What the areas that use CUDA arrays share.
#pragma once

#include "client.hpp"
#include "texture_protocol.hpp"

namespace gpusim::client {

inline ChannelFormat channel_format(const cudaChannelFormatDesc& format) {
  return {{format.x, format.y, format.z, format.w}, format.f};
}

inline cudaChannelFormatDesc channel_descriptor(const ChannelFormat& format) {
  const int32_t* bits = format.bits;
  return {bits[0], bits[1], bits[2], bits[3], static_cast<cudaChannelFormatKind>(format.kind)};
}

ResourceFacts resource_facts(const cudaResourceDesc& resource);

/// The runtime's view or the driver's, or null.
template <typename View>
void add_view(TextureFacts& facts, const View* view) {
  if (view != nullptr) {
    facts.has_view = true;
    facts.view = {view->format,           {view->width, view->height, view->depth},
                  view->firstMipmapLevel, view->lastMipmapLevel,
                  view->firstLayer,       view->lastLayer};
  }
}

inline Operand array_operand(const void* array, size_t x, size_t y) {
  return {Operand::Kind::Array, address_of(array), x, y};
}

}  // namespace gpusim::client
