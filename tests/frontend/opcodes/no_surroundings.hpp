#pragma once

#include <stdexcept>

#include "executor/surroundings.hpp"

namespace gpusim::sass {

/// For an instruction that must touch only registers.
class NoSurroundings : public Surroundings {
  [[noreturn]] static void refuse() { throw std::logic_error("it reaches outside the warp"); }

  Row special_register(Name /*name*/) override { refuse(); }
  LanePointers locate(const Access& /*access*/) override { refuse(); }
  Space space_of(Address /*generic*/) const override { refuse(); }
  Texels fetch(const TextureFetch& /*fetch*/) override { refuse(); }
};

}  // namespace gpusim::sass
