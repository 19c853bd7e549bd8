#include "capture/disassembly.hpp"

#include <fmt/core.h>

#include <map>
#include <set>
#include <stdexcept>

#include "base/cores.hpp"
#include "base/output_file.hpp"
#include "base/parallel.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "capture/cubin.hpp"

namespace gpusim::capture {
namespace {

namespace fs = std::filesystem;

void write_listing(const fs::path& tool, const Spool& spool, const Launch& launch) {
  const CubinKernel kernel = find_in_cubin(spool.cubin_of(launch), launch.info.name);
  const auto [succeeded, output] = run_tool(
      {tool, "-c", "-hex", "-g", "-fun", std::to_string(kernel.symbol), spool.cubin_of(launch)});
  if (!succeeded) {
    throw std::runtime_error("nvdisasm failed with " + quote(trim(output)));
  }
  // Source paths are made relative, so that the trace does not depend on where the project is.
  const std::string marker = "//## File \"";
  const std::string listing =
      replace_all(output, marker + (fs::current_path() / "").string(), marker);
  write_file(spool.listing_of(launch), resources_comment(kernel.resources) + listing);
}

}  // namespace

fs::path find_disassembler() {
  const std::optional<fs::path> tool = find_cuda_tool("nvdisasm");
  if (!tool) {
    throw std::runtime_error(
        "capturing needs nvdisasm: install the CUDA toolkit, and put its bin folder on the PATH "
        "or set CUDA_HOME");
  }
  return *tool;
}

void disassemble(const Spool& spool, Journal& journal) {
  std::map<fs::path, std::string> failures;  // By listing; empty for one that was written.
  std::vector<const Launch*> jobs;
  for (const Launch& launch : journal.launches) {
    if (launch.is_recorded() && !fs::exists(spool.listing_of(launch)) &&
        failures.try_emplace(spool.listing_of(launch)).second) {
      jobs.push_back(&launch);
    }
  }
  const fs::path tool = jobs.empty() ? "" : find_disassembler();
  parallel_for(jobs.size(), available_cores(), [&](std::size_t index) {
    try {
      write_listing(tool, spool, *jobs[index]);
    } catch (const std::exception& error) {
      failures.at(spool.listing_of(*jobs[index])) = error.what();
    }
  });
  std::set<fs::path> needed;
  for (Launch& launch : journal.launches) {
    if (const std::string& failure = failures[spool.listing_of(launch)]; !failure.empty()) {
      launch.failure = failure;
      needed.insert(spool.cubin_of(launch));
    }
  }
  for (const Launch* launch : jobs) {
    if (!needed.contains(spool.cubin_of(*launch))) {
      fs::remove(spool.cubin_of(*launch));
    }
  }
}

}  // namespace gpusim::capture
