#pragma once

#include <map>
#include <memory>

#include "runtime/status.hpp"

namespace gpusim::runtime {

/// The objects of one kind that the program holds. A handle is never used twice.
template <typename T>
class Handles {
 public:
  /// `unknown` is what a call with a bad handle returns.
  explicit Handles(Status unknown = Status::InvalidResourceHandle) : unknown_(unknown) {}

  Handle add(std::shared_ptr<T> object) {
    objects_.emplace(last_ += kStep, std::move(object));
    return last_;
  }

  const std::shared_ptr<T>& share(Handle handle) const {
    const auto found = objects_.find(handle);
    require(found != objects_.end(), unknown_);
    return found->second;
  }

  T& at(Handle handle) const { return *share(handle); }
  bool contains(Handle handle) const { return objects_.contains(handle); }
  void erase(Handle handle) { require(objects_.erase(handle) > 0, unknown_); }
  void clear() { objects_.clear(); }
  const std::map<Handle, std::shared_ptr<T>>& all() const { return objects_; }

 private:
  /// Handles look like pointers, and stay clear of the small numbers that name default streams.
  static constexpr Handle kStep = 16;

  Status unknown_;
  Handle last_ = 0x1000;
  std::map<Handle, std::shared_ptr<T>> objects_;
};

}  // namespace gpusim::runtime
