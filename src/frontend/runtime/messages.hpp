#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "gpusim/log.hpp"
#include "runtime/call.hpp"
#include "toolchain/call_sites.hpp"

namespace gpusim::runtime {

/// What the user reads while the program runs: gpusim's warnings, and the kernels' output.
class Messages {
 public:
  Messages(const Log& log, Program& program, const std::filesystem::path& executable)
      : log_(log), program_(program), sites_(executable) {}

  /// "app.cu:31", or nothing if that is unknown.
  std::string place(const Origin& origin) { return sites_.where(origin.frames); }
  /// The text after "app.cu:31: ", if that is known.
  std::string at(const Origin& origin, const std::string& text);
  /// The variable that an allocation is stored in, or nothing.
  std::string variable(const Origin& origin) { return sites_.variable(origin.frames); }

  /// Each text is logged once, after what the program has printed so far.
  void warn(const std::string& text) { say(log_.warning, text); }
  void note(const std::string& text) { say(log_.note, text); }
  /// Warns of a call's mistake, unless one from the same place has had the same outcome before.
  /// The cause continues the call's name; with none there is no warning.
  void warn_of_call(const Origin& origin, std::string_view cause, Status outcome);

  /// CUDA holds the kernels' output until the host waits for them.
  void hold_output(const std::string& text);
  void hold_assertion(const std::string& text) { held_assertion_ = text; }
  bool holds_output() const { return !held_output_.empty(); }
  void deliver_output();

 private:
  void say(const Log::Sink& sink, const std::string& text);

  const Log& log_;
  Program& program_;
  toolchain::CallSites sites_;
  std::set<std::string> said_;
  std::set<std::pair<std::vector<std::uint64_t>, Status>> mistakes_;
  std::string held_output_;
  std::string held_assertion_;
};

}  // namespace gpusim::runtime
