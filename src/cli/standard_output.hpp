#pragma once

#include <array>
#include <functional>
#include <streambuf>

#include "gpusim/simulate.hpp"
#include "gpusim/terminal.hpp"
#include "render/progress_bar.hpp"

namespace gpusim::cli {

/// Stands behind std::cout for as long as it lives, and remembers why a write failed.
/// A failure only sets the stream's state, so that a command still finishes its other outputs.
class StandardOutput : private std::streambuf {
 public:
  StandardOutput();
  StandardOutput(const StandardOutput&) = delete;
  StandardOutput& operator=(const StandardOutput&) = delete;
  ~StandardOutput() override;

  /// Writes what is left. Throws std::system_error if any write failed, as on a full disk.
  void finish();
  /// Whether the reader has gone, as `head` does once it has seen enough. That is no failure.
  bool reader_left() const;

 private:
  int_type overflow(int_type character) override;
  int sync() override;

  std::array<char, 1 << 16> buffer_{};
  std::streambuf* original_;
  int error_ = 0;
};

/// Whether an output's path is "-", or another name for the same place.
bool is_standard_output(std::string_view path);
/// What std::cout may carry: plain text, unless a person is reading it on a terminal.
Style output_style();
/// Standard error if that is a terminal, or else null.
std::ostream* error_terminal();
Style error_style();
/// On standard error, if that is a terminal.
ProgressBar progress_bar();
/// For the `on_progress` of a simulation.
std::function<void(const Progress&)> shown_on(ProgressBar& bar);
/// The same for a command that has --sample. Without it, a long run says what to expect.
std::function<void(const Progress&)> shown_with_notice(ProgressBar& bar, bool is_sampled);

}  // namespace gpusim::cli
