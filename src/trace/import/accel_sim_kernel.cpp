#include <fmt/core.h>

#include <algorithm>

#include "base/host_instructions.hpp"
#include "gpusim/error.hpp"
#include "isa/checks.hpp"
#include "trace/formats.hpp"
#include "trace/import/accel_sim_header.hpp"
#include "trace/import/accel_sim_lines.hpp"
#include "trace/import/accel_sim_waits.hpp"
#include "trace/read_ahead.hpp"

namespace gpusim {
namespace {

/// Block x, y, z and warp.
constexpr unsigned kPlaceColumns = 4;
/// The cluster's x, y, z, the block's within it, and its rank.
constexpr unsigned kClusterColumns = 7;

/// How many columns come before the PC, which no header key says. The mask marks the place:
/// it has eight digits, and a count and a name follow it.
std::optional<unsigned> count_leading_columns(std::string_view line) {
  const auto words = split_words(line);
  for (unsigned mask = 1; mask + 2 < words.size(); ++mask) {
    if (words[mask].size() == 8 && words[mask + 1].size() == 1 && !is_digit(words[mask + 2][0])) {
      return mask - 1;
    }
  }
  return std::nullopt;
}

std::optional<std::string_view> next_text(LineReader& lines) {
  auto line = lines.next();
  while (line && line->empty()) {
    line = lines.next();
  }
  return line;
}

std::string_view next_in_block(LineReader& lines) {
  const auto line = next_text(lines);
  if (!line) {
    lines.fail("the file is cut off: its last block has no '#END_TB'");
  }
  return *line;
}

std::string_view value_of(const LineReader& lines, std::string_view line, std::string_view key) {
  const std::size_t equals = line.find('=');
  if (equals == std::string_view::npos || trim(line.substr(0, equals)) != key) {
    lines.fail(fmt::format("expected '{} = ...', not {}", key, quote(line)));
  }
  return trim(line.substr(equals + 1));
}

/// Of a warp's instructions, from the line after its number.
std::uint64_t read_count(LineReader& lines) {
  return Tokens(value_of(lines, next_in_block(lines), "insts"), lines).decimal("a count");
}

void read_warp_lines(LineReader& lines, WarpId warp, std::uint64_t count, const auto& read_line) {
  for (std::uint64_t done = 0; done < count; ++done) {
    const auto line = next_text(lines);
    // Testing the first letter spares every instruction's line a call.
    if (!line || line->starts_with('#') || (line->front() == 'w' && line->starts_with("warp"))) {
      lines.fail(fmt::format("warp {} is cut off after {} of its {}", warp.warp,
                             with_thousands(done), count_of(count, "instruction")));
    }
    read_line(*line);
  }
}

void read_grouped_line(Tokens tokens, unsigned skipped_columns, WarpId warp,
                       AccelSimLines& instructions) {
  run_optimized([&] {
    for (unsigned column = 0; column < skipped_columns; ++column) {
      tokens.signed_decimal("a decimal number");
    }
    instructions.read(tokens, warp);
  });
}

/// Reads a warp's count and instructions. Which warp it is, the reader finds for itself.
class WarpParser final : public ReadAhead::Parser {
 public:
  WarpParser(std::unique_ptr<AccelSimLines> follower, unsigned skipped_columns)
      : follower_(std::move(follower)), skipped_columns_(skipped_columns) {}

  std::optional<WarpId> read_warp(std::string_view line, LineReader& lines,
                                  ExecutionLog& log) override {
    constexpr std::uint64_t kMostLoggedLines = 1 << 17;
    if (!line.starts_with("warp")) {
      return std::nullopt;
    }
    const std::uint64_t count = read_count(lines);
    if (count > kMostLoggedLines) {
      return std::nullopt;
    }
    follower_->start_warp_in(log);
    read_warp_lines(lines, {}, count, [&](std::string_view each) {
      read_grouped_line(Tokens(each, lines), skipped_columns_, {}, *follower_);
    });
    follower_->flush();
    return WarpId{};
  }

 private:
  std::unique_ptr<AccelSimLines> follower_;
  unsigned skipped_columns_;
};

class KernelBody {
 public:
  KernelBody(TextInput& input, const AccelSimHeader& header, bool is_raw, TraceWriter& trace)
      : lines_(input.lines),
        threads_(logging_threads(input.options.threads)),
        header_(header),
        is_raw_(is_raw),
        warp_count_(warps_per_block(header.info)),
        kernel_(trace, header.info, is_raw ? AppendOrder::Any : AppendOrder::WarpByWarp),
        instructions_(header, kernel_) {}

  void read(std::string_view first_line) {
    is_raw_ ? read_raw(first_line) : read_grouped();
    check_clusters();
    instructions_.finish();
    kernel_.finish();
  }

 private:
  /// No header key has a cluster's size, so it is the least that holds the blocks' places.
  void place_in_cluster(const Dim3& place) {
    if (std::max({place.x, place.y, place.z}) >= kMaxClusterBlocks) {
      refuse_cluster();
    }
    Dim3& size = kernel_.info().cluster;
    size = {std::max(size.x, place.x + 1), std::max(size.y, place.y + 1),
            std::max(size.z, place.z + 1)};
  }

  void read_rank(Tokens& tokens) {
    instructions_.set_rank(tokens.decimal("a rank up to 15", kMaxClusterBlocks - 1));
  }

  void read_cluster_line(std::string_view line) {
    if (line.starts_with("cluster cta")) {
      place_in_cluster(read_coordinates(value_of(lines_, line, "cluster cta")));
    } else if (line.starts_with("cluster rank")) {
      Tokens tokens(value_of(lines_, line, "cluster rank"), lines_);
      read_rank(tokens);
    }
  }

  void check_clusters() {
    const KernelInfo& info = kernel_.info();
    if (const auto fault = launch_fault(info)) {
      lines_.fail(*fault);
    }
    if (instructions_.highest_peer() >= info.cluster.volume()) {
      lines_.fail(fmt::format("the kernel reaches the block of rank {}, but its clusters have {}",
                              instructions_.highest_peer(),
                              count_of(info.cluster.volume(), "block")));
    }
  }

  Dim3 read_coordinates(std::string_view text) const {
    const auto place = parse_dim3(text);
    if (!place) {
      lines_.fail("expected a block's x,y,z, not " + quote(text));
    }
    return *place;
  }

  void read_raw(std::string_view first_line) {
    for (std::optional line = first_line; line; line = lines_.next()) {
      if (!line->empty()) {
        count_columns(*line);
        run_optimized([&] { read_raw_line(*line); });
      }
    }
    const std::uint64_t threads = header_.info.grid.volume() * header_.info.block.volume();
    if (instructions_.exited_threads() < threads) {
      add_note(fmt::format("Only {} of {} reach an EXIT: the file may be cut off.",
                           with_thousands(instructions_.exited_threads()),
                           count_of(threads, "thread")));
    }
  }

  /// Starts after the first #BEGIN_TB.
  void read_grouped() {
    std::uint64_t blocks = 0;
    for (std::optional<std::string_view> line = "#BEGIN_TB"; line; line = next_text(lines_)) {
      if (*line != "#BEGIN_TB") {
        lines_.fail("expected '#BEGIN_TB', not " + quote(*line));
      }
      read_block();
      ++blocks;
    }
    const std::uint64_t grid = header_.info.grid.volume();
    if (blocks < grid && blocks == next_block_) {
      lines_.fail(
          fmt::format("the file is cut off after {} of its grid's {}; if that is meant, "
                      "make its '-grid dim' match",
                      with_thousands(blocks), count_of(grid, "block")));
    }
    if (blocks < grid) {
      add_note(fmt::format("The trace has only {} of the grid's {}.", with_thousands(blocks),
                           count_of(grid, "block")));
    }
  }

  void add_note(std::string text) {
    kernel_.info().notes.push_back({Note::Level::Incomplete, std::move(text)});
  }

  void read_block() {
    const std::string_view coordinates = value_of(lines_, next_in_block(lines_), "thread block");
    WarpId warp{.block = block_index(read_coordinates(coordinates), header_.info.grid, lines_)};
    if (warp.block < next_block_) {
      lines_.fail(fmt::format("block {} is repeated or out of order", quote(coordinates)));
    }
    next_block_ = warp.block + 1;
    for (auto line = next_in_block(lines_); line != "#END_TB"; line = next_in_block(lines_)) {
      if (line.starts_with("cluster")) {
        read_cluster_line(line);
        continue;
      }
      const std::uint32_t number =
          checked_warp(Tokens(value_of(lines_, line, "warp"), lines_).decimal("a warp"));
      if (number < warp.warp) {
        lines_.fail(quote(line) + " is repeated or out of order");
      }
      read_warp({warp.block, number});
      warp.warp = number + 1;
    }
  }

  void read_warp(WarpId warp) {
    if (!ahead_ && threads_ > 0 && columns_ && lines_.is_plain() &&
        lines_.line_offset() > ReadAhead::kPieceBytes) {
      ahead_.emplace(lines_, threads_, [this] {
        return std::make_unique<WarpParser>(instructions_.make_follower(), skipped_columns());
      });
    }
    if (ahead_ && ahead_->find_warp()) {
      ahead_->take_warp(warp, kernel_);
      return;
    }
    read_warp_lines(lines_, warp, read_count(lines_), [&](std::string_view line) {
      count_columns(line);
      read_grouped_line(Tokens(line, lines_), skipped_columns(), warp, instructions_);
    });
    instructions_.flush();
  }

  std::uint32_t checked_warp(std::uint32_t warp) const {
    if (warp >= warp_count_) {
      refuse_warp(warp);
    }
    return warp;
  }

  // Inlined into the loop over lines, a header-only fmt takes minutes to compile.
  [[noreturn, gnu::noinline]] void refuse_warp(std::uint32_t warp) const {
    lines_.fail(fmt::format("there is no warp {} in a block of {}", warp,
                            count_of(header_.info.block.volume(), "thread")));
  }
  [[noreturn, gnu::noinline]] void refuse_cluster() const {
    lines_.fail(fmt::format("a cluster has at most {} blocks", kMaxClusterBlocks));
  }

  void count_columns(std::string_view line) {
    if (!columns_) {
      const unsigned least = (is_raw_ ? kPlaceColumns : 0) + (header_.has_source_lines ? 1 : 0);
      columns_ = std::max(count_leading_columns(line).value_or(0), least);
    }
  }

  /// Those that come before a line's source line or PC.
  unsigned skipped_columns() const {
    return columns_.value_or(0) - (header_.has_source_lines ? 1 : 0);
  }

  void read_raw_line(std::string_view line) {
    Tokens tokens(line, lines_);
    const Dim3 place{tokens.decimal("a block's x"), tokens.decimal("a block's y"),
                     tokens.decimal("a block's z")};
    const WarpId warp{block_index(place, header_.info.grid, lines_),
                      checked_warp(tokens.decimal("a warp"))};
    unsigned column = kPlaceColumns;
    if (columns_ >= kPlaceColumns + kClusterColumns) {
      std::array<std::uint32_t, kClusterColumns - 1> numbers{};
      std::ranges::generate(numbers, [&] { return tokens.decimal("a coordinate in a cluster"); });
      place_in_cluster({numbers[3], numbers[4], numbers[5]});
      read_rank(tokens);
      column += kClusterColumns;
    }
    for (; column < skipped_columns(); ++column) {
      tokens.signed_decimal("a decimal number");
    }
    instructions_.read(tokens, warp);
  }

  LineReader& lines_;
  unsigned threads_;
  const AccelSimHeader& header_;
  bool is_raw_;
  unsigned warp_count_;
  KernelWriter kernel_;
  AccelSimLines instructions_;
  std::optional<unsigned> columns_;
  std::uint64_t next_block_ = 0;
  std::optional<ReadAhead> ahead_;
};

}  // namespace

bool is_accel_sim_kernel(std::string_view start) {
  const std::string_view text = trim(start);
  return text.size() > 1 && text[0] == '-' && text[1] >= 'a' && text[1] <= 'z';
}

void read_accel_sim_kernel(TextInput& input, TraceWriter& trace) {
  LineReader& lines = input.lines;
  std::optional<std::string_view> first_line;
  const AccelSimHeader header = read_accel_sim_header(lines, first_line);
  if (!first_line) {
    lines.fail("the file is cut off: no instruction follows the kernel's header");
  }
  const bool is_raw = *first_line != "#BEGIN_TB";
  if (header.has_arguments()) {
    // Which looks at mbarriers are waits is known only once the whole kernel has been read.
    trace.check_launch(header.info);
    TraceWriter unsettled;
    KernelBody(input, header, is_raw, unsettled).read(*first_line);
    try {
      copy_with_settled_waits(unsettled.finish()->open_kernel(0), trace);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", lines.name(), error.what()));
    }
  } else {
    KernelBody(input, header, is_raw, trace).read(*first_line);
  }
  trace.add_note({Note::Level::Assumption,
                  "Accel-Sim's format has no scheduling fields, predicates or constant addresses: "
                  "timing follows registers, and a branch waits for the comparison before it."});
}

}  // namespace gpusim
