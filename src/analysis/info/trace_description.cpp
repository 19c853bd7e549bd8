#include "info/trace_description.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "base/kernel_name.hpp"
#include "base/text.hpp"
#include "config/document.hpp"
#include "gpusim/capture.hpp"
#include "info/tensor_map_list.hpp"
#include "render/figures.hpp"
#include "render/json.hpp"
#include "render/layout.hpp"
#include "render/wording.hpp"
#include "trace/profile.hpp"
#include "trace/text/vocabulary.hpp"

namespace gpusim {
namespace {

constexpr std::size_t kMostLaunchesListed = 40;
constexpr std::size_t kMostNotesShown = 20;

using enum Table::Align;

std::string launch_table(const std::vector<KernelInfo>& kernels) {
  Table table({{"#"},
               {"kernel", Shrink},
               {"grid"},
               {"cluster"},
               {"block"},
               {"registers"},
               {"shared"},
               {"warp instructions"}});
  for (const KernelInfo& kernel : kernels) {
    table.add_row({std::to_string(kernel.number), printable(short_kernel_name(kernel.name)),
                   format_shape(kernel.grid),
                   kernel.cluster != Dim3{} ? format_shape(kernel.cluster) : "",
                   format_shape(kernel.block), std::to_string(kernel.registers_per_thread),
                   format_bytes(kernel.shared_bytes), with_thousands(kernel.warp_instructions)});
  }
  return table.render();
}

std::string name_table(const Trace& trace) {
  std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> totals;
  for (std::size_t place = 0; place < trace.kernel_count(); ++place) {
    const KernelInfo kernel = trace.kernel(place);
    auto& [launches, instructions] = totals[kernel.name];
    ++launches;
    instructions += kernel.warp_instructions;
  }
  Table table({{"kernel", Shrink}, {"launches"}, {"warp instructions"}});
  for (const auto& [name, total] : totals) {
    table.add_row({printable(short_kernel_name(name)), with_thousands(total.first),
                   with_thousands(total.second)});
  }
  return table.render() + "--all lists every launch.\n";
}

KernelProfile profile_of_all(const TraceFile& file, TensorMapList& maps) {
  KernelProfile all;
  for (std::size_t index = 0; index < file.kernel_count(); ++index) {
    const KernelReader kernel = file.open_kernel(index);
    const KernelProfile profile = profile_of(kernel);
    maps.add(kernel, profile);
    all.has_control_fields = all.has_control_fields || profile.has_control_fields;
    all.has_source_lines = all.has_source_lines || profile.has_source_lines;
    for (const auto& [kind, counts] : profile.accesses) {
      all.accesses[kind] += counts;
    }
  }
  return all;
}

std::string access_table(const KernelProfile& profile) {
  Table table({{"access", Left}, {"warp instructions"}, {"lanes each"}, {"requested"}});
  for (const auto& [kind, counts] : profile.accesses) {
    const double lanes =
        static_cast<double>(counts.lanes) / static_cast<double>(counts.instructions);
    table.add_row({kind, with_thousands(counts.instructions),
                   counts.lanes > 0 ? fmt::format("{:.1f}", lanes) : "-",
                   counts.lanes > 0 ? format_bytes(static_cast<double>(counts.bytes)) : "-"});
  }
  return table.empty() ? "" : "\n" + table.render();
}

bool has_direction(const Event& event) {
  return event.kind == Event::Kind::Copy || event.kind == Event::Kind::Prefetch;
}

std::string row_of(const Event& event) {
  const std::string_view name = vocabulary::name_of(vocabulary::kEvents, event.kind);
  if (event.kind == Event::Kind::OutsideRange) {
    return "launch outside the range";
  }
  if (event.kind == Event::Kind::Priority) {
    return fmt::format("{} {}", name, event.priority);
  }
  return fmt::format(
      "{} {}", name,
      has_direction(event) ? vocabulary::name_of(vocabulary::kDirections, event.direction) : "");
}

std::string event_table(const std::vector<Event>& events) {
  std::map<std::string, std::pair<std::uint64_t, double>> totals;
  for (const Event& event : events) {
    if (event.kind != Event::Kind::Launch && event.kind != Event::Kind::GraphEnd) {
      auto& [count, bytes] = totals[row_of(event)];
      count += event.kind == Event::Kind::OutsideRange ? event.launches : 1;
      bytes += static_cast<double>(event.bytes);
    }
  }
  Table table({{"host event", Left}, {"count"}, {"size"}});
  for (const auto& [kind, total] : totals) {
    table.add_row(
        {kind, with_thousands(total.first), total.second > 0 ? format_bytes(total.second) : ""});
  }
  return table.empty() ? "" : "\n" + table.render();
}

std::string origin_of(const TraceFile& file) {
  const Provenance& from = file.provenance();
  std::set<std::uint32_t> architectures;
  for (std::size_t place = 0; place < file.kernel_count(); ++place) {
    architectures.insert(file.kernel(place).architecture);
  }
  architectures.erase(0);
  std::vector<std::string> parts{from.gpu, from.driver.empty() ? "" : "driver " + from.driver,
                                 from.tool};
  for (const std::uint32_t architecture : architectures) {
    parts.push_back(fmt::format("sm_{}", architecture));
  }
  std::erase(parts, "");
  return parts.empty() ? "" : labelled("Recorded", printable(join(parts, ", ")));
}

std::string notes_of(const Trace& trace) {
  std::string text;
  for (const Note& note : trace.notes()) {
    text += format_note(note, {});
  }
  std::set<std::string> seen;
  for (std::size_t place = 0; place < trace.kernel_count(); ++place) {
    const KernelInfo kernel = trace.kernel(place);
    for (const Note& note : kernel.notes) {
      if (seen.insert(note.text).second && seen.size() <= kMostNotesShown) {
        const std::string subject =
            trace.kernel_count() > 1 ? fmt::format("Kernel {}: ", kernel.number) : "";
        text += format_note({note.level, subject + note.text}, {});
      }
    }
  }
  if (seen.size() > kMostNotesShown) {
    text += fmt::format("--json has {} more.\n", with_thousands(seen.size() - kMostNotesShown));
  }
  return text.empty() ? "" : "\n" + text;
}

Json kernel_as_json(const KernelReader& reader) {
  const KernelInfo& kernel = reader.info();
  const KernelProfile profile = profile_of(reader);
  Json accesses = Json::object();
  for (const auto& [kind, counts] : profile.accesses) {
    accesses[kind] = {
        {"instructions", counts.instructions}, {"lanes", counts.lanes}, {"bytes", counts.bytes}};
  }
  Json json = json_of(kernel);
  json.update({{"architecture", kernel.architecture},
               {"recorded_blocks", kernel.recorded_blocks},
               {"warp_instructions", kernel.warp_instructions},
               {"thread_instructions", profile.thread_instructions},
               {"static_instructions", profile.static_instructions},
               {"has_control_fields", profile.has_control_fields},
               {"has_source_lines", profile.has_source_lines},
               {"accesses", accesses},
               {"tensor_maps", tensor_maps_as_json(reader, profile)},
               {"notes", json_of(kernel.notes)}});
  return json;
}

Json event_as_json(const Event& event) {
  if (event.kind == Event::Kind::Launch) {
    return {{"kind", "launch"}, {"kernel", event.kernel}, {"stream", event.stream}};
  }
  Json json{{"kind", vocabulary::name_of(vocabulary::kEvents, event.kind)},
            {"stream", event.stream},
            {"address", fmt::format("{:#x}", event.address)},
            {"bytes", event.bytes}};
  if (has_direction(event)) {
    json["direction"] = vocabulary::name_of(vocabulary::kDirections, event.direction);
    json["source"] = fmt::format("{:#x}", event.source);
    json["pinned"] = event.pinned;
  } else if (event.kind == Event::Kind::Allocate) {
    json["name"] = event.name;
    json["managed"] = event.managed;
  } else if (event.kind == Event::Kind::Priority) {
    json["priority"] = event.priority;
  } else if (event.kind == Event::Kind::OutsideRange) {
    json["launches"] = event.launches;
  } else if (event.marker != 0) {
    json["event"] = event.marker;
  }
  return json;
}

/// Adds a member to the outermost object, making each item of its list only as it is written.
void write_list(std::ostream& out, std::string_view key, std::size_t count,
                const std::function<Json(std::size_t)>& item_at) {
  constexpr std::string_view kNewLine = "\n    ";
  out << ",\n  \"" << key << "\": [";
  for (std::size_t place = 0; place < count; ++place) {
    out << (place == 0 ? "" : ",") << kNewLine
        << replace_all(dump(item_at(place), 2), "\n", kNewLine);
  }
  out << (count == 0 ? "]" : "\n  ]");
}

}  // namespace

std::string launches_as_text(const std::vector<KernelInfo>& launches) {
  // Consecutive launches of one kernel with one shape share a row.
  const auto starts_row = [](const KernelInfo& before, const KernelInfo& next) {
    return next.number != before.number + 1 || next.name != before.name ||
           next.grid != before.grid || next.block != before.block || next.stream != before.stream;
  };
  Table table({{"Launch"}, {"Grid"}, {"Block"}, {"Stream"}, {"Kernel", Shrink}});
  for (auto first = launches.begin(); first != launches.end();) {
    const auto last =
        std::min(std::adjacent_find(first, launches.end(), starts_row), launches.end() - 1);
    table.add_row(
        {std::to_string(first->number) + (last != first ? fmt::format("-{}", last->number) : ""),
         format_shape(first->grid), format_shape(first->block), std::to_string(first->stream),
         printable(short_kernel_name(first->name))});
    first = last + 1;
  }
  return table.render();
}

void describe_trace(const Trace& trace, bool every_launch, std::ostream& out) {
  TensorMapList maps(every_launch);
  const KernelProfile all = profile_of_all(trace.file(), maps);
  std::uint64_t instructions = 0;
  for (std::size_t place = 0; place < trace.kernel_count(); ++place) {
    instructions += trace.kernel(place).warp_instructions;
  }
  out << labelled("Format", trace.format()) << origin_of(trace.file())
      << labelled("Holds", fmt::format("{}, {}; {} scheduling fields, {} source lines",
                                       count_of(trace.kernel_count(), "kernel"),
                                       count_of(instructions, "warp instruction"),
                                       all.has_control_fields ? "with" : "no",
                                       all.has_source_lines ? "with" : "no"))
      << '\n'
      << (every_launch || trace.kernel_count() <= kMostLaunchesListed
              ? launch_table(trace.kernels())
              : name_table(trace))
      << access_table(all) << maps.render() << event_table(trace.file().events())
      << notes_of(trace);
}

void describe_trace_as_json(const Trace& trace, std::ostream& out) {
  const TraceFile& file = trace.file();
  const Provenance& from = file.provenance();
  const Json json{{"schema", kResultSchema},
                  {"format", trace.format()},
                  {"recorded", {{"gpu", from.gpu}, {"driver", from.driver}, {"tool", from.tool}}},
                  {"notes", json_of(trace.notes())}};
  const std::string opening = dump(json, 2);
  out << opening.substr(0, opening.rfind('\n'));
  write_list(out, "kernels", file.kernel_count(),
             [&](std::size_t place) { return kernel_as_json(file.open_kernel(place)); });
  write_list(out, "events", file.events().size(),
             [&](std::size_t place) { return event_as_json(file.events()[place]); });
  out << "\n}\n";
}

}  // namespace gpusim
