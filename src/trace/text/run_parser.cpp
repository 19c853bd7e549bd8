#include "trace/text/run_parser.hpp"

#include <algorithm>

#include "gpusim/error.hpp"
#include "trace/formats.hpp"

namespace gpusim {
namespace {

constexpr std::string_view kSelectionStart = "block ";
constexpr std::string_view kRunStart = "run ";
constexpr std::size_t kMostLinesInWarp = 1 << 16;

/// The reader replaces no-break spaces, which start with this byte.
bool is_plain(std::string_view line) {
  return line.find('\xc2') == std::string_view::npos;
}

}  // namespace

Statement read_run_line(Words& words, const Names& names,
                        std::span<const Instruction> definitions) {
  if (definitions.empty()) {
    throw InputError("'run' needs an instruction from 'define'");
  }
  const Words start = words;
  const std::vector<Range> ranges = words.ranges(definitions.size() - 1, "a definition");
  const auto run = definitions.subspan(ranges[0].first, ranges[0].size());
  if (ranges.size() > 1 ||
      (run.size() > 1 && std::ranges::any_of(run, &Instruction::address_sets))) {
    start.expected("one definition, or one range of those that take no address");
  }
  const auto first = static_cast<std::uint32_t>(ranges[0].first);
  Statement statement{.execution = read_execution(words, names),
                      .first = first,
                      .count = static_cast<std::uint32_t>(run.size()),
                      .last_time = first,
                      .is_exact = true};
  check_addresses(statement.execution, run.front());
  return statement;
}

std::optional<WarpId> RunParser::read_warp(std::string_view line, LineReader& lines,
                                           ExecutionLog& log) {
  const std::optional<WarpId> warp = read_selection(line);
  if (!warp) {
    return std::nullopt;
  }
  // Any other line than a selection might add to this warp, or change its last line.
  for (script_.clear(); !lines.next_starts_with(kSelectionStart);) {
    const auto next = lines.next();
    if (next && is_blank_or_comment(*next)) {
      continue;
    }
    if (!next || !next->starts_with(kRunStart) || !is_plain(*next) ||
        script_.size() == kMostLinesInWarp) {
      return std::nullopt;
    }
    Words words(next->substr(kRunStart.size()), &context_->named);
    script_.push_back(read_run_line(words, context_->names, context_->definitions));
  }
  const ScriptTarget target{context_->info, context_->definitions, context_->maps};
  return log_script(script_, *warp, target, log) ? warp : std::nullopt;
}

std::optional<WarpId> RunParser::read_selection(std::string_view line) const {
  if (!line.starts_with(kSelectionStart) || !is_plain(line)) {
    return std::nullopt;
  }
  Words words(line.substr(kSelectionStart.size()), &context_->named);
  const std::vector<Range> blocks = words.ranges(context_->info.grid.volume() - 1, "a block");
  if (!words.take("warp")) {
    return std::nullopt;
  }
  const std::vector<Range> warps = words.ranges(warps_per_block(context_->info) - 1, "a warp");
  if (!words.empty() || blocks.front().first != blocks.back().last ||
      warps.front().first != warps.back().last) {
    return std::nullopt;
  }
  return WarpId{blocks.front().first, static_cast<std::uint32_t>(warps.front().first)};
}

}  // namespace gpusim
