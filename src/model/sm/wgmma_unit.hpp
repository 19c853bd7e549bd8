#pragma once

#include <cstdint>

#include "base/ring.hpp"
#include "sim/port.hpp"
#include "sm/access_listener.hpp"

namespace gpusim {

/// One tensor core's queue of asynchronous products (wgmma), which it computes in order.
class WgmmaUnit {
 public:
  /// One warp's quarter of a warpgroup's product.
  struct Product {
    AccessOrigin origin;
    bool commits = false;
    Cycle end = 0;
  };

  /// Its result is written `latency` after its last cycle.
  void push(Product product, Cycle cycles, Cycle latency, Cycle now) {
    product.end = tensor_core_.reserve(now, cycles) + cycles + latency;
    products_.push(product);
  }
  Product take() {
    const Product product = products_.front();
    products_.pop();
    return product;
  }

  std::size_t size() const { return products_.size(); }
  Cycle next_end() const { return products_.empty() ? kNever : products_.front().end; }
  Cycle busy_until() const { return tensor_core_.free_at(); }
  void list_working_set(WorkingSet& memory) const { products_.list_working_set(memory); }

 private:
  Port tensor_core_;
  Ring<Product> products_;
};

}  // namespace gpusim
