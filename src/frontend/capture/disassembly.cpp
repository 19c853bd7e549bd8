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

/// Makes source paths relative to the current folder, so that the trace does not depend on where
/// the project is.
std::string with_relative_sources(const std::string& listing) {
  const std::string marker = "//## File \"";
  const std::string absolute = marker + (fs::current_path() / "").string();
  std::string result;
  std::size_t copied = 0;
  for (std::size_t found = 0; (found = listing.find(absolute, copied)) != std::string::npos;) {
    result.append(listing, copied, found + marker.size() - copied);
    copied = found + absolute.size();
  }
  return result.append(listing, copied);
}

void write_listing(const fs::path& tool, const Spool& spool, const Launch& launch) {
  const CubinKernel kernel = find_in_cubin(spool.cubin_of(launch), launch.info.name);
  const auto [succeeded, output] = run_tool(
      {tool, "-c", "-hex", "-g", "-fun", std::to_string(kernel.symbol), spool.cubin_of(launch)});
  if (!succeeded) {
    throw std::runtime_error("nvdisasm failed with " + quote(trim(output)));
  }
  write_file(spool.listing_of(launch),
             resources_comment(kernel.resources) + with_relative_sources(output));
}

struct Job {
  const Launch* launch = nullptr;
  std::string failure;
};

void run_jobs(const Spool& spool, std::vector<Job>& jobs) {
  const fs::path tool = find_disassembler();
  parallel_for(jobs.size(), available_cores(), [&](std::size_t index) {
    try {
      write_listing(tool, spool, *jobs[index].launch);
    } catch (const std::exception& error) {
      jobs[index].failure = error.what();
    }
  });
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
  std::map<fs::path, std::size_t> job_by_listing;
  std::vector<Job> jobs;
  for (const Launch& launch : journal.launches) {
    if (launch.is_recorded() && !fs::exists(spool.listing_of(launch)) &&
        job_by_listing.try_emplace(spool.listing_of(launch), jobs.size()).second) {
      jobs.push_back({&launch, {}});
    }
  }
  if (jobs.empty()) {
    return;
  }
  run_jobs(spool, jobs);
  std::set<fs::path> needed;
  for (Launch& launch : journal.launches) {
    const auto job = job_by_listing.find(spool.listing_of(launch));
    if (job != job_by_listing.end() && !jobs[job->second].failure.empty()) {
      launch.failure = jobs[job->second].failure;
      needed.insert(spool.cubin_of(launch));
    }
  }
  for (const Job& job : jobs) {
    if (!needed.contains(spool.cubin_of(*job.launch))) {
      fs::remove(spool.cubin_of(*job.launch));
    }
  }
}

}  // namespace gpusim::capture
