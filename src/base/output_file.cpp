#include "base/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <iostream>
#include <system_error>

#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& target, const std::string& reason) {
  throw InputError(fmt::format("cannot write '{}': {}", printable(target.string()), reason));
}

[[noreturn]] void fail_to_finish(const fs::path& target, int error = errno) {
  throw std::system_error(error != 0 ? error : EIO, std::generic_category(),
                          fmt::format("cannot write '{}'", printable(target.string())));
}

/// Such a name may lead to a regular file, but it is the shell's, and must not be replaced.
bool names_a_descriptor(const fs::path& target) {
  return target == "-" || target == "/dev/stderr" || target.parent_path() == "/dev/fd";
}

bool can_be_replaced(const fs::path& target) {
  std::error_code ignored;
  return !names_a_descriptor(target) &&
         (!fs::exists(target, ignored) || fs::is_regular_file(target, ignored));
}

/// Where the output goes. A symbolic link is followed, so that it is not replaced by a file.
fs::path checked_target(const fs::path& target, const std::vector<fs::path>& inputs) {
  if (target == "-" || target == "/dev/stdout") {
    return "-";
  }
  refuse_to_replace(target, inputs);
  std::error_code ignored;
  if (!target.has_filename() || fs::is_directory(target, ignored)) {
    refuse(target, "the name of a file is needed, not of a folder");
  }
  if (!fs::exists(target, ignored)) {
    return target;
  }
  if (::access(target.c_str(), W_OK) != 0) {
    refuse(target, std::generic_category().message(errno));
  }
  return can_be_replaced(target) ? fs::canonical(target) : target;
}

void create_in_place_of(const fs::path& target, const fs::path& path) {
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0 && (errno == ENOSPC || errno == EDQUOT)) {
    fail_to_finish(target);
  }
  if (descriptor < 0) {
    refuse(target, std::generic_category().message(errno));
  }
  ::close(descriptor);
  std::error_code ignored;
  if (const fs::file_status old = fs::status(target, ignored); fs::exists(old)) {
    fs::permissions(path, old.permissions() | fs::perms::owner_write, ignored);
  }
}

/// A network file system may report a full disk only at fsync or close.
bool reaches_disk(const fs::path& path) {
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
  const bool synchronised = descriptor >= 0 && (::fsync(descriptor) == 0 || errno == EINVAL);
  return descriptor >= 0 && ::close(descriptor) == 0 && synchronised;
}

}  // namespace

fs::path resolved(const fs::path& path) {
  std::error_code unresolved;  // As for a pipe.
  const fs::path place = fs::weakly_canonical(fs::current_path() / path, unresolved);
  return unresolved ? path : place;
}

void refuse_to_replace(const fs::path& target, const std::vector<fs::path>& inputs) {
  std::error_code ignored;
  if (target == "-" || !fs::is_regular_file(target, ignored)) {
    return;
  }
  for (const fs::path& input : inputs) {
    if (fs::equivalent(input == "-" ? "/dev/stdin" : input, target, ignored)) {
      refuse(target, "it is also an input");
    }
  }
}

OutputFile::OutputFile(const fs::path& target, const std::vector<fs::path>& inputs)
    : target_(checked_target(target, inputs)),
      unfinished_(TemporaryPath::beside(target_)),
      path_(can_be_replaced(target_) ? unfinished_.path() : target_) {
  if (!is_direct()) {
    create_in_place_of(target_, path_);
  }
}

std::ostream& OutputFile::stream() {
  if (target_ == "-") {
    return std::cout;
  }
  if (!stream_.is_open()) {
    stream_.open(path_, std::ios::binary | std::ios::app);
  }
  return stream_;
}

bool OutputFile::finish_writing() {
  if (target_ == "-") {
    return !std::cout.flush().fail();
  }
  if (!stream_.is_open()) {
    return !stream_.fail() && (is_direct() || reaches_disk(path_));
  }
  const bool failed_earlier = stream_.fail();
  if (failed_earlier) {
    // A stream does not keep the cause, but failing again brings it back.
    errno = 0;
    stream_.clear();
    stream_.put('\n');
  }
  stream_.close();
  return !failed_earlier && !stream_.fail();
}

void OutputFile::commit() {
  if (!finish_writing() || (!is_direct() && ::rename(path_.c_str(), target_.c_str()) != 0)) {
    fail_to_finish(target_);
  }
  path_ = target_;
}

void write_file(const fs::path& target, std::string_view content,
                const std::vector<fs::path>& inputs) {
  OutputFile file(target, inputs);
  file.stream() << content;
  file.commit();
}

}  // namespace gpusim
