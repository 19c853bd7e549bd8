#include "targets.hpp"

#include <array>
#include <fstream>
#include <stdexcept>

#include "base/read_text.hpp"
#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "calibrate/probe_rows.hpp"
#include "capture/trace_events.hpp"
#include "explain/explanation.hpp"
#include "gpusim/config.hpp"
#include "gpusim/emulate.hpp"
#include "gpusim/error.hpp"
#include "isa/sass/cubin.hpp"
#include "isa/sass/listing.hpp"
#include "trace/kernel_walk.hpp"
#include "trace/trace_file.hpp"
#include "validate/profile.hpp"

namespace gpusim::fuzz {
namespace {

namespace fs = std::filesystem;

void require(bool holds, const char* what) {
  if (!holds) {
    throw std::logic_error(what);
  }
}

/// For what must work once an input has been accepted.
void without_refusal(const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    throw std::logic_error(std::string("accepted, and then refused: ") + error.what());
  }
}

/// Reads every address too, so that the sanitizers see those that lie outside their table.
std::pair<std::uint64_t, Address> count_and_sum(const Trace& trace) {
  constexpr std::uint64_t kMostWalked = 100'000;
  std::uint64_t count = 0;
  Address sum = 0;
  for (std::size_t place = 0; place < trace.kernels().size(); ++place) {
    const KernelReader kernel = trace.file().open_kernel(place);
    for (ExecutionCursor cursor(kernel); !cursor.done() && count < kMostWalked; cursor.advance()) {
      ++count;
      for (const LaneAddresses& set : cursor->address_sets) {
        for (unsigned lane = 0; lane < kWarpSize; ++lane) {
          sum += (set.mask >> lane) % 2 == 1 ? set[lane] : 0;
        }
      }
    }
  }
  return {count, sum};
}

/// Damage to a native file is found only when that part of it is read.
void read_native(const fs::path& input) {
  count_and_sum(Trace::open(input));
}

void check_round_trip(const Trace& trace) {
  if (trace.format() == "native") {
    return;
  }
  without_refusal([&trace] {
    const TemporaryPath text(fs::temp_directory_path(), "gpusim-");
    trace.save(text.path(), TraceFormat::Text);
    require(count_and_sum(trace) == count_and_sum(Trace::open(text.path())),
            "the trace changed on its way through text");
  });
}

void read_imported(const fs::path& input) {
  check_round_trip(Trace::open(input));
}

/// The first line is a comment with the value of --columns.
void read_with_columns(const fs::path& input) {
  const std::string text = read_text(input);
  const std::string line = text.substr(0, text.find('\n'));
  check_round_trip(Trace::open(input, {.columns = line.substr(line.empty() ? 0 : 1)}));
}

void read_config(const fs::path& input) {
  const Config config = Config::load(input);
  without_refusal([&config] {
    Config copy = config;
    for (const Setting& setting : config.settings()) {
      copy.set(setting.key, setting.value);
    }
  });
  config.check();
}

void read_counters(const fs::path& input) {
  read_profile(input);
}

void read_probe_rows(const fs::path& input) {
  const ProbeRows rows(input);
}

void read_index_expression(const fs::path& input) {
  explain::explain_question({.code = read_text(input)},
                            {.banks = {kWarpSize}, .shared_bytes = 48 << 10});
}

void read_sass(const fs::path& input) {
  std::ifstream stream(input);
  capture::read_listing(stream, input, "k");
}

void read_cubin(const fs::path& input) {
  sass::Cubin(input).kernel("staged");
}

void read_journal(const fs::path& input) {
  const TemporaryFolder spool;
  fs::copy_file(input, spool.path() / "journal.txt");
  capture::trace_events_of(capture::read_journal(spool.path()));
}

/// Each line "// --arg VALUE" gives an argument, so that those are fuzzed too.
void run_ptx(const fs::path& input) {
  constexpr std::string_view kArgument = "// --arg ";
  const TemporaryFolder folder;
  TraceRequest request{.source = folder.path() / "input.ptx",
                       .block = {40},
                       .registers = 32,
                       .instruction_limit = 1000,
                       .code = Code::Ptx};
  fs::copy_file(input, request.source);
  const std::string text = read_text(input);
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with(kArgument) && line.find("file:") == std::string_view::npos) {
      request.arguments.emplace_back(line.substr(kArgument.size()));
    }
  }
  const Trace trace = trace_kernel(request).trace;
  without_refusal([&trace] { count_and_sum(trace); });
}

}  // namespace

std::span<const Target> targets() {
  // A trace's format is recognised by its content, so those targets differ only in their inputs.
  static constexpr auto kTargets = std::to_array<Target>({
      {"accel_sim", read_imported},
      {"addresses", read_imported},
      {"columns", read_with_columns},
      {"config", read_config},
      {"cubin", read_cubin},
      {"encodings", read_imported},
      {"index_expression", read_index_expression},
      {"journal", read_journal},
      {"native", read_native},
      {"nsight_csv", read_counters},
      {"nvbit", read_imported},
      {"probe_rows", read_probe_rows},
      {"ptx", run_ptx},
      {"sass", read_sass},
      {"text_trace", read_imported},
  });
  return kTargets;
}

}  // namespace gpusim::fuzz
