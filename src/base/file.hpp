#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace gpusim {

/// An open file. Reads and writes name their offset, so threads can share one.
/// A failure to open or read is an InputError; a failure to write is a std::system_error.
class File {
 public:
  /// "-" is standard input.
  static File open(const std::filesystem::path& path);
  /// Makes or empties a file, for both writing and reading.
  static File create(const std::filesystem::path& path);
  /// A file in $TMPDIR that has no name, and so goes away however the process ends.
  static File temporary();

  File(File&& other) noexcept;
  ~File();

  /// What to call it in a message.
  const std::string& name() const { return name_; }
  void set_name(const std::string& name) { name_ = name; }
  /// False for pipes and terminals, which only read_next() can read.
  bool seekable() const;
  std::uint64_t size() const;

  /// Fills `bytes`, unless the file ends first; returns how many were read.
  std::size_t read_at(std::uint64_t offset, std::span<std::uint8_t> bytes) const;
  /// The same, from where the last call left off.
  std::size_t read_next(std::span<std::uint8_t> bytes);
  void write_at(std::uint64_t offset, std::span<const std::uint8_t> bytes);
  void resize(std::uint64_t size);

 private:
  File(int descriptor, std::string name);

  int descriptor_ = -1;
  std::string name_;
};

inline std::span<const std::uint8_t> bytes_of(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

}  // namespace gpusim
