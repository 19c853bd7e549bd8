#include "textures.hpp"

// After sanitizer.h, which brings the types that it uses.
#include <generated_cuda_meta.h>

#include <algorithm>
#include <cstdint>

#include "calls.hpp"
#include "journal.hpp"

namespace gpusim::capture::tracer {
namespace {

struct Layout {
  const char* kind = "linear";
  std::uint64_t start = 0;  ///< An array's address is hidden, so its handle stands for it.
  std::uint64_t texel_bytes = 0;
  std::uint64_t width = 0;
  std::uint64_t height = 0;
  std::uint64_t pitch = 0;
};

/// 0 for a format that packs its channels.
std::uint64_t channel_bytes(CUarray_format format) {
  switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8:
      return 1;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF:
      return 2;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT:
      return 4;
    default:
      return 0;
  }
}

using Arrays = HandleTable<CUarray, CUDA_ARRAY3D_DESCRIPTOR>;
using Mipmaps = HandleTable<CUmipmappedArray, CUDA_ARRAY3D_DESCRIPTOR>;

void follow_level(const cuMipmappedArrayGetLevel_params& asked) {
  if (auto shape = Mipmaps::of_process().find(asked.hMipmappedArray)) {
    for (std::size_t* side : {&shape->Width, &shape->Height}) {
      *side = *side == 0 ? 0 : std::max<std::size_t>(*side >> asked.level, 1);
    }
    Arrays::of_process().set(*asked.pLevelArray, *shape);
  }
}

Layout layout_of(CUarray array) {
  const std::optional<CUDA_ARRAY3D_DESCRIPTOR> shape = Arrays::of_process().find(array);
  if (!shape || shape->Depth != 0) {
    return {};
  }
  return {"array", reinterpret_cast<std::uintptr_t>(array),
          channel_bytes(shape->Format) * shape->NumChannels, shape->Width, shape->Height};
}

Layout layout_of(const CUDA_RESOURCE_DESC& resource) {
  if (resource.resType == CU_RESOURCE_TYPE_LINEAR) {
    const auto& line = resource.res.linear;
    const std::uint64_t bytes = channel_bytes(line.format) * line.numChannels;
    return {"linear", line.devPtr, bytes, bytes == 0 ? 0 : line.sizeInBytes / bytes};
  }
  if (resource.resType == CU_RESOURCE_TYPE_PITCH2D) {
    const auto& rows = resource.res.pitch2D;
    const std::uint64_t bytes = channel_bytes(rows.format) * rows.numChannels;
    return {"linear", rows.devPtr, bytes, rows.width, rows.height, rows.pitchInBytes};
  }
  return resource.resType == CU_RESOURCE_TYPE_ARRAY ? layout_of(resource.res.array.hArray)
                                                    : Layout();
}

}  // namespace

void follow_arrays(std::string_view name, const Sanitizer_CallbackData& call) {
  if (name == "cuArray3DCreate_v2") {
    const auto& made = parameters_of<cuArray3DCreate_v2_params>(call);
    Arrays::of_process().set(*made.pHandle, *made.pAllocateArray);
  } else if (name == "cuArrayCreate_v2") {
    const auto& made = parameters_of<cuArrayCreate_v2_params>(call);
    const CUDA_ARRAY_DESCRIPTOR& flat = *made.pAllocateArray;
    Arrays::of_process().set(*made.pHandle,
                             {flat.Width, flat.Height, 0, flat.Format, flat.NumChannels, 0});
  } else if (name == "cuArrayDestroy") {
    Arrays::of_process().erase(parameters_of<cuArrayDestroy_params>(call).hArray);
  } else if (name == "cuMipmappedArrayCreate") {
    const auto& made = parameters_of<cuMipmappedArrayCreate_params>(call);
    Mipmaps::of_process().set(*made.pHandle, *made.pMipmappedArrayDesc);
  } else if (name == "cuMipmappedArrayGetLevel") {
    follow_level(parameters_of<cuMipmappedArrayGetLevel_params>(call));
  }
}

void journal_texture(CUtexObject texture, const CUDA_RESOURCE_DESC& resource,
                     const CUDA_TEXTURE_DESC& sampling) {
  const Layout layout = layout_of(resource);
  journal("texture", getpid(), texture, layout.kind, layout.start, layout.texel_bytes,
          layout.texel_bytes == 0 ? 0 : layout.width, layout.height, layout.pitch,
          sampling.addressMode[0], sampling.addressMode[1],
          sampling.filterMode == CU_TR_FILTER_MODE_LINEAR,
          (sampling.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0);
}

}  // namespace gpusim::capture::tracer
