#include <fmt/core.h>

#include <algorithm>

#include "base/host_instructions.hpp"
#include "gpusim/error.hpp"
#include "isa/checks.hpp"
#include "trace/formats.hpp"
#include "trace/import/accel_sim_header.hpp"
#include "trace/import/accel_sim_lines.hpp"
#include "trace/import/accel_sim_waits.hpp"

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

class KernelBody {
 public:
  KernelBody(LineReader& lines, const AccelSimHeader& header, bool is_raw, TraceWriter& trace)
      : lines_(lines),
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
      place_in_cluster(read_coordinates(value_of(line, "cluster cta")));
    } else if (line.starts_with("cluster rank")) {
      Tokens tokens(value_of(line, "cluster rank"), lines_);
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
        read_instruction(*line, {});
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
    for (std::optional<std::string_view> line = "#BEGIN_TB"; line; line = next_text()) {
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

  std::optional<std::string_view> next_text() {
    auto line = lines_.next();
    while (line && line->empty()) {
      line = lines_.next();
    }
    return line;
  }

  std::string_view next_in_block() {
    const auto line = next_text();
    if (!line) {
      lines_.fail("the file is cut off: its last block has no '#END_TB'");
    }
    return *line;
  }

  std::string_view value_of(std::string_view line, std::string_view key) const {
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos || trim(line.substr(0, equals)) != key) {
      lines_.fail(fmt::format("expected '{} = ...', not {}", key, quote(line)));
    }
    return trim(line.substr(equals + 1));
  }

  void read_block() {
    const std::string_view coordinates = value_of(next_in_block(), "thread block");
    WarpId warp{.block = block_index(read_coordinates(coordinates), header_.info.grid, lines_)};
    if (warp.block < next_block_) {
      lines_.fail(fmt::format("block {} is repeated or out of order", quote(coordinates)));
    }
    next_block_ = warp.block + 1;
    for (auto line = next_in_block(); line != "#END_TB"; line = next_in_block()) {
      if (line.starts_with("cluster")) {
        read_cluster_line(line);
        continue;
      }
      const std::uint32_t number =
          checked_warp(Tokens(value_of(line, "warp"), lines_).decimal("a warp"));
      if (number < warp.warp) {
        lines_.fail(quote(line) + " is repeated or out of order");
      }
      read_warp({warp.block, number});
      warp.warp = number + 1;
    }
  }

  void read_warp(WarpId warp) {
    const std::uint64_t count =
        Tokens(value_of(next_in_block(), "insts"), lines_).decimal("a count");
    for (std::uint64_t done = 0; done < count; ++done) {
      const auto line = next_text();
      // Testing the first letter spares every instruction's line a call.
      if (!line || line->starts_with('#') || (line->front() == 'w' && line->starts_with("warp"))) {
        lines_.fail(fmt::format("warp {} is cut off after {} of its {}", warp.warp,
                                with_thousands(done), count_of(count, "instruction")));
      }
      read_instruction(*line, warp);
    }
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

  void read_instruction(std::string_view line, WarpId warp) {
    if (!columns_) {
      const unsigned least = (is_raw_ ? kPlaceColumns : 0) + (header_.has_source_lines ? 1 : 0);
      columns_ = std::max(count_leading_columns(line).value_or(0), least);
    }
    run_optimized([&] { read_columns(line, warp); });
  }

  void read_columns(std::string_view line, WarpId warp) {
    Tokens tokens(line, lines_);
    unsigned column = 0;
    if (is_raw_) {
      const Dim3 place{tokens.decimal("a block's x"), tokens.decimal("a block's y"),
                       tokens.decimal("a block's z")};
      warp = {block_index(place, header_.info.grid, lines_),
              checked_warp(tokens.decimal("a warp"))};
      column = kPlaceColumns;
    }
    if (is_raw_ && *columns_ >= kPlaceColumns + kClusterColumns) {
      std::array<std::uint32_t, kClusterColumns - 1> numbers{};
      std::ranges::generate(numbers, [&] { return tokens.decimal("a coordinate in a cluster"); });
      place_in_cluster({numbers[3], numbers[4], numbers[5]});
      read_rank(tokens);
      column += kClusterColumns;
    }
    for (column += header_.has_source_lines ? 1 : 0; column < *columns_; ++column) {
      tokens.signed_decimal("a decimal number");
    }
    instructions_.read(tokens, warp);
  }

  LineReader& lines_;
  const AccelSimHeader& header_;
  bool is_raw_;
  unsigned warp_count_;
  KernelWriter kernel_;
  AccelSimLines instructions_;
  std::optional<unsigned> columns_;
  std::uint64_t next_block_ = 0;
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
    KernelBody(lines, header, is_raw, unsettled).read(*first_line);
    try {
      copy_with_settled_waits(unsettled.finish()->open_kernel(0), trace);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", lines.name(), error.what()));
    }
  } else {
    KernelBody(lines, header, is_raw, trace).read(*first_line);
  }
  trace.add_note({Note::Level::Assumption,
                  "Accel-Sim's format has no scheduling fields, predicates or constant addresses: "
                  "timing follows registers, and a branch waits for the comparison before it."});
}

}  // namespace gpusim
