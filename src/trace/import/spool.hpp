#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "base/file.hpp"

namespace gpusim {

/// A list of any length for a reader's second pass. All but its last 256 KiB is in a temporary
/// file.
template <typename Item>
class Spool {
  static_assert(std::is_trivially_copyable_v<Item>);

 public:
  /// Goes through the items from `first` up to `end`. The spool must not change meanwhile.
  class Cursor {
   public:
    Cursor(const Spool& spool, std::uint64_t first, std::uint64_t end)
        : spool_(&spool), next_(first), end_(end) {
      refill();
    }

    bool done() const { return used_ == items_.size(); }
    const Item& item() const { return items_[used_]; }
    void advance() {
      if (++used_ == items_.size()) {
        refill();
      }
    }

   private:
    void refill() {
      const bool in_file = next_ < spool_->in_file_;
      const std::uint64_t stop = in_file ? std::min(end_, spool_->in_file_) : end_;
      items_.resize(std::min(stop - next_, kHeldItems / 4));
      if (in_file) {
        spool_->file_->read_at(next_ * sizeof(Item), raw_bytes(items_));
      } else {
        std::copy_n(spool_->held_.begin() + (next_ - spool_->in_file_), items_.size(),
                    items_.begin());
      }
      next_ += items_.size();
      used_ = 0;
    }

    const Spool* spool_;
    std::uint64_t next_;
    std::uint64_t end_;
    std::vector<Item> items_;
    std::size_t used_ = 0;
  };

  std::uint64_t size() const { return in_file_ + held_.size(); }

  void push_back(const Item& item) {
    if (held_.size() == kHeldItems) {
      File& file = file_ ? *file_ : file_.emplace(File::temporary());
      file.write_at(in_file_ * sizeof(Item), raw_bytes(held_));
      in_file_ += held_.size();
      held_.clear();
    }
    held_.push_back(item);
  }

  void clear() {
    in_file_ = 0;
    held_.clear();
  }

 private:
  static constexpr std::uint64_t kHeldItems = (std::uint64_t{256} << 10) / sizeof(Item);

  static std::span<std::uint8_t> raw_bytes(std::vector<Item>& items) {
    return {reinterpret_cast<std::uint8_t*>(items.data()), items.size() * sizeof(Item)};
  }

  std::optional<File> file_;
  std::uint64_t in_file_ = 0;
  std::vector<Item> held_;
};

}  // namespace gpusim
