#pragma once

#include <cstddef>
#include <unordered_map>
#include <utility>

#include "trace/native/hasher.hpp"

namespace gpusim {

/// Remembers where a file has parts of one kind, by their content. What the open kernel adds is
/// found only once that kernel is kept, since an abandoned one is taken out of the file again.
template <typename Place>
class StoredParts {
 public:
  /// When `capacity` parts would be exceeded the older ones are forgotten, which costs only space
  /// in the file.
  explicit StoredParts(std::size_t capacity) : capacity_(capacity) {}

  /// Null if no earlier kernel has it.
  const Place* find(Fingerprint content) const {
    const auto found = kept_.find(content);
    return found == kept_.end() ? nullptr : &found->second;
  }

  void add(Fingerprint content, Place place) {
    if (added_.size() < capacity_) {
      added_.try_emplace(content, std::move(place));
    }
  }

  void keep_added() {
    if (kept_.size() + added_.size() > capacity_) {
      kept_.clear();
    }
    kept_.merge(added_);
    drop_added();
  }

  /// A new table, since clear() takes as long as the largest kernel so far.
  void drop_added() { added_ = Table(); }

 private:
  struct LowBits {
    std::size_t operator()(Fingerprint content) const noexcept { return content.low; }
  };
  using Table = std::unordered_map<Fingerprint, Place, LowBits>;

  std::size_t capacity_;
  Table kept_;
  Table added_;
};

}  // namespace gpusim
