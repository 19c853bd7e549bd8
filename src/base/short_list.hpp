#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace gpusim {

/// A view of a list that nearly always has at most `Usual` items. It keeps a copy of that many,
/// made up with blanks that do no harm, so that a loop over it has no length to mispredict.
template <typename Item, unsigned Usual>
class ShortList {
 public:
  ShortList() = default;
  /// `items` must outlive it.
  ShortList(std::span<const Item> items, Item blank)
      : size_(static_cast<std::uint32_t>(items.size())), items_(items.data()) {
    first_.fill(blank);
    std::copy_n(items.begin(), std::min(size_, Usual), first_.begin());
  }

  std::uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  /// Visits the items in order, and perhaps some blanks after them.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (const Item item : first_) {
      visit(item);
    }
    for (std::uint32_t place = Usual; place < size_; ++place)
      [[unlikely]] {
        visit(items_[place]);
      }
  }

 private:
  std::array<Item, Usual> first_{};
  std::uint32_t size_ = 0;
  const Item* items_ = nullptr;
};

}  // namespace gpusim
