#include "base/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "base/environment.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim {
namespace {

[[noreturn]] void fail_to(std::string_view verb, const std::string& name, int error = errno) {
  throw InputError(
      fmt::format("cannot {} '{}': {}", verb, name, std::generic_category().message(error)));
}

[[noreturn]] void fail_to_write(const std::string& name) {
  const int error = errno;
  throw std::system_error(error, std::generic_category(), fmt::format("cannot write '{}'", name));
}

struct stat status_of(int descriptor) {
  struct stat status {};
  ::fstat(descriptor, &status);
  return status;
}

/// Calls `read_some(done)` until `size` bytes have come or the file ends.
template <typename ReadSome>
std::size_t read_fully(std::size_t size, const std::string& name, ReadSome read_some) {
  std::size_t done = 0;
  while (done < size) {
    const ssize_t count = read_some(done);
    if (count == 0) {
      break;
    }
    if (count > 0) {
      done += static_cast<std::size_t>(count);
    } else if (errno != EINTR) {
      fail_to("read", name);
    }
  }
  return done;
}

}  // namespace

File File::open(const std::filesystem::path& path) {
  const bool standard_input = path == "-";
  const std::string name = standard_input ? "standard input" : printable(path.string());
  const int descriptor =
      standard_input ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) {
    fail_to("open", name);
  }
  File file(descriptor, name);
  if (S_ISDIR(status_of(descriptor).st_mode)) {
    fail_to("open", name, EISDIR);
  }
  return file;
}

File File::create(const std::filesystem::path& path) {
  const std::string name = printable(path.string());
  const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor < 0) {
    fail_to("create", name);
  }
  return {descriptor, name};
}

File File::temporary() {
  const std::string chosen = environment_variable("TMPDIR");
  const std::string folder = chosen.empty() ? "/tmp" : chosen;
  const std::string name = printable(folder) + "/(temporary file)";
  std::string pattern = folder + "/gpusim-XXXXXX";
  const int descriptor = ::mkostemp(pattern.data(), O_CLOEXEC);
  if (descriptor < 0) {
    fail_to_write(name);
  }
  ::unlink(pattern.c_str());
  return {descriptor, name};
}

File::File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File::~File() {
  if (descriptor_ >= 0) {
    ::close(descriptor_);
  }
}

bool File::seekable() const {
  return S_ISREG(status_of(descriptor_).st_mode);
}

std::uint64_t File::size() const {
  return static_cast<std::uint64_t>(status_of(descriptor_).st_size);
}

std::size_t File::read_at(std::uint64_t offset, std::span<std::uint8_t> bytes) const {
  return read_fully(bytes.size(), name_, [&](std::size_t done) {
    return ::pread(descriptor_, &bytes[done], bytes.size() - done,
                   static_cast<off_t>(offset + done));
  });
}

std::size_t File::read_next(std::span<std::uint8_t> bytes) {
  return read_fully(bytes.size(), name_, [&](std::size_t done) {
    return ::read(descriptor_, &bytes[done], bytes.size() - done);
  });
}

void File::write_at(std::uint64_t offset, std::span<const std::uint8_t> bytes) {
  while (!bytes.empty()) {
    const ssize_t count =
        ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count >= 0) {
      bytes = bytes.subspan(static_cast<std::size_t>(count));
      offset += static_cast<std::uint64_t>(count);
    } else if (errno != EINTR) {
      fail_to_write(name_);
    }
  }
}

void File::resize(std::uint64_t size) {
  if (::ftruncate(descriptor_, static_cast<off_t>(size)) != 0) {
    fail_to_write(name_);
  }
}

}  // namespace gpusim
