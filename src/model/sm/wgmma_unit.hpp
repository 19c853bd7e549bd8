#pragma once

#include <algorithm>
#include <cstdint>

#include "base/ring.hpp"
#include "sm/access_listener.hpp"
#include "sm/data_path.hpp"

namespace gpusim {

/// One tensor core's queue of asynchronous products (wgmma), which it computes in order. While it
/// computes one, it reads the next one's operands from shared memory.
class WgmmaUnit {
 public:
  /// One warp's quarter of a warpgroup's product.
  struct Product {
    AccessOrigin origin;
    Account* account = nullptr;
    std::uint32_t cycles = 0;
    Time operand_time = 0;  ///< On the SM's data path.
    bool commits = false;
    Cycle end = 0;  ///< Known once its operands have been asked for.
  };

  void push(const Product& product) { products_.push(product); }
  std::size_t size() const { return products_.size(); }

  /// Calls `finished` with each product whose result has been written.
  template <typename Finished>
  void step(DataPath& data_path, Cycle latency, Cycle now, Finished finished) {
    for (; started_ < products_.size() && last_start_ <= now; ++started_) {
      Product& product = products_[started_];
      const Cycle fetched = data_path.serve_async(*product.account, product.operand_time, now);
      last_start_ = std::max(now, free_at_);
      free_at_ = std::max(last_start_ + product.cycles, fetched);
      product.end = free_at_ + latency;
    }
    while (started_ > 0 && products_.front().end <= now) {
      const Product product = products_.front();
      products_.pop();
      --started_;
      finished(product);
    }
  }

  /// The next cycle in which step() may have something to do.
  Cycle wake() const {
    return std::min(started_ < products_.size() ? last_start_ : kNever,
                    started_ > 0 ? products_.front().end : kNever);
  }

 private:
  Ring<Product> products_;
  std::size_t started_ = 0;  ///< How many of them have asked for their operands.
  Cycle last_start_ = 0;
  Cycle free_at_ = 0;
};

}  // namespace gpusim
