#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "gpusim/program.hpp"

namespace gpusim {

/// The steps of one stream or engine, in lanes so that none in a lane overlap.
struct StepTrack {
  std::string label;
  /// Each holds places in ProgramResult::steps, in order of time.
  std::vector<std::vector<std::size_t>> lanes;
};

/// The streams by number, and then the branches of graphs, whose numbers are their own.
std::vector<StepTrack> tracks_by_stream(const ProgramResult& program);
std::vector<StepTrack> tracks_by_engine(const ProgramResult& program);

}  // namespace gpusim
