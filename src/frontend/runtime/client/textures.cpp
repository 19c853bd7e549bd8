// Texture and surface objects.
#include "arrays.hpp"

namespace gpusim::client {

ResourceFacts resource_facts(const cudaResourceDesc& resource) {
  ResourceFacts facts{static_cast<ResourceFacts::Type>(resource.resType)};
  const auto& linear = resource.res.linear;
  const auto& pitched = resource.res.pitch2D;
  if (resource.resType == cudaResourceTypeLinear) {
    return {facts.type, address_of(linear.devPtr), channel_format(linear.desc), linear.sizeInBytes};
  }
  if (resource.resType == cudaResourceTypePitch2D) {
    return {facts.type,     address_of(pitched.devPtr), channel_format(pitched.desc), pitched.width,
            pitched.height, pitched.pitchInBytes};
  }
  facts.handle = address_of(resource.res.array.array);  // A mipmapped one has the same place.
  return facts;
}

namespace {

void describe(cudaResourceDesc& resource, const TextureFacts& object) {
  const ResourceFacts& facts = object.resource;
  resource.resType = static_cast<cudaResourceType>(facts.type);
  void* const start = reinterpret_cast<void*>(facts.handle);
  if (resource.resType == cudaResourceTypeLinear) {
    resource.res.linear = {start, channel_descriptor(facts.format), facts.width};
  } else if (resource.resType == cudaResourceTypePitch2D) {
    resource.res.pitch2D = {start, channel_descriptor(facts.format), facts.width, facts.height,
                            facts.pitch};
  } else {
    resource.res.array.array = static_cast<cudaArray_t>(start);
  }
}

/// Calls `visit` with each member of a cudaTextureDesc, and its counterpart.
template <typename Description, typename Facts, typename Visit>
void for_each_sampling_member(Description& sampling, Facts& facts, Visit visit) {
  visit(sampling.addressMode, facts.address_modes);
  visit(sampling.filterMode, facts.filter);
  visit(sampling.readMode, facts.read_mode);
  visit(sampling.sRGB, facts.srgb);
  visit(sampling.borderColor, facts.border);
  visit(sampling.normalizedCoords, facts.normalized);
  visit(sampling.maxAnisotropy, facts.anisotropy);
  visit(sampling.mipmapFilterMode, facts.mipmap_filter);
  visit(sampling.mipmapLevelBias, facts.level_bias);
  visit(sampling.minMipmapLevelClamp, facts.least_level);
  visit(sampling.maxMipmapLevelClamp, facts.most_level);
  visit(sampling.disableTrilinearOptimization, facts.exact_trilinear);
#if CUDART_VERSION >= 11080
  visit(sampling.seamlessCubemap, facts.seamless);
#endif
}

template <typename To, typename From>
void copy_member(To& to, const From& from) {
  static_assert(sizeof to == sizeof from);
  memcpy(&to, &from, sizeof to);
}

void describe(cudaTextureDesc& sampling, const TextureFacts& object) {
  for_each_sampling_member(sampling, object.sampling,
                           [](auto& member, const auto& fact) { copy_member(member, fact); });
}

void describe(cudaResourceViewDesc& view, const TextureFacts& object) {
  const ViewFacts& facts = object.view;
  if (object.has_view) {
    view = {static_cast<cudaResourceViewFormat>(facts.format),
            facts.extent.width,
            facts.extent.height,
            facts.extent.depth,
            facts.first_level,
            facts.last_level,
            facts.first_layer,
            facts.last_layer};
  }
}

template <typename Description>
cudaError_t get_description(const char* api, Description* description, uint64_t object) {
  if (description == nullptr) {
    return fail(api, cudaErrorInvalidValue);
  }
  TextureFacts facts;
  const cudaError_t error = call(api, "texture facts", out(&facts), object);
  if (error == cudaSuccess) {
    memset(description, 0, sizeof *description);
    describe(*description, facts);
  }
  return error;
}

}  // namespace
}  // namespace gpusim::client

extern "C" {

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* object, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling,
                                    const cudaResourceViewDesc* view) {
  if (resource == nullptr || sampling == nullptr) {
    return fail(__func__,
                resource == nullptr ? cudaErrorInvalidValue : cudaErrorInvalidResourceHandle);
  }
  TextureFacts facts{resource_facts(*resource)};
  for_each_sampling_member(*sampling, facts.sampling,
                           [](const auto& member, auto& fact) { copy_member(fact, member); });
  add_view(facts, view);
  return call(__func__, "create texture", out(object), facts);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* object, const cudaResourceDesc* resource) {
  return resource == nullptr
             ? fail(__func__, cudaErrorInvalidValue)
             : call(__func__, "create surface", out(object), resource_facts(*resource));
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
  return call(__func__, "destroy texture", object);
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object) {
  return call(__func__, "destroy texture", object);
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaTextureObject_t object) {
  return get_description(__func__, resource, object);
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaSurfaceObject_t object) {
  return get_description(__func__, resource, object);
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling, cudaTextureObject_t object) {
  return get_description(__func__, sampling, object);
}

cudaError_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc* view,
                                                 cudaTextureObject_t object) {
  return get_description(__func__, view, object);
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* texels,
                                                 const cudaChannelFormatDesc* format, int device) {
  return format == nullptr
             ? fail(__func__, cudaErrorInvalidValue)
             : call(__func__, "linear texture limit", out(texels), channel_format(*format), device);
}

}  // extern "C"
