#include "journal.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "../request.hpp"

namespace gpusim::capture::tracer {
namespace {

/// A plain pointer, since callbacks go on arriving after a thread's objects are destroyed.
thread_local std::string* held_lines = nullptr;

[[noreturn]] void fail_on(const std::string& name) {
  throw std::system_error(errno, std::generic_category(), "cannot write " + spool_path(name));
}

int open_in_spool(const std::string& name, int flags) {
  const int descriptor = open(spool_path(name).c_str(), flags | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) {
    fail_on(name);
  }
  return descriptor;
}

bool write_all(int descriptor, const void* data, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t written = write(descriptor, static_cast<const char*>(data) + done, bytes - done);
    if (written < 0 && errno != EINTR) {
      return false;
    }
    done += written < 0 ? 0 : written;
  }
  return true;
}

std::uint64_t& map_launch_counter() {
  const int descriptor = open_in_spool(kLaunchCounterFile, O_RDWR);
  void* counter = MAP_FAILED;
  if (ftruncate(descriptor, sizeof(std::uint64_t)) == 0) {
    counter =
        mmap(nullptr, sizeof(std::uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  }
  close(descriptor);
  if (counter == MAP_FAILED) {
    fail_on(kLaunchCounterFile);
  }
  return *static_cast<std::uint64_t*>(counter);
}

std::atomic_ref<std::uint64_t> launch_counter() {
  static std::uint64_t& counter = map_launch_counter();
  return std::atomic_ref(counter);
}

}  // namespace

void check(SanitizerResult result, const char* call) {
  if (result != SANITIZER_SUCCESS) {
    const char* text = "an unknown error";
    sanitizerGetResultString(result, &text);
    throw std::runtime_error(std::string(call) + " gave " + text);
  }
}

std::string spool_path(const std::string& name) {
  // Never destroyed, since callbacks go on arriving while the process exits.
  static const auto* const folder = new std::string(std::getenv(kSpoolVariable));
  return *folder + '/' + name;
}

void append_to_file(const std::string& name, const void* data, std::size_t bytes) {
  const int descriptor = open_in_spool(name, O_WRONLY | O_APPEND);
  const bool written = write_all(descriptor, data, bytes);
  if (close(descriptor) != 0 || !written) {
    fail_on(name);
  }
}

bool has_listener(const std::string& name) {
  const int descriptor = open(spool_path(name).c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) {
    return false;
  }
  const bool is_locked = flock(descriptor, LOCK_SH | LOCK_NB) != 0;
  close(descriptor);
  return is_locked;
}

std::uint64_t next_launch_number() {
  return ++launch_counter();
}

std::uint64_t peek_launch_number() {
  return launch_counter() + 1;
}

void hold_journal() {
  release_journal();
  held_lines = new std::string;
}

void release_journal() {
  if (const std::unique_ptr<std::string> lines{std::exchange(held_lines, nullptr)}) {
    write_journal_line(*lines);
  }
}

void write_journal_line(const std::string& line) {
  if (held_lines != nullptr) {
    *held_lines += line;
    return;
  }
  static const int descriptor = open_in_spool(kJournalFile, O_WRONLY | O_APPEND);
  if (!write_all(descriptor, line.data(), line.size())) {
    fail_on(kJournalFile);
  }
}

/// The legacy default stream and each thread's own are all null, and only their handles differ.
std::string stream_name(const Stream& stream) {
  Sanitizer_StreamHandle legacy = nullptr;
  const bool per_thread =
      stream.stream == nullptr && stream.handle != nullptr &&
      sanitizerGetStreamHandle(nullptr, nullptr, &legacy) == SANITIZER_SUCCESS &&
      stream.handle != legacy;
  return per_thread ? handle_name(stream.handle) : handle_name(stream.stream);
}

}  // namespace gpusim::capture::tracer
