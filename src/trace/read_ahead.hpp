// Parses a large text trace on several threads.
//
// The trace's reader still goes through the file from start to end, and alone reports errors. Other
// threads each take a piece of what lies ahead of it, and turn the lines of each warp there into a
// log. On coming to such a warp, the reader appends the log and skips the lines. The other threads
// leave out any warp that has an error or would change the reader's state, so neither the trace nor
// the first error depends on them.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/ordered_jobs.hpp"
#include "trace/execution_log.hpp"
#include "trace/line_reader.hpp"

namespace gpusim {

class ReadAhead {
 public:
  /// Up to this much text is not worth threads.
  static constexpr std::uint64_t kPieceBytes = std::uint64_t{256} << 10;

  /// Reads warps for one thread.
  class Parser {
   public:
    virtual ~Parser() = default;
    /// If `line`, which `lines` gave last, starts a warp, reads the rest of it into `log`. To leave
    /// that warp to the reader, it returns nothing or throws InputError.
    virtual std::optional<WarpId> read_warp(std::string_view line, LineReader& lines,
                                            ExecutionLog& log) = 0;
  };

  /// Starts after the line that `lines` gave last. Its file must be plain.
  ReadAhead(LineReader& lines, unsigned threads,
            const std::function<std::unique_ptr<Parser>()>& make_parser);
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead() { abandoned_ = true; }

  /// What a parser returned for the warp that starts with the reader's latest line, if any did.
  std::optional<WarpId> find_warp();
  /// Appends the executions of the warp just found as those of `warp`, and skips its lines.
  void take_warp(WarpId warp, KernelWriter& kernel);

 private:
  struct ParsedWarp {
    WarpId id;
    std::uint64_t start = 0;  ///< In the file.
    ExecutionLog::Mark first;
    ExecutionLog::Mark last;
    LineReader::Bookmark end;
  };
  struct Piece {
    std::uint64_t end = 0;  ///< Its warps start before this offset.
    ExecutionLog log;
    std::vector<ParsedWarp> warps;
  };

  void add_jobs();
  void parse(std::uint64_t start, Parser& parser, Piece& piece) const;

  LineReader& lines_;
  const File& file_;
  const std::uint64_t file_size_;
  std::vector<std::unique_ptr<Parser>> parsers_;  ///< One for each thread.
  std::uint64_t next_piece_;
  std::unique_ptr<Piece> piece_;
  std::size_t next_warp_ = 0;
  std::atomic<bool> abandoned_ = false;
  OrderedJobs<std::unique_ptr<Piece>> jobs_;  ///< Last, since its threads use the rest.
};

}  // namespace gpusim
