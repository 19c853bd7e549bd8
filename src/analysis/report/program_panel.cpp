#include "report/program_panel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "render/figures.hpp"
#include "render/program_screen.hpp"
#include "render/wording.hpp"
#include "report/page_cells.hpp"
#include "report/time_charts.hpp"

namespace gpusim {
namespace {

Json kind_row(const StepTotals& kind, const ProgramResult& program) {
  const std::string time = with_margin(kind.microseconds, format_time, kPageStyle);
  const bool overlap = format_time(kind.sum_us.value) != format_time(kind.microseconds.value);
  const std::string label =
      fmt::format("{} ({}): {}{}{}", kind.label, with_thousands(kind.count), time,
                  overlap ? " (" + marked(kind.sum_us, format_time) + " added up)" : "",
                  kind.bytes > 0 ? ", " + format_bytes(kind.bytes) : "");
  return share_row(label, percent_of_program(kind.microseconds, program));
}

}  // namespace

Json program_panel_of(const ProgramResult& program, const LaunchSchedule& schedule) {
  constexpr std::size_t kMostStreams = 32;
  const auto summary_row = [](const LabelledText& line) {
    return Json{{"label", line.label}, {"text", line.text}};
  };
  Json panel = {{"complete", !misses_work(program)},
                {"summary", transformed(describe_program(program, kPageStyle), summary_row)},
                {"notes", note_rows(program.notes)}};
  if (misses_work(program)) {
    return panel;
  }
  std::vector<StepTrack> streams = tracks_by_stream(program);
  if (streams.size() == 1) {
    streams.clear();  // It would show nothing that the engines do not.
  }
  const std::size_t stream_count = streams.size();
  streams.resize(std::min(stream_count, kMostStreams));
  const auto kind = [&program](const StepTotals& each) { return kind_row(each, program); };
  const auto track = [&](const StepTrack& each) {
    return Json{{"label", each.label}, {"lanes", draw_lanes(each, program, schedule)}};
  };
  panel.update(
      {{"ticks", transformed(std::vector{0.0, program.time_us / 2, program.time_us}, format_time)},
       {"kinds", transformed(totals_by_kind(program), kind)},
       {"engines", transformed(tracks_by_engine(program), track)},
       {"streams", transformed(streams, track)},
       {"streamsLeftOut", stream_count - streams.size()}});
  return panel;
}

}  // namespace gpusim
