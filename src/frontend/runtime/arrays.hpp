// CUDA arrays, plain and mipmapped. Each is one buffer of device memory.
#pragma once

#include <vector>

#include "isa/texture.hpp"
#include "runtime/client/texture_protocol.hpp"
#include "runtime/device.hpp"
#include "runtime/handles.hpp"

namespace gpusim::runtime {

/// A texture with only its format set. Throws CudaError if no texture has that format.
Texture texture_of_format(const protocol::ChannelFormat& format);

struct CudaArray {
  protocol::ArrayFacts facts{};
  Texture texture;  ///< With no sampling mode set.
  /// The plain array for each level, if it is mipmapped.
  std::vector<Handle> level_arrays;
  bool is_level = false;  ///< Of a mipmapped array, which owns its memory.
};

class Arrays {
 public:
  explicit Arrays(Device& device);

  Handle allocate(const Origin& origin, const protocol::ArrayFacts& facts);
  /// The number of levels is brought into the range that the extent allows.
  Handle allocate_mipmapped(const Origin& origin, const protocol::ArrayFacts& facts,
                            unsigned levels);
  void free(const Origin& origin, Handle handle, bool is_mipmapped);
  /// Throws CudaError unless the handle is that of a live array of that kind.
  const CudaArray& at(Handle handle, bool is_mipmapped = false) const;

 private:
  CudaArray make(const Origin& origin, const protocol::ArrayFacts& facts, unsigned levels);

  Device& device_;
  Handles<CudaArray> arrays_;
};

}  // namespace gpusim::runtime
