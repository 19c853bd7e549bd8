#include "priorities.hpp"

// After sanitizer.h, which brings the types that it uses.
#include <generated_cuda_meta.h>

#include <algorithm>
#include <atomic>

#include "calls.hpp"
#include "journal.hpp"

namespace gpusim::capture::tracer {
namespace {

/// The least urgent priority is 0 on every GPU.
std::atomic<int> most_urgent = -5;

HandleTable<CUstream, int>& stream_priorities() {
  return HandleTable<CUstream, int>::of_process();
}

void set_priority(CUstream stream, int priority) {
  if (priority != stream_priorities().find(stream).value_or(0)) {
    stream_priorities().set(stream, priority);
    journal("priority", handle_name(stream), priority);
  }
}

}  // namespace

int clamped_priority(int priority) {
  return std::clamp(priority, most_urgent.load(), 0);
}

void follow_priorities(std::string_view name, const Sanitizer_CallbackData& call) {
  if (name == "cuCtxGetStreamPriorityRange") {
    if (const int* found =
            parameters_of<cuCtxGetStreamPriorityRange_params>(call).greatestPriority) {
      most_urgent = std::min(*found, 0);
    }
  } else if (name == "cuStreamCreateWithPriority") {
    const auto& made = parameters_of<cuStreamCreateWithPriority_params>(call);
    set_priority(*made.phStream, clamped_priority(made.priority));
  } else if (name == "cuStreamSetAttribute") {
    const auto& change = parameters_of<cuStreamSetAttribute_params>(call);
    if (change.attr == CU_LAUNCH_ATTRIBUTE_PRIORITY) {
      set_priority(change.hStream, clamped_priority(change.param->priority));
    }
  } else if (name == "cuStreamCopyAttributes") {
    const auto& copy = parameters_of<cuStreamCopyAttributes_params>(call);
    set_priority(copy.dstStream, stream_priorities().find(copy.srcStream).value_or(0));
  } else if (name.starts_with("cuStreamDestroy")) {
    stream_priorities().erase(parameters_of<cuStreamDestroy_v2_params>(call).hStream);
  }
}

}  // namespace gpusim::capture::tracer
