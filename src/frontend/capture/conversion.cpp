#include "capture/conversion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "base/kernel_name.hpp"
#include "base/text.hpp"
#include "capture/coverage.hpp"
#include "capture/polling.hpp"
#include "capture/step_writer.hpp"
#include "capture/trace_events.hpp"
#include "gpusim/error.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim::capture {
namespace {

void tally(std::span<const Step> steps, WalkSummary& summary) {
  for (const Step& step : steps) {
    summary.instructions += step.count;
    for (std::uint32_t offset = 0; offset < step.count && step.mask != 0; ++offset) {
      ++summary.executions[step.first + offset];
    }
  }
}

std::uint32_t shared_bytes(const Listing& listing, std::span<const Record> records) {
  const std::uint32_t section = listing.resources.shared_section_bytes;
  const auto exit = std::ranges::find(records, record::Kind::Exit, &Record::kind);
  const std::uint32_t dynamic = exit == records.end() ? 0 : exit->detail();
  return section - std::min(section, listing.reserved_shared_bytes()) + dynamic;
}

void convert_launch(const Spool& spool, const Launch& launch, const Listing& listing,
                    std::uint64_t stream, TraceWriter& trace) {
  KernelWriter kernel(trace, launch.info, AppendOrder::WarpByWarp);
  kernel.info().stream = stream;
  const unsigned warps = warps_per_block(launch.info);
  const LaunchRecords records(spool.events_of(launch), {launch.code_address, listing.size(),
                                                        launch.info.grid.volume(), warps});
  ExecutionCounts counts = read_counts(spool.counts_of(launch));
  counts.resize(counts.empty() ? 0 : listing.size());
  const std::vector<Site> sites = survey_sites(listing, records.all(), counts);
  PollingFilter polling(listing, sites, counts);
  Hints hints(listing, sites);
  WarpWalker walker(listing, sites, counts);
  StepWriter writer(kernel, listing, sites, hints, records.all());

  WalkSummary summary{.executions = std::vector<std::uint64_t>(listing.size())};
  for (std::uint64_t warp = 0; warp < records.warp_count(); ++warp) {
    const std::span<const Record> own = polling.apply(records.of_warp(warp));
    hints.start_warp(own);
    walker.walk(own, [&](std::span<const Step> steps) {
      writer.write({warp / warps, static_cast<std::uint32_t>(warp % warps)}, steps);
      tally(steps, summary);
    });
    summary.unrecorded_warps += own.empty() ? 1 : 0;
  }
  summary.outside_records = records.outside_count();
  summary.polls = polling.removed() > 0;
  for (std::uint32_t place = 0; place < listing.size(); ++place) {
    summary.polls |= summary.executions[place] > 0 && closes_barrier_wait(listing, place);
  }
  summary.resyncs = walker.resyncs();
  summary.had_to_choose = walker.had_to_choose();

  KernelInfo& info = kernel.info();
  info.architecture = listing.architecture;
  info.registers_per_thread = listing.resources.registers_per_thread;
  info.shared_bytes = shared_bytes(listing, records.all());
  info.notes = coverage_notes(listing, sites, counts, hints, summary);
  if (launch.cluster_blocks > 1) {
    info.notes.push_back({Note::Level::Assumption,
                          fmt::format("Its clusters of {} blocks are dispatched as single blocks.",
                                      launch.cluster_blocks)});
  }
  kernel.finish();
}

Note left_out(const Launch& launch) {
  return {Note::Level::Incomplete,
          fmt::format("Launch {} ({}) is left out: {}.", launch.info.number,
                      printable(short_kernel_name(launch.info.name)), launch.why_not_recorded())};
}

}  // namespace

std::shared_ptr<const TraceFile> convert_spool(const Spool& spool, const Journal& journal,
                                               const std::filesystem::path& trace_path) {
  TraceWriter trace(trace_path);
  trace.set_provenance({journal.provenance.gpu, journal.provenance.driver, "gpusim capture"});
  for (const std::string& error : journal.errors) {
    trace.add_note({Note::Level::Incomplete, "The tracer met an error: " + error + "."});
  }
  for (const Launch& launch : journal.launches) {
    if (launch.chosen && !launch.is_recorded()) {
      trace.add_note(left_out(launch));
    }
  }
  const auto [events, notes] = trace_events_of(journal);
  for (const Note& note : notes) {
    trace.add_note(note);
  }
  std::map<std::filesystem::path, Listing> listings;
  for (const Event& event : events) {
    if (event.kind != Event::Kind::Launch) {
      trace.add_event(event);
      continue;
    }
    const Launch& launch = journal.launches[event.kernel];
    const auto [entry, is_new] = listings.try_emplace(spool.listing_of(launch));
    if (is_new) {
      std::ifstream in(entry->first);
      entry->second = read_listing(in, entry->first.string(), launch.info.name);
    }
    convert_launch(spool, launch, entry->second, event.stream, trace);
  }
  return trace.finish();
}

}  // namespace gpusim::capture
