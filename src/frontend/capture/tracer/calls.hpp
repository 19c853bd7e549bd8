// For learning from the program's own calls of the driver, since a callback should make none.
#pragma once

#include <sanitizer.h>

#include <map>
#include <mutex>
#include <optional>

namespace gpusim::capture::tracer {

template <typename Parameters>
const Parameters& parameters_of(const Sanitizer_CallbackData& call) {
  return *static_cast<const Parameters*>(call.functionParams);
}

/// What those calls said of each handle. Any thread may use it.
template <typename Handle, typename Value>
class HandleTable {
 public:
  /// Never destroyed, since callbacks go on arriving while the process exits.
  static HandleTable& of_process() {
    static auto* const table = new HandleTable;
    return *table;
  }

  void set(Handle handle, const Value& value) {
    const std::scoped_lock lock(mutex_);
    values_[handle] = value;
  }
  void erase(Handle handle) {
    const std::scoped_lock lock(mutex_);
    values_.erase(handle);
  }
  std::optional<Value> find(Handle handle) {
    const std::scoped_lock lock(mutex_);
    const auto found = values_.find(handle);
    return found == values_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  std::mutex mutex_;
  std::map<Handle, Value> values_;
};

}  // namespace gpusim::capture::tracer
