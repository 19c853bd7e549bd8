#include "capture/launch_conversion.hpp"

#include <algorithm>
#include <memory>

#include "base/file.hpp"
#include "capture/coverage.hpp"
#include "capture/disassembly.hpp"

namespace gpusim::capture {
namespace {

/// A warp issues at most one instruction in a cycle, and no GPU runs at 4 GHz.
constexpr std::uint64_t kMostInstructionsInNanosecond = 4;
/// No launch under the tracer is shorter, so this also serves for one that was not timed.
constexpr std::uint64_t kLeastNanoseconds = 100'000;

LaunchExtent extent_of(const Launch& launch, const Listing& listing) {
  LaunchExtent extent{.blocks = launch.info.grid.volume(),
                      .warps_per_block = warps_per_block(launch.info)};
  for (const FunctionSection& section : function_sections(listing)) {
    const auto loaded = launch.function_addresses.find(section.name);
    if (section.first == 0) {
      extent.code.push_back({launch.code_address, 0, section.count});
    } else if (loaded != launch.function_addresses.end()) {
      extent.code.push_back({loaded->second, section.first, section.count});
    }
  }
  return extent;
}

/// What every walk through a launch reads.
struct RecordedLaunch {
  RecordedLaunch(const Spool& spool, const Journal& whole, const Launch& recorded,
                 const KernelFiles& files)
      : journal(whole),
        launch(recorded),
        code(files.code),
        records(spool.records_of(launch), extent_of(launch, code.listing)),
        sites(survey_sites(code, records.firsts())),
        maps(code, records) {
    std::ranges::copy(files.banks, banks.begin());
    for (const unsigned bank : {record::kParameterBank, record::kVariableBank}) {
      banks[bank] = records.constant_bank(bank);
    }
    if (!records.constant_bank(record::kAddressBank).empty()) {
      banks[record::kAddressBank] = records.constant_bank(record::kAddressBank);
    }
  }

  KernelInfo info() const {
    const auto exit = std::ranges::find(records.firsts(), record::Kind::Exit, &Record::kind);
    KernelInfo result = launch.info;
    result.cluster = launch.cluster;
    result.architecture = code.listing.architecture;
    result.registers_per_thread = code.listing.resources.registers_per_thread;
    result.shared_bytes =
        code.listing.static_shared_bytes() + (exit == records.firsts().end() ? 0 : exit->detail());
    return result;
  }

  const Journal& journal;
  const Launch& launch;
  const SlicedCode& code;
  LaunchRecords records;
  const std::vector<Site> sites;
  sass::ConstantBanks banks;
  TensorMaps maps;
};

/// One walk through a launch's warps, which writes them as a kernel.
struct Walk {
  Walk(RecordedLaunch& recorded, TraceWriter& trace, bool promotes,
       std::optional<BarrierArrivals::Choices> chosen_arrivals = {})
      : records(recorded.records),
        kernel(trace, recorded.info(), AppendOrder::WarpByWarp),
        executor(std::make_unique<SliceExecutor>(recorded.code, recorded.journal, recorded.launch,
                                                 recorded.banks)),
        writer(kernel, recorded.code, recorded.sites, records.local_range(), promotes),
        hopper(recorded.code, *executor, writer, recorded.maps),
        arrivals(recorded.code, std::move(chosen_arrivals)),
        walker(recorded.code, recorded.sites, *executor, writer, hopper, arrivals,
               std::max(recorded.launch.nanoseconds, kLeastNanoseconds) *
                   kMostInstructionsInNanosecond) {}

  void through_block(std::uint64_t block) {
    const unsigned warps = warps_per_block(kernel.info());
    for (unsigned warp = 0; warp < warps; ++warp) {
      const std::span<const Record> own = records.of_warp(block * warps + warp);
      walker.walk({block, warp}, own);
      unrecorded_warps += own.empty() ? 1 : 0;
    }
    arrivals.finish_block();
  }

  /// It stops at a fault of `hopper`.
  void through_grid() {
    const std::uint64_t blocks = kernel.info().grid.volume();
    for (std::uint64_t block = 0; block < blocks && !hopper.fault(); ++block) {
      through_block(block);
    }
    hopper.check_bytes();
  }

  LaunchRecords& records;
  KernelWriter kernel;
  std::unique_ptr<SliceExecutor> executor;
  StepWriter writer;
  HopperWriter hopper;
  BarrierArrivals arrivals;
  WarpWalker walker;
  std::uint64_t unrecorded_warps = 0;
};

/// Without a cause for lacking them, it gives Hopper's instructions their arguments. If it cannot
/// give all, it writes nothing and returns why: with only some, the kernel could wait for ever.
std::optional<std::string> write_kernel(RecordedLaunch& recorded, TraceWriter& trace,
                                        const std::optional<std::string>& lacks_arguments) {
  std::optional<Walk> latest(std::in_place, recorded, trace, !lacks_arguments);
  latest->through_grid();
  if (BarrierArrivals& trial = latest->arrivals;
      trial.doubtful_blocks() > 0 && !trial.has_failed() && !latest->hopper.fault()) {
    latest.emplace(recorded, trace, !lacks_arguments, trial.take_choices()).through_grid();
  }
  Walk& walk = *latest;
  if (walk.hopper.fault()) {
    return walk.hopper.fault();
  }
  const WalkSummary summary{.executions = walk.writer.finish(),
                            .unrecorded_warps = walk.unrecorded_warps,
                            .outside_records = recorded.records.outside_count(),
                            .doubts = walk.walker.doubts(),
                            .blocks_with_doubtful_arrivals = walk.arrivals.doubtful_blocks(),
                            .lacks_arrivals = walk.arrivals.has_failed(),
                            .lacks_arguments = lacks_arguments};
  if (summary.lacks_arrivals) {
    walk.writer.omit_barriers();
  }
  walk.kernel.info().notes = coverage_notes(recorded.code, recorded.sites, summary);
  walk.kernel.finish();
  return std::nullopt;
}

}  // namespace

KernelFiles::KernelFiles(const Spool& spool, const Launch& launch)
    : code(read_listing(spool, launch)) {
  for (unsigned bank = 0; bank < banks.size(); ++bank) {
    if (std::filesystem::exists(spool.bank_of(launch, bank))) {
      const File file = File::open(spool.bank_of(launch, bank));
      banks[bank].resize(std::min<std::uint64_t>(file.size(), kConstantBankBytes));
      file.read_at(0, banks[bank]);
    }
  }
}

void convert_launch(const Spool& spool, const Journal& journal, const Launch& launch,
                    const KernelFiles& files, TraceWriter& trace) {
  RecordedLaunch recorded(spool, journal, launch, files);
  const std::optional<std::string> fault = files.code.listing.architecture > kHopperArchitecture
                                               ? "gpusim knows their operands only for sm_90"
                                               : write_kernel(recorded, trace, std::nullopt);
  if (fault) {
    write_kernel(recorded, trace, fault);
  }
}

std::set<Address> missing_tensor_maps(const Spool& spool, const Launch& launch,
                                      const KernelFiles& files) {
  const Journal no_textures;
  RecordedLaunch recorded(spool, no_textures, launch, files);
  TraceWriter discarded;
  Walk walk(recorded, discarded, true);
  // The program waits for this. Most kernels have all maps in their parameters, so the walk ends
  // once a block has found every map that it used.
  for (std::uint64_t block = 0; block < launch.info.grid.volume(); ++block) {
    walk.through_block(block);
    if (recorded.maps.any_used() && recorded.maps.missing().empty()) {
      break;
    }
  }
  return recorded.maps.missing();
}

}  // namespace gpusim::capture
