#include "launches.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <exception>
#include <utility>
#include <vector>

#include "journal.hpp"

namespace gpusim::capture::tracer {
namespace {

using Clock = std::chrono::steady_clock;

struct Recording {
  EndedLaunch launch;
  EventRing* ring = nullptr;
  unsigned tag = 0;
  std::string module_file;
  std::string kernel;
  bool uses_tensor_maps = false;
  Clock::time_point start{};
};

/// The launches that this thread has begun: one, or those of a graph.
thread_local std::vector<Recording> begun;
/// The chosen kernel that this thread is about to launch, whose module may be yet to load.
thread_local std::string prepared;

void set_userdata(const Sanitizer_LaunchData& launch, const void* userdata) {
  check(sanitizerSetLaunchCallbackData(launch.hLaunch, launch.function, launch.hStream, userdata),
        "sanitizerSetLaunchCallbackData");
}

/// Adds to the launch's file the tensor maps that it read from global memory.
void record_tensor_maps(const Recording& recording, Sanitizer_StreamHandle stream) {
  using namespace record;
  constexpr Word kLength = kHeaderWords + 1 + kTensorMapWords;
  std::vector<Word> words;
  for (const Word address :
       Plans::missing_maps(recording.module_file, recording.kernel, recording.launch)) {
    std::array<std::uint32_t, kTensorMapWords> map{};
    if (sanitizerMemcpyDeviceToHost(map.data(), reinterpret_cast<void*>(address), sizeof map,
                                    stream) == SANITIZER_SUCCESS) {
      words.insert(words.end(),
                   {Word(Kind::TensorMap) << kKindShift | kLength << kLengthShift, 0, 0, address});
      words.insert(words.end(), map.begin(), map.end());
    }
  }
  append_to_file(events_file_name(recording.launch.number), words.data(),
                 words.size() * sizeof(Word));
}

}  // namespace

Launches::Launches(const TracerRequest& request) : request_(request), chooser_(request.filter) {}

void Launches::on_resource(Sanitizer_CallbackId id, const void* data) {
  const std::scoped_lock lock(mutex_);
  const auto* module = static_cast<const Sanitizer_ResourceModuleData*>(data);
  const auto* context = static_cast<const Sanitizer_ResourceContextData*>(data);
  switch (id) {
    case SANITIZER_CBID_RESOURCE_MODULE_LOADED:
      if (!request_.list_only) {
        modules_.on_loaded(*module);
        if (!prepared.empty()) {
          set_patched(prepared, true);
        }
      }
      break;
    case SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING:
      modules_.on_unloading(module->module);
      break;
    case SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING:
      modules_.on_context_ending(context->context);
      contexts_.erase(context->context);
      break;
    default:
      break;
  }
}

void Launches::on_stream_ending(CUcontext context, CUstream stream) {
  Sanitizer_StreamHandle handle = nullptr;
  if (sanitizerGetStreamHandle(context, stream, &handle) != SANITIZER_SUCCESS) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  for (auto& entry : contexts_) {
    entry.second.streams.erase(handle);
  }
}

void Launches::on_graph_creating() {
  const std::scoped_lock lock(mutex_);
  wait_for_streams();
  modules_.patch_all_for_good();
}

void Launches::prepare(const std::string& kernel, Sanitizer_StreamHandle stream) {
  const std::scoped_lock lock(mutex_);
  prepared.clear();
  if (request_.list_only || captures_.includes(stream)) {
    return;
  }
  if (chooser_.would_choose(kernel, peek_launch_number(), in_profiler_range_)) {
    prepared = kernel;
    set_patched(kernel, true);
  } else if (recordings_ == 0 && modules_.any_can_be_unpatched()) {
    set_patched(kernel, false);
  }
}

void Launches::set_patched(const std::string& kernel, bool patched) {
  for (CUmodule module : std::vector(modules_.with_kernel(kernel))) {
    if (!patched) {
      modules_.unpatch(module);
    } else if (!modules_.is_patched(module)) {
      // Earlier kernels may still be running the code that is about to change.
      wait_for_streams();
      modules_.patch(module);
    }
  }
}

void Launches::begin(const Sanitizer_LaunchData& launch, bool in_graph,
                     const LaunchAttributes& attributes) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t number = next_launch_number();
  const bool chosen = chooser_.choose(launch.functionName, number, in_profiler_range_);
  const Stream stream = in_graph ? Stream{launch.apiStream, launch.hApiStream}
                                 : Stream{launch.stream, launch.hStream};
  journal("launch", number, getpid(), chosen, in_profiler_range_.load(), stream_name(stream),
          launch.gridDim_x, launch.gridDim_y, launch.gridDim_z, launch.blockDim_x,
          launch.blockDim_y, launch.blockDim_z,
          launch.clusterDim_x * launch.clusterDim_y * launch.clusterDim_z, launch.functionName);
  if (launch.clusterDim_x * launch.clusterDim_y * launch.clusterDim_z > 1) {
    journal("cluster", number, launch.clusterDim_x, launch.clusterDim_y, launch.clusterDim_z);
  }
  if (attributes.priority) {
    journal("launch-priority", number, *attributes.priority);
  }
  if (attributes.programmatic) {
    journal("programmatic", number);
  }
  prepared.clear();
  try {
    if (chosen && !request_.list_only) {
      start_recording(launch, number, in_graph);
    } else if (modules_.is_patched(launch.module) && begun.empty()) {
      set_userdata(launch, nullptr);
    }
  } catch (const std::exception& error) {
    journal("failed", number, error.what());
  }
  contexts_[launch.context].streams.insert(stream.handle);
}

void Launches::start_recording(const Sanitizer_LaunchData& launch, std::uint64_t number,
                               bool in_graph) {
  if (!modules_.is_patched(launch.module)) {
    if (in_graph || launch.stream != nullptr) {
      throw std::runtime_error("the driver did not announce it in time for its code to be patched");
    }
    modules_.patch(launch.module);
  }
  std::unique_ptr<EventRing>& ring = contexts_[launch.context].ring;
  if (!ring) {
    ring = std::make_unique<EventRing>(launch.context, launch.hStream, request_.buffer_bytes);
  }
  Recording recording{
      .launch = {.number = number,
                 .grid = {launch.gridDim_x, launch.gridDim_y, launch.gridDim_z},
                 .block = {launch.blockDim_x, launch.blockDim_y, launch.blockDim_z},
                 .cluster = {launch.clusterDim_x, launch.clusterDim_y, launch.clusterDim_z}},
      .ring = ring.get(),
      .module_file = modules_.save(launch.module),
      .kernel = launch.functionName};
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
  check(sanitizerGetFunctionPcAndSize(launch.module, launch.functionName, &address, &bytes),
        "sanitizerGetFunctionPcAndSize");
  recording.launch.code_address = address;
  const RecordingPlan& plan = plans_.of(recording.module_file, recording.kernel);
  recording.uses_tensor_maps = plan.uses_tensor_maps;
  ring->want_values(plan, {recording.kernel, 0, static_cast<std::uint32_t>(bytes / 16)}, address,
                    launch.hStream);
  for (const FunctionSection& function : plan.functions) {
    // The driver need not load a function that the kernel cannot call.
    if (sanitizerGetFunctionPcAndSize(launch.module, function.name.c_str(), &address, &bytes) ==
        SANITIZER_SUCCESS) {
      journal("function", number, function.name, address);
      ring->want_values(plan, function, address, launch.hStream);
    }
  }
  recording.tag =
      ring->open(number, in_graph ? std::optional(launch.gridId) : std::nullopt, plan.banks);
  recording.start = Clock::now();
  begun.push_back(recording);
  ++recordings_;
  set_userdata(launch, ring->userdata(recording.tag));
}

void Launches::end(Sanitizer_StreamHandle stream) {
  for (Recording& recording : std::exchange(begun, {})) {
    EndedLaunch& launch = recording.launch;
    try {
      launch.pieces = recording.ring->close(recording.tag, stream);
      launch.nanoseconds = std::chrono::nanoseconds(Clock::now() - recording.start).count();
      if (recording.uses_tensor_maps) {
        const std::scoped_lock one_question_at_a_time(mutex_);
        record_tensor_maps(recording, stream);
      }
      journal("took", launch.number, launch.nanoseconds);
      journal("pieces", launch.number, launch.pieces);
      journal("recorded", launch.number, recording.module_file, launch.code_address);
    } catch (const std::exception& error) {
      journal("failed", launch.number, error.what());
    }
    const std::scoped_lock lock(mutex_);
    --recordings_;
  }
}

void Launches::wait_for_streams() {
  for (auto& entry : contexts_) {
    std::erase_if(entry.second.streams, [&](Sanitizer_StreamHandle stream) {
      if (captures_.includes(stream)) {
        return false;
      }
      // A failure here is the program's own, and it will hear of it from CUDA.
      sanitizerStreamSynchronize(stream);
      return true;
    });
  }
}

}  // namespace gpusim::capture::tracer
