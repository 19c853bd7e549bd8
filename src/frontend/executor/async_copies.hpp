#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <utility>
#include <vector>

namespace gpusim::sass {

/// A warp's asynchronous copies, whose bytes land when it waits for them. Pipelines count on that
/// delay: they start to refill a stage while slower warps still read it.
class AsyncCopies {
 public:
  /// What is not read of the `size` bytes is zero.
  void add(std::uint8_t* to, unsigned size, std::span<const std::uint8_t> read) {
    std::ranges::copy(read, open_.emplace_back(Copy{to, size}).bytes.begin());
  }

  void commit() { groups_.push_back(std::exchange(open_, {})); }

  void wait_until_pending(std::size_t groups) {
    for (; groups_.size() > groups; groups_.pop_front()) {
      land(groups_.front());
    }
  }

  /// Forgets the copies of a warp that was given up.
  void drop_all() {
    open_.clear();
    groups_.clear();
  }

  /// The groups stay, empty, since later waits count them.
  void land_all() {
    std::ranges::for_each(groups_, land);
    land(open_);
  }

 private:
  struct Copy {
    std::uint8_t* to = nullptr;
    unsigned size = 0;
    std::array<std::uint8_t, 16> bytes{};
  };

  static void land(std::vector<Copy>& group) {
    for (const Copy& copy : group) {
      std::copy_n(copy.bytes.begin(), copy.size, copy.to);
    }
    group.clear();
  }

  std::vector<Copy> open_;
  std::deque<std::vector<Copy>> groups_;
};

}  // namespace gpusim::sass
