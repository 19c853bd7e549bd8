#include "cli/standard_output.hpp"

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <iostream>
#include <memory>
#include <string_view>
#include <system_error>

#include "base/environment.hpp"
#include "base/text.hpp"
#include "cli/log.hpp"
#include "render/long_run.hpp"

namespace gpusim::cli {
namespace {

bool is_terminal(int descriptor) {
  return isatty(descriptor) != 0 && environment_variable("TERM") != "dumb";
}

bool locale_is_utf8() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    if (!environment_variable(name).empty()) {
      return contains_ignoring_case(environment_variable(name), "utf");
    }
  }
  return false;
}

Style style_of(int descriptor) {
  return {.colour = is_terminal(descriptor) && environment_variable("NO_COLOR").empty(),
          .unicode = is_terminal(descriptor) && locale_is_utf8()};
}

}  // namespace

StandardOutput::StandardOutput() : original_(std::cout.rdbuf(this)) {
  setp(buffer_.begin(), buffer_.end());
  // A handler that does nothing, unlike SIG_IGN, is not inherited by a captured program.
  std::signal(SIGPIPE, [](int) {});
}

StandardOutput::~StandardOutput() {
  std::cout.flush();
  std::cout.rdbuf(original_);
}

void StandardOutput::finish() {
  if (sync() != 0 && !reader_left()) {
    throw std::system_error(error_, std::generic_category(), "cannot write to standard output");
  }
}

bool StandardOutput::reader_left() const {
  return error_ == EPIPE;
}

StandardOutput::int_type StandardOutput::overflow(int_type character) {
  if (sync() != 0) {
    return traits_type::eof();
  }
  if (character != traits_type::eof()) {
    sputc(traits_type::to_char_type(character));
  }
  return traits_type::not_eof(character);
}

int StandardOutput::sync() {
  for (const char* next = pbase(); next < pptr() && error_ == 0;) {
    const ssize_t written = ::write(STDOUT_FILENO, next, pptr() - next);
    if (written >= 0) {
      next += written;
    } else if (errno != EINTR) {
      error_ = errno;
    }
  }
  setp(buffer_.begin(), buffer_.end());
  if (error_ != 0) {
    errno = error_;  // For whoever finds that the stream has failed.
    return -1;
  }
  return 0;
}

bool is_standard_output(std::string_view path) {
  return path == "-" || path == "/dev/stdout";
}

Style output_style() {
  return style_of(STDOUT_FILENO);
}

std::ostream* error_terminal() {
  return is_terminal(STDERR_FILENO) ? &std::cerr : nullptr;
}

Style error_style() {
  return style_of(STDERR_FILENO);
}

ProgressBar progress_bar() {
  return {error_terminal(), error_style()};
}

std::function<void(const Progress&)> shown_on(ProgressBar& bar) {
  return [&bar](const Progress& progress) {
    bar.update(progress.instructions_done, progress.instructions_total);
  };
}

std::function<void(const Progress&)> shown_with_notice(ProgressBar& bar, bool is_sampled) {
  if (is_sampled) {
    return shown_on(bar);
  }
  // Copies of the callback share one notice, so that it is said once.
  return [&bar, notice = std::make_shared<LongRunNotice>()](const Progress& progress) {
    const auto [done, total] = progress;
    if (const std::optional<std::string> line = notice->update(done, total)) {
      bar.clear();
      log_note(*line);
    }
    bar.update(done, total);
  };
}

}  // namespace gpusim::cli
