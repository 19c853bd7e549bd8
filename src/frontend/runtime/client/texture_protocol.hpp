// What the client and the server say of CUDA arrays, textures and surfaces. Kinds, flags and modes
// are numbered as in the runtime API.
#pragma once

#include "protocol.hpp"

namespace gpusim::protocol {

struct ChannelFormat {
  int32_t bits[4];
  int32_t kind;
};

struct ArrayFacts {
  ChannelFormat format;
  Extent extent;  ///< 0 in each dimension that it lacks.
  uint32_t flags;
};

struct ResourceFacts {
  enum class Type : int32_t { Array, MipmappedArray, Linear, Pitched };

  Type type;
  uint64_t handle;  ///< The array, or the pointer. The rest is only for a pointer.
  ChannelFormat format;
  uint64_t width;  ///< In bytes if it is Linear, and otherwise in texels.
  uint64_t height;
  uint64_t pitch;
};

/// Read modes. The first is cudaReadModeNormalizedFloat, and the others are the driver's two.
constexpr int32_t kReadScaled = 1;
constexpr int32_t kReadIntegers = -2;
constexpr int32_t kReadScaledIfNarrow = -1;

struct SamplingFacts {
  int32_t address_modes[3];
  int32_t filter;
  int32_t read_mode;
  int32_t srgb;
  float border[4];
  int32_t normalized;
  uint32_t anisotropy;
  int32_t mipmap_filter;
  float level_bias;
  float least_level;
  float most_level;
  int32_t exact_trilinear;
  int32_t seamless;
};

struct ViewFacts {
  int32_t format;
  Extent extent;
  uint32_t first_level;
  uint32_t last_level;
  uint32_t first_layer;
  uint32_t last_layer;
};

struct TextureFacts {
  ResourceFacts resource;
  SamplingFacts sampling;
  ViewFacts view;
  bool has_view;
};

}  // namespace gpusim::protocol
