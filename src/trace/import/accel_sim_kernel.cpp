#include <fmt/core.h>

#include <algorithm>

#include "base/host_instructions.hpp"
#include "trace/formats.hpp"
#include "trace/import/accel_sim_header.hpp"
#include "trace/import/accel_sim_lines.hpp"

namespace gpusim {
namespace {

/// Block x, y, z and warp.
constexpr unsigned kPlaceColumns = 4;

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
    instructions_.finish();
    kernel_.finish();
  }

 private:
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
    const auto place = parse_dim3(coordinates);
    if (!place) {
      lines_.fail("expected a block's x,y,z, not " + quote(coordinates));
    }
    WarpId warp{.block = block_index(*place, header_.info.grid, lines_)};
    if (warp.block < next_block_) {
      lines_.fail(fmt::format("block {} is repeated or out of order", quote(coordinates)));
    }
    next_block_ = warp.block + 1;
    for (auto line = next_in_block(); line != "#END_TB"; line = next_in_block()) {
      if (line.starts_with("cluster")) {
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
      lines_.fail(fmt::format("there is no warp {} in a block of {}", warp,
                              count_of(header_.info.block.volume(), "thread")));
    }
    return warp;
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
    for (column += header_.has_source_lines ? 1 : 0; column < *columns_; ++column) {
      tokens.decimal("a decimal number");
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
  KernelBody(lines, header, *first_line != "#BEGIN_TB", trace).read(*first_line);
  trace.add_note({Note::Level::Assumption,
                  "Accel-Sim's format has no scheduling fields, predicates or constant addresses: "
                  "timing follows registers, and a branch waits for the comparison before it."});
}

}  // namespace gpusim
