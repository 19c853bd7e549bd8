#include <fmt/core.h>

#include <iostream>

#include "base/suggest.hpp"
#include "base/text.hpp"
#include "cli/subcommands.hpp"
#include "gpusim/error.hpp"
#include "gpusim/sweep.hpp"
#include "render/figures.hpp"
#include "render/layout.hpp"

namespace gpusim::cli {
namespace {

namespace fs = std::filesystem;
using Builds = std::vector<sweep::StoredBuild>;

constexpr std::string_view kDescription = R"(
Shows or removes the finished runs that 'gpusim sweep' keeps. A build of gpusim uses only its own.
Nothing else in the folder is touched.

  gpusim store           where they are, how many, and their size
  gpusim store prune     remove those of other builds
  gpusim store clear     remove them all
)";

/// "12 runs, 40.0 KiB".
std::string describe(const Builds& builds) {
  std::uint64_t runs = 0;
  std::uint64_t bytes = 0;
  for (const sweep::StoredBuild& build : builds) {
    runs += build.runs;
    bytes += build.bytes;
  }
  return fmt::format("{}, {}", count_of(runs, "run"), format_bytes(static_cast<double>(bytes)));
}

std::string action_from(const Arguments& arguments) {
  std::string action = arguments.operands.empty() ? "" : arguments.operands.front();
  if (!arguments.operands.empty() && action != "prune" && action != "clear") {
    throw InputError(fmt::format("'gpusim store' takes prune or clear, not {}{}", quote(action),
                                 did_you_mean(action, {"prune", "clear"})));
  }
  return action;
}

fs::path store_from(const Arguments& arguments) {
  const std::optional<std::string> folder = arguments.value("store");
  if (std::error_code unreadable; folder && !fs::is_directory(*folder, unreadable)) {
    throw InputError("there is no store at " + quote(*folder));
  }
  return folder ? fs::path(*folder) : sweep::default_store();
}

int run(const Arguments& arguments) {
  const std::string action = action_from(arguments);
  const fs::path store = store_from(arguments);
  Builds own;
  Builds others;
  Builds removed;
  for (const sweep::StoredBuild& build : sweep::stored_builds(store)) {
    if (action == "clear" || (action == "prune" && !build.is_current)) {
      fs::remove_all(build.folder);
      removed.push_back(build);
    } else {
      (build.is_current ? own : others).push_back(build);
    }
  }
  std::cout << pad("Store", kLabelWidth) << printable(store.string()) << "\n";
  if (!action.empty()) {
    std::cout << labelled("Removed", describe(removed));
  }
  std::cout << labelled("This build", describe(own)) << labelled("Others", describe(others));
  return kExitDone;
}

}  // namespace

Subcommand store_subcommand() {
  return {
      .name = "store",
      .summary = "show or clear the finished runs that sweeps keep",
      .usage = "[prune | clear] [OPTIONS]",
      .description = kDescription,
      .options = {{"store", "FOLDER", "where they are kept (default ~/.cache/gpusim/sweep)"}},
      .operands = {0, 1},
      .run = run,
  };
}

}  // namespace gpusim::cli
