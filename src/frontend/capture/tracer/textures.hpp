#pragma once

#include <sanitizer.h>

#include <string_view>

namespace gpusim::capture::tracer {

/// Notes the shape of an array that a call has made.
void follow_arrays(std::string_view name, const Sanitizer_CallbackData& call);

/// Describes a new texture object. One with mipmaps, layers, three dimensions or a packed format is
/// given a width of 0, which says that its layout is not known.
void journal_texture(CUtexObject texture, const CUDA_RESOURCE_DESC& resource,
                     const CUDA_TEXTURE_DESC& sampling);

}  // namespace gpusim::capture::tracer
