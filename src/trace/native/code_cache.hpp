#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "base/file.hpp"
#include "isa/instruction.hpp"

namespace gpusim {

/// A file's code sections, decoded once for all the launches that share them. Past a limit on their
/// bytes or their number, the least recently used go. Any thread may use it.
class CodeCache {
 public:
  explicit CodeCache(std::uint64_t limit_bytes = std::uint64_t{32} << 20) : limit_(limit_bytes) {}

  /// Throws InputError if the section at `offset` is damaged.
  std::shared_ptr<const KernelCode> code_at(const File& file, std::uint64_t offset);

 private:
  struct Entry {
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
    std::shared_ptr<const KernelCode> code;
  };

  static Entry read(const File& file, std::uint64_t offset);

  std::mutex mutex_;
  std::uint64_t limit_;
  std::uint64_t bytes_ = 0;
  std::list<Entry> entries_;  ///< The most recently used first.
  std::map<std::uint64_t, std::list<Entry>::iterator> by_offset_;
};

}  // namespace gpusim
