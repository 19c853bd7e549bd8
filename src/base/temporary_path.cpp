// A signal handler removes these paths too, so the list of them takes no lock and frees nothing,
// and removing one needs only system calls.
#include "base/temporary_path.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <random>
#include <system_error>

namespace gpusim {

struct TemporaryPath::Entry {
  enum class State : std::uint8_t { Free, Filling, Listed };

  std::atomic<State> state = State::Filling;
  std::array<char, PATH_MAX> path{};
  Entry* next = nullptr;
};

namespace {

using Entry = TemporaryPath::Entry;

constinit std::atomic<Entry*> first_entry = nullptr;
// Other threads run on while a signal is handled, and must not make a folder that it has passed.
constinit std::atomic<bool> dying = false;
constinit std::atomic<int> folders_being_made = 0;

Entry* take_entry() {
  for (Entry* entry = first_entry; entry != nullptr; entry = entry->next) {
    if (auto free = Entry::State::Free;
        entry->state.compare_exchange_strong(free, Entry::State::Filling)) {
      return entry;
    }
  }
  auto* const entry = new Entry{.next = first_entry};
  while (!first_entry.compare_exchange_weak(entry->next, entry)) {
  }
  return entry;
}

void remove_tree(int parent, const char* name);

void empty_folder(int folder) {
  alignas(dirent64) std::array<char, 2048> records{};
  for (long size = 0;
       (size = ::syscall(SYS_getdents64, folder, records.data(), records.size())) > 0;) {
    for (long place = 0; place < size;) {
      const auto* const record = reinterpret_cast<const dirent64*>(&records[place]);
      if (const std::string_view name = record->d_name; name != "." && name != "..") {
        remove_tree(folder, record->d_name);
      }
      place += record->d_reclen;
    }
  }
}

void remove_tree(int parent, const char* name) {
  // Another thread, or a program that we started, may still be adding to a folder.
  constexpr int kAttempts = 3;
  for (int attempt = 0; attempt < kAttempts && ::unlinkat(parent, name, 0) != 0; ++attempt) {
    const int folder = ::openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) {
      return;
    }
    empty_folder(folder);
    ::close(folder);
    ::unlinkat(parent, name, AT_REMOVEDIR);
  }
}

void remove_all_and_die(int signal) {
  dying = true;
  while (folders_being_made != 0) {
  }
  for (const Entry* entry = first_entry; entry != nullptr; entry = entry->next) {
    if (entry->state == Entry::State::Listed) {
      remove_tree(AT_FDCWD, entry->path.data());
    }
  }
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

std::string with_random_digits(std::string_view prefix) {
  std::random_device random;
  return fmt::format("{}{:08x}{:08x}", prefix, random(), random());
}

}  // namespace

TemporaryPath::TemporaryPath(const std::filesystem::path& folder, std::string_view prefix)
    : path_(folder / with_random_digits(prefix)), entry_(take_entry()) {
  // Nothing can be made at a path that is too long, and a part of it might name something else.
  const std::string& text = path_.native();
  entry_->path[text.size() < PATH_MAX ? text.copy(entry_->path.data(), text.size()) : 0] = '\0';
  entry_->state = Entry::State::Listed;
}

TemporaryPath::~TemporaryPath() {
  remove_tree(AT_FDCWD, path_.c_str());
  entry_->state = Entry::State::Free;
}

void TemporaryPath::make_folder() const {
  // The handler waits for the count, so it must not interrupt the thread that holds it.
  sigset_t all{};
  sigset_t previous{};
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &previous);
  ++folders_being_made;
  const int error = dying || ::mkdir(path_.c_str(), S_IRWXU) == 0 ? 0 : errno;
  --folders_being_made;
  while (dying) {
    ::pause();
  }
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot make " + path_.string());
  }
}

TemporaryPath TemporaryPath::beside(const std::filesystem::path& target) {
  // With the target's name in it, an error about this path tells which output failed.
  const std::string name = target.filename().string();
  return {target.parent_path(), fmt::format(".{}.part-", name.size() < NAME_MAX / 2 ? name : "")};
}

void remove_unfinished_output_on_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU}) {
    // A signal that the parent chose to ignore, as nohup does, stays ignored.
    if (std::signal(signal, remove_all_and_die) == SIG_IGN) {
      static_cast<void>(std::signal(signal, SIG_IGN));
    }
  }
  // A limit on the size of files then fails the write, as a full disk does.
  static_cast<void>(std::signal(SIGXFSZ, [](int) {}));
}

}  // namespace gpusim
