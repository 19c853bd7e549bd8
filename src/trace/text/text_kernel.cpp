#include "trace/text/text_kernel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "isa/checks.hpp"
#include "trace/text/run_parser.hpp"

namespace gpusim {
namespace {

constexpr std::uint64_t kMostImpliedBlocks = 0x7fffffff;
constexpr std::size_t kDeepestRepeat = 16;
constexpr std::size_t kMostHeldStatements = 4096;
/// A repeat is held in memory until its end.
constexpr std::uint64_t kLongestRepeat = 1 << 18;

std::string describe(const std::optional<std::vector<Range>>& ranges) {
  std::string text;
  for (const Range& range : ranges.value_or(std::vector<Range>())) {
    text += fmt::format("{}-{},", range.first, range.last);
  }
  return text;
}

void grow(std::uint32_t& size, std::uint64_t needed) {
  size = std::max(size, static_cast<std::uint32_t>(needed));
}

}  // namespace

void TextKernel::read_heading(Words& words) {
  Words after_word = words;
  const bool starts_with_setting =
      (after_word.take_from(kKernelSettings) || after_word.take("block blocks")) &&
      after_word.at_number();
  if (!words.empty() && !starts_with_setting) {
    words.take("name");
    info_.name = words.text("the kernel's name", "programmatic");
  }
  while (!words.empty()) {
    if (words.take("block")) {
      read_setting("threads", words);
    } else if (words.take("blocks")) {
      read_setting("grid", words);
    } else if (!read_setting(words.take_keyword(kKernelSettings), words)) {
      words.unknown("a kernel's setting", {kKernelSettings});
    }
  }
  if (!has_grid_ && info_.name.find("<<<") != std::string::npos) {
    throw InputError("a launch is written as in 'kernel add grid 4096 block 256', not " +
                     quote(info_.name));
  }
}

bool TextKernel::read(Words& words) {
  const std::string_view keyword = words.take_keyword(kKernelStatements);
  if (keyword != "block" && keyword != "warp" && keyword != "run") {
    stop_reading_ahead();
  }
  if (keyword == "block") {
    read_block(words);
  } else if (keyword == "warp") {
    read_warp(words);
  } else if (keyword == "repeat") {
    begin_repeat(words);
  } else if (keyword == "end") {
    end_repeat();
  } else if (keyword == "define") {
    read_definition(words);
  } else if (keyword == "run") {
    Statement statement =
        read_run_line(words, names_, std::span(code_.code().instructions).first(definition_count_));
    statement.line = lines_.line_number();
    add(std::move(statement));
  } else if (keyword == "source") {
    code_.code().source_files.push_back(words.text("a source file's name"));
  } else if (keyword == "map") {
    read_map(words);
  } else if (keyword == "cluster.sync") {
    read_cluster_sync(words);
  } else if (keyword == "wgmma.commit") {
    commit_products();
    words.expect_end();
  } else if (starts_instruction(words)) {
    read_instruction(words);
  } else {
    return read_setting(words.take_keyword(kKernelSettings), words);
  }
  return true;
}

bool TextKernel::take_warp_read_ahead() {
  if (!ahead_ && threads_ > 0 && lines_.line_offset() > only_runs_from_ + ReadAhead::kPieceBytes) {
    start_reading_ahead();
  }
  const std::optional<WarpId> warp = ahead_ ? ahead_->find_warp() : std::nullopt;
  if (!warp || !writer_) {
    return false;
  }
  close_part();
  write_parts(AppendOrder::Any);
  if (!has_room_for_log(writer_->info())) {
    return false;
  }
  // The next line is a selection too, so this one need not be kept.
  ahead_->take_warp(*warp, *writer_);
  return true;
}

void TextKernel::start_reading_ahead() {
  if (!lines_.is_plain() || !has_grid_ || !has_block_size_ || !has_only_definitions() ||
      !open_repeats_.empty()) {
    return;
  }
  const auto context = std::make_shared<const RunParser::Context>(
      RunParser::Context{info_, code_.code().instructions, maps_, names_, named_});
  ahead_.emplace(lines_, threads_, [&] { return std::make_unique<RunParser>(context); });
}

void TextKernel::stop_reading_ahead() {
  ahead_.reset();
  only_runs_from_ = lines_.line_offset();
}

void TextKernel::flush() {
  if (!open_repeats_.empty() &&
      lines_.line_number() - open_repeats_.front().line > kLongestRepeat) {
    throw InputError(lines_.name(), open_repeats_.front().line,
                     "this 'repeat' has no 'end' within " + count_of(kLongestRepeat, "line"));
  }
  const KernelCode& code = code_.code();
  if (std::max(code.instructions.size(), code.source_files.size()) > kMaxStaticInstructions) {
    lines_.fail(fmt::format("a kernel has at most {} different instructions or source files",
                            with_thousands(kMaxStaticInstructions)));
  }
  if (script_.size() >= kMostHeldStatements) {
    // The last stays, since a 'wgmma.commit' may yet change it.
    Statement last = std::move(script_.back());
    script_.pop_back();
    close_part();
    script_.push_back(std::move(last));
  }
  if (!parts_.empty()) {
    write_parts(AppendOrder::Any);
  }
}

void TextKernel::finish() {
  ahead_.reset();
  if (!open_repeats_.empty()) {
    throw InputError(lines_.name(), open_repeats_.back().line, "this 'repeat' has no 'end'");
  }
  close_part();
  // With one selection, each warp's lines are all at hand and need no regrouping.
  write_parts(parts_.size() <= 1 ? AppendOrder::WarpByWarp : AppendOrder::Any);
  KernelWriter& writer = *writer_;
  writer.info().notes = notes_;
  warnings_.add_to(writer.info());
  if (code_.implied_dependences()) {
    writer.info().notes.push_back(
        {.text = "Where a line names no registers, loads overlap, and the next compute or store "
                 "waits for them; 'dependent', 'independent', 'dst' and 'src' change that."});
  }
  writer.code().source_files = code_.code().source_files;
  if (has_instruction_lines_ && writer.code().source_files.empty()) {
    writer.code().source_files = {std::filesystem::path(lines_.name()).filename().string()};
  }
  if (const auto fault = code_fault(writer.code())) {
    lines_.fail(*fault);
  }
  if (programmatic_) {
    writer.make_programmatic();
  }
  writer.finish();
}

bool TextKernel::read_setting(std::string_view setting, Words& words) {
  if (setting.empty()) {
    return false;
  }
  if (started_) {
    throw InputError("a kernel's settings come before its instructions; 'kernel' starts another");
  }
  if (setting == "grid") {
    info_.grid = words.size("the grid's size");
    has_grid_ = true;
  } else if (setting == "threads") {
    info_.block = words.size("a block's size");
    has_block_size_ = true;
  } else if (setting == "cluster") {
    info_.cluster = words.size("a cluster's size");
    info_.grid = std::exchange(has_grid_, true) ? info_.grid : info_.cluster;
  } else if (setting == "registers") {
    info_.registers_per_thread = words.number<std::uint32_t>("a count of registers");
  } else if (setting == "shared") {
    info_.shared_bytes = words.number<std::uint32_t>("a size in bytes");
  } else if (setting == "stream") {
    info_.stream = words.number("a stream's number");
  } else if (setting == "architecture") {
    info_.architecture = words.number<std::uint32_t>("an architecture such as 90");
  } else if (setting == "programmatic") {
    programmatic_ = true;
  } else {
    info_.number = words.number("a launch's number");
  }
  if (const auto fault = launch_fault(info_)) {
    throw InputError(*fault);
  }
  return true;
}

void TextKernel::read_block(Words& words) {
  const std::string word = words.peek();
  const bool selects =
      word == "0" || word == "all" || word.find_first_of("-.") != std::string::npos;
  if (!started_ && !has_block_size_ && !selects) {
    read_setting("threads", words);
    return;
  }
  close_part();
  blocks_.reset();
  warps_.reset();
  if (!words.take("all")) {
    blocks_ = words.ranges(has_grid_ ? info_.grid.volume() - 1 : kMostImpliedBlocks - 1, "a block");
    grow(info_.grid.x, has_grid_ ? 0 : blocks_->back().last + 1);
  }
  reselect();
}

void TextKernel::read_warp(Words& words) {
  close_part();
  warps_.reset();
  if (!words.take("all")) {
    const bool through_grid = !has_grid_ && !blocks_;
    const std::uint64_t implied = kMostImpliedWarps * (through_grid ? kMostImpliedBlocks : 1);
    warps_ = words.ranges((has_block_size_ ? warps_per_block(info_) : implied) - 1,
                          "a warp of the block");
    const std::uint64_t last = warps_->back().last;
    if (!has_block_size_) {
      grow(info_.block.x, std::min(last + 1, kMostImpliedWarps) * kWarpSize);
      grow(info_.grid.x, last / kMostImpliedWarps + 1);
    }
  }
  reselect();
}

void TextKernel::reselect() {
  if (!open_repeats_.empty()) {
    throw InputError("blocks and warps cannot be chosen inside a 'repeat'");
  }
  started_ = true;
  // Only lines that spell out their instruction need it, and a kernel of definitions seldom has
  // any.
  if (!has_only_definitions()) {
    select_in_code();
  }
}

void TextKernel::select_in_code() {
  code_.select(blocks_ || warps_ ? describe(blocks_) + "/" + describe(warps_) : "");
}

void TextKernel::begin_repeat(Words& words) {
  if (open_repeats_.size() == kDeepestRepeat) {
    throw InputError(fmt::format("repeats may be nested {} deep", kDeepestRepeat));
  }
  Statement repeat{.line = lines_.line_number()};
  repeat.execution.repeats = words.number<std::uint32_t>("a count");
  words.take("times");
  names_.variables.push_back(words.take("as") ? to_lower(words.word("a counter's name")) : "");
  if (named_.find(names_.variables.back()) != nullptr) {
    throw InputError(quote(names_.variables.back()) + " already names a value");
  }
  named_.open_scope();
  words.take("{");
  if (!words.empty()) {
    words.expected("the end of the line, then the lines to repeat and 'end'");
  }
  open_repeats_.push_back(std::move(repeat));
}

void TextKernel::end_repeat() {
  if (open_repeats_.empty()) {
    throw InputError("this 'end' has no 'repeat'");
  }
  names_.variables.pop_back();
  named_.close_scope();
  close_repeat();
}

void TextKernel::close_repeat() {
  Statement repeat = std::move(open_repeats_.back());
  open_repeats_.pop_back();
  add(std::move(repeat));
}

void TextKernel::read_map(Words& words) {
  maps_.push_back(read_map_line(words, names_.maps));
}

/// SASS has no instruction for it: the group's last wgmma carries a flag.
void TextKernel::commit_products() {
  std::vector<Statement>& script = open_repeats_.empty() ? script_ : open_repeats_.back().body;
  const Statement* last = script.empty() ? nullptr : &script.back();
  while (last != nullptr && !last->body.empty() && last->execution.repeats != 0) {
    last = &last->body.back();
  }
  if (last == nullptr || !last->execution.arguments || last->execution.repeats == 0 ||
      last->execution.arguments->action().operation != Operation::WarpgroupMma) {
    throw InputError("'wgmma.commit' comes straight after a 'wgmma', or a repeat that ends in one");
  }
  script.back().execution.commits = true;
}

void TextKernel::read_definition(Words& words) {
  std::vector<Instruction>& code = code_.code().instructions;
  if (has_instruction_lines_) {
    throw InputError("'define' comes before a kernel's other instructions");
  }
  if (!words.take(std::to_string(code.size()))) {
    words.expected(fmt::format("{}, since definitions are numbered in turn", code.size()));
  }
  code.push_back(read_definition_line(words, names_).instruction);
  ++definition_count_;
}

void TextKernel::read_instruction(Words& words) {
  InstructionLine line = read_executed_line(words, names_);
  Statement statement{.line = lines_.line_number(), .execution = std::move(line.execution)};
  if (has_only_definitions()) {
    select_in_code();
  }
  code_.add(std::move(line), statement);
  has_instruction_lines_ = true;
  add(std::move(statement));
}

void TextKernel::read_cluster_sync(Words& words) {
  Statement& pair = open_repeats_.emplace_back(Statement{.line = lines_.line_number()});
  if (words.take("repeat count times") || words.at_number()) {
    pair.execution.repeats = words.number<std::uint32_t>("a count");
  }
  words.expect_end();
  for (Words half : {Words("cluster.arrive"), Words("cluster.wait")}) {
    read_instruction(half);
  }
  close_repeat();
}

void TextKernel::add(Statement statement) {
  started_ = true;
  (open_repeats_.empty() ? script_ : open_repeats_.back().body).push_back(std::move(statement));
}

void TextKernel::close_part() {
  if (script_.empty()) {
    return;
  }
  const bool through_grid = warps_ && !has_grid_ && !blocks_ && !has_block_size_;
  const std::vector<Range> all_blocks{{0, through_grid ? 0 : info_.grid.volume() - 1}};
  const std::vector<Range> all_warps{{0, warps_per_block(info_) - 1}};
  parts_.push_back({std::move(script_),
                    {blocks_.value_or(all_blocks), warps_.value_or(all_warps), through_grid}});
  script_.clear();
}

void TextKernel::write_parts(AppendOrder order) {
  KernelWriter& writer = writer_ ? *writer_ : writer_.emplace(trace_, info_, order);
  writer.info().grid = info_.grid;
  writer.info().block = info_.block;
  const std::vector<Instruction>& code = code_.code().instructions;
  while (writer.code().instructions.size() < code.size()) {
    writer.add_instruction(code[writer.code().instructions.size()]);
  }
  while (writer.tensor_maps().size() < maps_.size()) {
    writer.append_tensor_map(maps_[writer.tensor_maps().size()]);
  }
  for (const Part& part : parts_) {
    run_script(part.script, part.selection, lines_.name(), writer, warnings_, threads_);
  }
  parts_.clear();
}

}  // namespace gpusim
