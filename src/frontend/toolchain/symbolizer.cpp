#include "toolchain/symbolizer.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "base/process.hpp"
#include "base/text.hpp"

namespace gpusim::toolchain {
namespace {

std::optional<std::filesystem::path> find_addr2line() {
  for (const char* name : {"addr2line", "llvm-addr2line", "eu-addr2line"}) {
    if (auto tool = find_cuda_tool(name)) {
      return tool;
    }
  }
  constexpr const char* kUsualPlace = "/usr/bin/addr2line";
  return ::access(kUsualPlace, X_OK) == 0 ? std::optional(kUsualPlace) : std::nullopt;
}

/// Of "/src/app.cu:31 (discriminator 2)" or "??:?".
SourceFrame frame_of(std::string function, std::string_view place) {
  place = place.substr(0, place.rfind(" (discriminator"));
  const std::size_t colon = place.rfind(':');
  return {std::move(function), std::string(place.substr(0, colon)),
          static_cast<std::uint32_t>(parse_unsigned(place.substr(colon + 1)).value_or(0))};
}

}  // namespace

Symbolizer::Symbolizer(const std::filesystem::path& executable) {
  const std::optional<std::filesystem::path> tool = find_addr2line();
  std::array<int, 2> ends{};
  if (!tool || ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return;
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  // In a process group of its own, it outlives a Ctrl-C that ends only the program.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const std::array<const char*, 7> words{tool->c_str(), "-a", "-f", "-i", "-e", executable.c_str()};
  // With no environment, it does not look for debug information on the network.
  std::array<char*, 1> environment{};
  if (posix_spawn(&process_, tool->c_str(), &actions, &attributes,
                  const_cast<char* const*>(words.data()), environment.data()) != 0) {
    process_ = 0;
  }
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  ::close(ends[1]);
  socket_ = ends[0];
}

Symbolizer::~Symbolizer() {
  if (socket_ >= 0) {
    ::close(socket_);
  }
  if (process_ != 0) {
    ::kill(process_, SIGKILL);
    while (::waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }
}

std::optional<std::string> Symbolizer::read_line() {
  while (unread_.find('\n') == std::string::npos) {
    std::array<char, 4096> bytes{};
    const ssize_t count = ::read(socket_, bytes.data(), bytes.size());
    if (count > 0) {
      unread_.append(bytes.data(), count);
    } else if (count == 0 || errno != EINTR) {
      return std::nullopt;
    }
  }
  std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

std::vector<SourceFrame> Symbolizer::frames_at(std::uint64_t address) {
  // An answer is the address, and two lines for each frame. Only the start of the next one shows
  // where it ends, so a second address follows, at which there is nothing.
  const std::string question = fmt::format("{:#x}\n0xffffffffffff\n", address);
  if (process_ == 0 || ::send(socket_, question.data(), question.size(), MSG_NOSIGNAL) < 0) {
    return {};
  }
  std::vector<SourceFrame> frames;
  read_line();
  for (auto function = read_line(); function && !function->starts_with("0x");
       function = read_line()) {
    frames.push_back(frame_of(*function, read_line().value_or("")));
  }
  read_line();
  read_line();
  return frames;
}

}  // namespace gpusim::toolchain
