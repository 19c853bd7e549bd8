#include "sweep/store.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "base/environment.hpp"
#include "base/lists.hpp"
#include "base/output_file.hpp"
#include "base/read_text.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "render/json.hpp"
#include "render/program_estimates.hpp"
#include "sweep/digest.hpp"

namespace gpusim::sweep {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kResultSuffix = ".result";
constexpr std::string_view kSlurmFolder = "slurm";

std::string result_name(const Run& run) {
  return run.key + std::string(kResultSuffix);
}

std::string mark_name(const Run& run, Store::Mark kind) {
  return run.key + (kind == Store::Mark::Failure ? ".failure" : ".task");
}

/// A result, a mark, what a killed process left of either, or Slurm's folder.
bool is_written_by_sweeps(const fs::path& entry) {
  const std::string name = entry.filename().string();
  const std::string shown = name.substr(name.starts_with('.') ? 1 : 0);
  return name == kSlurmFolder || is_digest(shown.substr(0, shown.find('.')));
}

std::optional<StoredBuild> survey_build(const fs::path& folder) {
  std::error_code unreadable;
  if (!is_digest(folder.filename().string()) || !fs::is_directory(folder, unreadable)) {
    return std::nullopt;
  }
  StoredBuild build{folder, folder.filename() == source_digest()};
  for (const fs::path& entry : fs::directory_iterator(folder, unreadable)) {
    if (!is_written_by_sweeps(entry)) {
      return std::nullopt;
    }
    build.runs += entry.extension() == kResultSuffix ? 1 : 0;
  }
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder, unreadable)) {
    const std::uintmax_t bytes = entry.file_size(unreadable);
    build.bytes += unreadable ? 0 : bytes;
  }
  return build;
}

Json encode_notes(const std::vector<Note>& notes) {
  return transformed(notes, [](const Note& note) { return Json::array({note.level, note.text}); });
}

std::vector<Note> decode_notes(const Json& list) {
  return transformed(list, [](const Json& note) { return Note{note.at(0), note.at(1)}; });
}

/// JSON has null for NaN, which is an unknown value.
double decode_number(const Json& number) {
  return number.is_null() ? std::numeric_limits<double>::quiet_NaN() : number.get<double>();
}

ProgramStep decode_step(const Json& times) {
  return {.start_us = times.at(0), .time_us = times.at(1), .launch_us = times.at(2)};
}

Json encode_interval(const std::optional<Interval>& interval) {
  return interval ? Json::array({interval->low, interval->high}) : Json();
}

std::optional<Interval> decode_interval(const Json& ends) {
  return ends.is_null()
             ? std::nullopt
             : std::optional(Interval{decode_number(ends.at(0)), decode_number(ends.at(1))});
}

KernelResult decode_kernel(const Json& json, const KernelInfo& kernel) {
  KernelResult result{.kernel = kernel,
                      .metrics = {kernel_metrics(), transformed(json.at("metrics"), decode_number),
                                  transformed(json.at("intervals"), decode_interval)},
                      .occupancy = {.limit = json.at("occupancy_limit")},
                      .notes = decode_notes(json.at("notes"))};
  if (json.contains("bottleneck")) {
    const Json& found = json.at("bottleneck");
    result.bottleneck = {found.at(0), found.at(1), found.at(2),
                         transformed(found.at(3), [](const Json& relief) {
                           return Relief{relief.at(0), relief.at(1)};
                         })};
  }
  if (json.contains("sampling")) {
    const Json& sampling = json.at("sampling");
    result.sampling = {sampling.at(0), sampling.at(1), sampling.at(2), sampling.at(3)};
  }
  return result;
}

}  // namespace

fs::path default_store() {
  for (const auto& [variable, below] :
       {std::pair{"XDG_CACHE_HOME", "gpusim/sweep"}, std::pair{"HOME", ".cache/gpusim/sweep"}}) {
    if (const std::string value = environment_variable(variable); value.starts_with('/')) {
      return fs::path(value) / below;
    }
  }
  throw InputError("cannot keep finished runs, as HOME is not set");
}

std::vector<StoredBuild> stored_builds(const fs::path& store) {
  std::vector<StoredBuild> builds;
  std::error_code unreadable;
  for (const fs::path& entry : fs::directory_iterator(store, unreadable)) {
    if (const std::optional<StoredBuild> build = survey_build(entry)) {
      builds.push_back(*build);
    }
  }
  return builds;
}

Store Store::open(const SweepOptions& options, Use use) {
  // The first folder is made when it is written to; the others are only read.
  for (std::size_t place = use == Use::ReadOnly ? 0 : 1; place < options.stores.size(); ++place) {
    if (std::error_code unreadable; !fs::is_directory(options.stores[place], unreadable)) {
      throw InputError("there is no store to read at " + quote(options.stores[place].string()));
    }
  }
  if (!options.stores.empty()) {
    return Store(options.stores);
  }
  try {
    Store store({default_store()});
    store.open_for_writing();
    return store;
  } catch (const InputError& error) {
    const std::string advice = fmt::format("{}; --store names another folder", error.what());
    if (use != Use::Alone) {
      throw InputError(advice);
    }
    options.log.warning(advice);
  }
  const auto temporary = std::make_shared<TemporaryFolder>();
  Store store({temporary->path()});
  store.temporary_ = temporary;
  return store;
}

fs::path Store::own_folder() const {
  return folder() / source_digest();
}

void Store::open_for_writing() const {
  std::error_code error;
  fs::create_directories(own_folder(), error);
  if (!error && ::access(own_folder().c_str(), W_OK) != 0) {
    error = {errno, std::generic_category()};
  }
  if (error) {
    throw InputError(fmt::format("cannot keep finished runs in '{}': {}",
                                 printable(folder().string()), error.message()));
  }
}

fs::path Store::slurm_folder() const {
  return fs::absolute(own_folder()) / kSlurmFolder;
}

bool Store::has_other_builds() const {
  return std::ranges::any_of(folders_, [](const fs::path& folder) {
    return std::ranges::any_of(stored_builds(folder), [](const StoredBuild& build) {
      return !build.is_current && build.runs > 0;
    });
  });
}

Work Store::find_work(const Plan& plan, const Shard& shard) const {
  if (shard.number == 0 || shard.number > shard.count) {
    throw InputError(fmt::format("there is no shard {} of {}", shard.number, shard.count));
  }
  Work work;
  std::set<std::string_view> seen;
  for (std::size_t place = 0; place < plan.runs.size(); ++place) {
    const Run& run = plan.runs[place];
    if (!shard.has(place) || !seen.insert(run.key).second) {
      continue;
    }
    if (read_result(run)) {
      ++work.stored;
    } else {
      work.missing.push_back(run);
    }
  }
  return work;
}

std::optional<std::string> Store::read_result(const Run& run) const {
  for (const fs::path& folder : folders_) {
    const std::string text = read_text(folder / source_digest() / result_name(run));
    const std::size_t end = text.find('\n');
    std::string lines = text.substr(end + 1);
    if (end != std::string::npos && text.substr(0, end) == digest_of(run.key + lines)) {
      return lines;
    }
  }
  return std::nullopt;
}

std::optional<StoredRun> Store::load(const Run& run, const Workload& workload) const {
  const std::optional<std::string> text = read_result(run);
  if (!text) {
    return std::nullopt;
  }
  const std::vector<std::string_view> lines = split(trim(*text), '\n');
  const Json program = Json::parse(lines.back());
  StoredRun stored{.program = {.time_us = decode_number(program.at("time_us")),
                               .steps = transformed(program.at("kernels"), decode_step),
                               .notes = decode_notes(program.at("notes")),
                               .energy_uj = decode_number(program.at("energy_uj"))}};
  if (const std::optional<Interval> interval = decode_interval(program.at("interval"))) {
    stored.program.intervals = ProgramResult::Intervals{.time_us = *interval};
  }
  for (const std::size_t kernel : workload.kernels) {
    const Json line = Json::parse(lines.at(stored.kernels.size()));
    stored.kernels.push_back(decode_kernel(line, workload.trace.kernels()[kernel]));
  }
  return stored;
}

void Store::save(const Run& run, const std::string& lines) const {
  write_file(own_folder() / result_name(run), digest_of(run.key + lines) + "\n" + lines);
}

std::string Store::encode(const KernelResult& result) {
  Json json = {{"metrics", result.metrics.values()},
               {"intervals", transformed(result.metrics.intervals(), encode_interval)},
               {"occupancy_limit", result.occupancy.limit},
               {"notes", encode_notes(result.notes)}};
  if (result.bottleneck) {
    const auto& [name, explanation, close, reliefs] = *result.bottleneck;
    json["bottleneck"] =
        Json::array({name, explanation, close, transformed(reliefs, [](const Relief& relief) {
                       return Json::array({relief.name, relief.saved_us});
                     })});
  }
  if (result.sampling) {
    const auto& [method, simulated, like, reason] = *result.sampling;
    json["sampling"] = Json::array({method, simulated, like, reason});
  }
  return dump(json) + "\n";
}

std::string Store::encode(const ProgramResult& program) {
  Json kernels = Json::array();
  for (const ProgramStep& step : program.steps) {
    if (step.activity == Activity::Kernel) {
      kernels.push_back({step.start_us, step.time_us, step.launch_us});
    }
  }
  return dump({{"time_us", program.time_us},
               {"energy_uj", program.energy_uj},
               {"interval", encode_interval(duration_of(program).interval)},
               {"kernels", kernels},
               {"notes", encode_notes(program.notes)}}) +
         "\n";
}

std::optional<std::string> Store::mark(const Run& run, Mark kind) const {
  for (const fs::path& folder : folders_) {
    if (std::string text = read_text(folder / source_digest() / mark_name(run, kind));
        !text.empty()) {
      return text;
    }
  }
  return std::nullopt;
}

void Store::set_mark(const Run& run, Mark kind, const std::string& text) const {
  write_file(own_folder() / mark_name(run, kind), text);
}

void Store::clear_mark(const Run& run, Mark kind) const {
  std::error_code absent;
  fs::remove(own_folder() / mark_name(run, kind), absent);
}

}  // namespace gpusim::sweep
