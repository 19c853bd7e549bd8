// What a warp of machine code gets from a texture or a surface.

#include "emulate/execute/texture.hpp"
#include "emulate/machine/thread_space.hpp"

namespace gpusim::ptx {

sass::Texels ThreadSpace::fetch(const sass::TextureFetch& fetch) {
  return access_textures(launch_.block, warp_, launch_.location_of(place), fetch, records_[0]);
}

}  // namespace gpusim::ptx
