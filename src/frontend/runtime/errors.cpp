#include "runtime/errors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace gpusim::runtime {

std::string Errors::describe(const RefusedLaunch& launch, const char* how) {
  return messages_.at(launch.origin,
                      fmt::format("the launch of {} failed with {}{}: it {}", quote(launch.kernel),
                                  protocol::words_for(launch.status).name, how, launch.cause));
}

Status Errors::look_at_last(Word thread, bool clear) {
  Thread& own = threads_[thread];
  for (const RefusedLaunch& launch : std::exchange(own.unchecked, {})) {
    messages_.note(describe(launch, ""));
  }
  return clear ? std::exchange(own.last, Status::Success) : own.last;
}

void Errors::add_refused_launch(Word thread, const Origin& origin, const std::string& kernel,
                                const CudaError& error) {
  std::vector<RefusedLaunch>& unchecked = threads_[thread].unchecked;
  if (std::ranges::none_of(unchecked, [&](const RefusedLaunch& earlier) {
        return earlier.origin.frames == origin.frames;
      })) {
    unchecked.push_back({origin, kernel, error.what(), error.status});
  }
}

void Errors::warn_of_unchecked_launches() {
  for (auto& [number, thread] : threads_) {
    for (const RefusedLaunch& launch : std::exchange(thread.unchecked, {})) {
      messages_.warn(describe(launch, " and was never checked") +
                     ". Call cudaGetLastError() after a launch");
    }
  }
}

void Errors::report_fault() {
  is_reported_ = fault_ != Status::Success;
  require(!is_reported_, fault_);
}

void Errors::reset() {
  if (fault_ != Status::Success) {
    fault_ = Status::DevicesUnavailable;
    is_reported_ = true;
  }
}

}  // namespace gpusim::runtime
