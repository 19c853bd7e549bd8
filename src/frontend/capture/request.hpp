// What `gpusim capture` asks of the injected library, and the names of the files that they share.
// Built into both, so it uses nothing but the standard library.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "record_format.hpp"

namespace gpusim::capture {

/// Names the spool folder to the injected library.
constexpr const char* kSpoolVariable = "GPUSIM_SPOOL";
constexpr const char* kRequestFile = "request.txt";
constexpr const char* kJournalFile = "journal.txt";
/// Eight bytes that all of a program's processes map, to number their launches in one sequence.
constexpr const char* kLaunchCounterFile = "launch-counter";
/// The tracer adds a line to it for each kernel whose RecordingPlan it needs: the file to answer
/// in, the module's file and the kernel's name. If an EndedLaunch follows those, it asks instead
/// for the addresses of the tensor maps to record. Whoever answers holds a lock on the file.
constexpr const char* kQuestionsFile = "questions.txt";
/// The tracer adds the name of each piece of records that it has written. Whoever packs them holds
/// a lock on the file.
constexpr const char* kPiecesFile = "pieces.txt";
/// The tracer writes out the records that it holds once they reach this size.
constexpr std::size_t kPieceBytes = std::size_t{4} << 20;

/// A launch's records are in its pieces, from 0, and then in this file.
std::string events_file_name(std::uint64_t launch_number);
std::string piece_file_name(const std::string& events_file, std::uint64_t piece);

struct LaunchRange {
  std::uint64_t first = 1;
  std::uint64_t last = UINT64_MAX;
};

/// A launch is recorded if it passes every test that is set.
struct LaunchFilter {
  std::string name_pattern;  ///< Searched for in the demangled name and in the mangled one.
  std::vector<LaunchRange> ranges;
  bool profiler_range = false;
  /// Of the launches of each kernel that pass the tests above, only this one, from 1; 0 for all.
  std::uint64_t nth_of_each = 0;
  /// The same, by mangled name; when there are any, other kernels are left out.
  std::map<std::string, std::uint64_t> nth_by_name;
};

struct TracerRequest {
  LaunchFilter filter;
  bool list_only = false;  ///< Note which launches pass the filter, but record none.
  std::uint64_t buffer_bytes = std::uint64_t{64} << 20;
};

void write_request(std::ostream& out, const TracerRequest& request);
TracerRequest read_request(std::istream& in);

/// A function's instructions in a kernel's listing.
struct FunctionSection {
  std::string name;
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

/// What a kernel's launches must record besides addresses, for its code to be executed later.
struct RecordingPlan {
  record::BankSizes banks;
  std::vector<std::uint32_t> loads;        ///< The places of those whose values are needed, rising.
  std::vector<FunctionSection> functions;  ///< Those that were compiled separately.
  bool uses_tensor_maps = false;
};

void write_plan(std::ostream& out, const RecordingPlan& plan);
RecordingPlan read_plan(std::istream& in);

/// What it takes to walk a launch's records before the journal is read.
struct EndedLaunch {
  std::uint64_t number = 0;
  std::uint64_t code_address = 0;
  std::uint64_t nanoseconds = 0;
  std::uint64_t pieces = 0;
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};
  std::array<std::uint32_t, 3> cluster{};
};

/// On one line, which is not ended.
void write_launch(std::ostream& out, const EndedLaunch& launch);
/// Nothing if the input does not hold one.
std::optional<EndedLaunch> read_launch(std::istream& in);

/// Applies a filter to one process's launches, in their order.
class LaunchChooser {
 public:
  /// Throws std::invalid_argument if the name pattern is not a regular expression.
  explicit LaunchChooser(LaunchFilter filter);

  /// Whether to record a launch. Call it exactly once for each.
  bool choose(const std::string& name, std::uint64_t number, bool in_profiler_range);
  /// What choose() would say next.
  bool would_choose(const std::string& name, std::uint64_t number, bool in_profiler_range);

 private:
  struct Kernel {
    bool name_matches = false;
    std::uint64_t passed = 0;
  };

  bool passes(const std::string& name, std::uint64_t number, bool in_profiler_range);
  bool is_wanted_turn(const std::string& name, std::uint64_t turn) const;
  bool in_ranges(std::uint64_t number) const;

  LaunchFilter filter_;
  std::function<bool(const std::string&)> matches_;
  std::map<std::string, Kernel> kernels_;
};

}  // namespace gpusim::capture
