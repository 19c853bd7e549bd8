#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpusim {

struct Command {
  std::vector<std::string> words;                  ///< The first is looked for on the PATH.
  std::map<std::string, std::string> environment;  ///< Added to ours.
  /// Takes its standard output and error, and it gets no input. Otherwise it shares all of ours.
  std::optional<std::filesystem::path> log;
  /// It does not get those of our variables whose "NAME=value" starts with one of these.
  std::vector<std::string> withheld;
};

/// A shell gives this plus the signal as the status of a program that a signal ended.
constexpr int kStatusAfterSignal = 128;

struct ExitStatus {
  int code = 0;  ///< As a shell gives it.
  int signal = 0;
};

/// From what waitpid gives for a process that has ended.
ExitStatus decode_wait_status(int status);

/// Waits for it to end. Throws InputError if it cannot be started.
ExitStatus run_command(const Command& command);

/// The same, except that Ctrl-C ends only the command, so that its work so far can be used.
ExitStatus run_in_foreground(const Command& command);

struct ToolOutput {
  bool succeeded = false;
  std::string text;  ///< Its standard output and error.
};

/// Runs a program with no input, and collects what it prints.
ToolOutput run_tool(const std::vector<std::string>& words,
                    const std::vector<std::string>& withheld = {});

constexpr std::string_view kCudaToolsCommand =
    "micromamba create -y -p ~/.gpusim/cuda -c conda-forge cuda-nvcc-tools cuda-nvdisasm";

/// A program of the CUDA toolkit: from the PATH, from where the toolkit usually is, or from where
/// that command puts it.
std::optional<std::filesystem::path> find_cuda_tool(const std::string& name);

}  // namespace gpusim
