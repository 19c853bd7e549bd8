#include "capture/listener.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <system_error>
#include <utility>

namespace gpusim::capture {
namespace {

constexpr std::chrono::milliseconds kLookInterval{2};

int create_and_lock(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
  }
  // On a file system that has no locks, the tracer takes the file to be locked.
  flock(descriptor, LOCK_EX);
  return descriptor;
}

}  // namespace

Listener::Listener(const std::filesystem::path& file, unsigned threads, Serve serve)
    : serve_(std::move(serve)), lock_(create_and_lock(file)), lines_(file) {
  while (threads_.size() < threads) {
    threads_.emplace_back([this](const std::stop_token& stop) { listen(stop); });
  }
}

Listener::~Listener() {
  for (std::jthread& thread : threads_) {
    thread.request_stop();
  }
  threads_.clear();
  close(lock_);
}

void Listener::listen(const std::stop_token& stop) {
  // Ctrl-C is to end only the program, so no thread of ours may take the signal.
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  pthread_sigmask(SIG_BLOCK, &interrupt, nullptr);
  try {
    while (const std::optional<std::string> line = next_line(stop)) {
      serve_(*line);
    }
  } catch (const std::exception&) {
    flock(lock_, LOCK_UN);
  }
}

std::optional<std::string> Listener::next_line(const std::stop_token& stop) {
  const std::scoped_lock lock(mutex_);
  std::string line;
  while (!stop.stop_requested()) {
    std::string part;
    std::getline(lines_, part);
    line += part;
    if (lines_.good()) {
      return line;
    }
    lines_.clear();
    std::this_thread::sleep_for(kLookInterval);
  }
  return std::nullopt;
}

}  // namespace gpusim::capture
