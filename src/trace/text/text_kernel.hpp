#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "trace/line_reader.hpp"
#include "trace/read_ahead.hpp"
#include "trace/text/script.hpp"
#include "trace/text/text_code.hpp"

namespace gpusim {

/// The first words of a kernel's lines, other than instructions and settings.
constexpr auto kKernelStatements = std::to_array<std::string_view>(
    {"block blocks cta", "warp warps", "repeat loop", "end }", "define", "run", "source", "map",
     "cluster.sync", "wgmma.commit wgmma.commit_group"});
constexpr auto kKernelSettings = std::to_array<std::string_view>(
    {"grid griddim", "threads blockdim block_size", "registers regs", "shared shmem smem", "stream",
     "architecture arch sm", "number", "programmatic", "cluster"});

/// Reads the lines of one kernel of a text trace.
class TextKernel {
 public:
  /// `threads` is from logging_threads().
  TextKernel(TraceWriter& trace, LineReader& lines, NamedValues& named, unsigned threads)
      : trace_(trace), lines_(lines), named_(named), threads_(threads) {}

  /// What follows the word "kernel". Like read(), it throws InputErrors that name no line.
  void read_heading(Words& words);
  /// Takes one statement, which may leave more on the line; false if it is not a kernel's.
  bool read(Words& words);
  /// In place of reading the latest line, takes the warp that it starts, if another thread has read
  /// that. Like flush(), it throws InputErrors that name their line.
  bool take_warp_read_ahead();
  /// For when the meaning of a `run` line may have changed.
  void stop_reading_ahead();
  void add_note(const Note& note) { notes_.push_back(note); }
  /// Those that an expression may use at this point.
  Variables variables() const { return names_.variables; }

  /// Writes out the lines that are complete, if it is time to. Its InputErrors name their line.
  void flush();
  void finish();

 private:
  /// Lines that are all for the same warps.
  struct Part {
    std::vector<Statement> script;
    Selection selection;
  };

  /// Takes the value of one of kKernelSettings; false for an empty keyword.
  bool read_setting(std::string_view setting, Words& words);
  void read_block(Words& words);
  void read_warp(Words& words);
  void reselect();
  void select_in_code();
  bool has_only_definitions() const { return definition_count_ > 0 && !has_instruction_lines_; }
  void start_reading_ahead();
  void begin_repeat(Words& words);
  void end_repeat();
  void close_repeat();
  void read_map(Words& words);
  void commit_products();
  void read_definition(Words& words);
  void read_instruction(Words& words);
  void read_cluster_sync(Words& words);
  void add(Statement statement);
  void close_part();
  void write_parts(AppendOrder order);

  TraceWriter& trace_;
  LineReader& lines_;
  NamedValues& named_;
  const unsigned threads_;
  KernelInfo info_ = assumed_launch();
  std::vector<Note> notes_;
  bool has_grid_ = false;
  bool has_block_size_ = false;
  bool programmatic_ = false;
  bool started_ = false;
  bool has_instruction_lines_ = false;

  Names names_{.variables = {kVariableNames.begin(), kVariableNames.end()}};
  TextCode code_;
  std::vector<TensorMap> maps_;
  HopperWarnings warnings_;
  std::uint64_t definition_count_ = 0;

  /// The selected blocks and warps; all of them if absent.
  std::optional<std::vector<Range>> blocks_;
  std::optional<std::vector<Range>> warps_;
  std::vector<Statement> open_repeats_;
  std::vector<Statement> script_;
  std::vector<Part> parts_;
  std::optional<KernelWriter> writer_;

  /// From this offset in the file, there have been only selections and `run` lines.
  std::uint64_t only_runs_from_ = lines_.line_offset();
  std::optional<ReadAhead> ahead_;
};

}  // namespace gpusim
