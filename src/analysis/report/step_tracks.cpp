#include "report/step_tracks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/lists.hpp"
#include "render/program_screen.hpp"
#include "render/program_time.hpp"

namespace gpusim {
namespace {

StepTrack track_of(std::string label, const std::vector<std::size_t>& places,
                   const ProgramResult& program) {
  const std::vector<TimeSpan> spans =
      transformed(places, [&](std::size_t place) { return span_of(program.steps[place]); });
  const std::vector<std::size_t> lanes = assign_lanes(spans);
  StepTrack track{std::move(label)};
  track.lanes.resize(std::ranges::max(lanes) + 1);
  for (const std::size_t span : order_by_start(spans)) {
    track.lanes[lanes[span]].push_back(places[span]);
  }
  return track;
}

/// A track for each key that a step has, in the order of the keys.
template <typename Key>
std::vector<StepTrack> tracks_by(const ProgramResult& program, Key (*key_of)(const ProgramStep&),
                                 std::string (*label)(Key)) {
  std::map<Key, std::vector<std::size_t>> places;
  for (std::size_t place = 0; place < program.steps.size(); ++place) {
    places[key_of(program.steps[place])].push_back(place);
  }
  return transformed(places, [&](const auto& entry) {
    return track_of(label(entry.first), entry.second, program);
  });
}

/// Whether it is a branch of a graph, and its number.
using StreamKey = std::pair<bool, std::uint64_t>;

StreamKey stream_of(const ProgramStep& step) {
  return {step.graph != 0, step.stream};
}

std::string label_of_stream(StreamKey stream) {
  const auto [in_graph, number] = stream;
  if (in_graph) {
    return fmt::format("Graph branch {}", number);
  }
  return number == 0 ? "Default stream" : fmt::format("Stream {}", number);
}

Engine engine_of(const ProgramStep& step) {
  return step.engine;
}

}  // namespace

std::vector<StepTrack> tracks_by_stream(const ProgramResult& program) {
  return tracks_by(program, stream_of, label_of_stream);
}

std::vector<StepTrack> tracks_by_engine(const ProgramResult& program) {
  return tracks_by<Engine>(program, engine_of, label_of);
}

}  // namespace gpusim
