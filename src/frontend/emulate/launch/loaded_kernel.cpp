#include "emulate/launch/loaded_kernel.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "emulate/grid/grid_runner.hpp"
#include "emulate/grid/variant_writer.hpp"

namespace gpusim::ptx {
namespace {

/// It holds its own size, and the counter of the grid-wide barrier.
constexpr Word kWorkspaceBytes = 8;
/// Checking for races can double a block's cost, and a kernel's blocks and launches mostly do
/// alike. So only its first launches are checked at length.
constexpr Word kThoroughLaunches = 8;
constexpr Word kCheckedInstructions = 1 << 20;

AppendOrder append_order(const Conduct& conduct, bool interleaves_blocks) {
  if (interleaves_blocks) {
    return AppendOrder::Any;
  }
  return conduct.warps_take_turns ? AppendOrder::BlockByBlock : AppendOrder::WarpByWarp;
}

void add_assumptions(const GridReport& report, bool blocks_meet, std::vector<Note>& notes) {
  if (report.called_runtime) {
    notes.push_back({.text = "The time that printf or malloc itself takes is left out."});
  }
  if (report.read_clock) {
    notes.push_back(
        {.text = "The clock that the kernel reads, as cuda::barrier does too, leaves out waits for "
                 "memory and for other warps. Use events to time a kernel."});
  }
  if (report.slept) {
    notes.push_back({.text = "The time that __nanosleep takes is left out."});
  }
  if (report.polled && blocks_meet) {
    notes.push_back({.text = "At a grid-wide barrier, each block polls as often as it did in the "
                             "emulation. It does not wait for the others in simulated time."});
  } else if (report.polled) {
    notes.push_back({.text = "A loop may be waiting for another thread. On a GPU, timing would "
                             "decide how often it goes round."});
  }
}

}  // namespace

Address LoadedKernel::fresh_workspace() {
  if (memory_.grid_workspace == nullptr) {
    memory_.grid_workspace = &memory_.global.allocate_aside("grid barrier", kWorkspaceBytes);
  }
  store_word(memory_.grid_workspace->data.get(), kWorkspaceBytes, kWorkspaceBytes);
  return memory_.grid_workspace->start;
}

LaunchOutcome LoadedKernel::run(const KernelLaunch& launch) {
  ++memory_.launches;
  const Geometry& geometry = launch.geometry;
  const bool blocks_meet = launch.cooperative && conduct().uses_grid_workspace;
  const Address workspace = blocks_meet ? fresh_workspace() : 0;
  KernelInfo info{.number = launch.number,
                  .grid = geometry.grid,
                  .block = geometry.block,
                  .stream = launch.stream,
                  .cluster = geometry.cluster_size()};
  const bool interleaves_blocks = blocks_meet || geometry.cluster_blocks() > 1;
  const Word shared_bytes = prepare(launch, workspace, info);
  append_range(info.notes, launch.notes);

  std::optional<KernelWriter> writer;
  std::optional<VariantWriter> steps;
  if (launch.trace != nullptr) {
    writer.emplace(*launch.trace, info, append_order(conduct(), interleaves_blocks)).code() =
        code();
    steps.emplace(*writer);
  }
  Console console(launch.console);
  const Word limit = std::min(launch.instruction_limit, UINT64_MAX / launch.block_limit_factor);
  Grid grid{.geometry = geometry,
            .conduct = conduct(),
            .names = *this,
            .memory = memory_,
            .console = console,
            .shared_bytes = shared_bytes,
            .instruction_limit = limit * launch.block_limit_factor,
            .warp_instruction_limit = limit,
            .sm_count = launch.sm_count,
            .pace = launch.pace,
            .forgives_near_reads = launch.forgives_near_reads,
            .workspace = workspace};
  GridRunner runner(
      grid, [this](BlockState& block) { return make_warps(block); },
      {.steps = steps ? &*steps : nullptr,
       .interleaves_blocks = interleaves_blocks,
       .threads = launch.threads,
       .checked_instructions = launches_++ < kThoroughLaunches ? kCheckedInstructions : 0,
       .on_progress = launch.on_progress ? launch.on_progress : [](Word /*blocks_done*/) {}});
  const GridReport report = runner.run();

  std::vector<Note>& notes = writer ? writer->info().notes : info.notes;
  add_assumptions(report, blocks_meet, notes);
  console.add_notes(notes);
  LaunchOutcome outcome = outcome_of(report, geometry, notes);
  if (writer) {
    if (launch.programmatic) {
      writer->make_programmatic();
    }
    writer->finish();
  }
  return outcome;
}

LaunchOutcome LoadedKernel::outcome_of(const GridReport& report, const Geometry& geometry,
                                       std::vector<Note>& notes) {
  LaunchOutcome outcome{report.instructions};
  for (const Finding& finding : report.findings) {
    const std::size_t known = reported_.size();
    add_once(reported_, finding);
    if (reported_.size() > known) {
      outcome.warnings.push_back(describe(finding, geometry, *this));
      notes.push_back({Note::Level::Warning, outcome.warnings.back()});
    }
  }
  return outcome;
}

}  // namespace gpusim::ptx
