#pragma once

#include <sanitizer.h>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "../request.hpp"
#include "event_ring.hpp"
#include "modules.hpp"
#include "plans.hpp"
#include "stream_captures.hpp"

namespace gpusim::capture::tracer {

/// What cuLaunchKernelEx says of a launch, and the Sanitizer API does not.
struct LaunchAttributes {
  std::optional<int> priority;
  bool programmatic = false;
};

/// Chooses among a process's launches and records the chosen ones. Any thread may call it.
class Launches {
 public:
  explicit Launches(const TracerRequest& request);

  void on_resource(Sanitizer_CallbackId id, const void* data);
  void on_stream_ending(CUcontext context, CUstream stream);
  void on_graph_creating();
  void set_in_profiler_range(bool inside) { in_profiler_range_ = inside; }

  StreamCaptures& captures() { return captures_; }

  /// Patches or unpatches the kernel's code, as the call that launches it starts. By begin(), the
  /// driver holds locks on any stream but the default one, and patching would hang.
  void prepare(const std::string& kernel, Sanitizer_StreamHandle stream);
  void begin(const Sanitizer_LaunchData& launch, bool in_graph,
             const LaunchAttributes& attributes = {});
  /// Waits for the launches that this thread has begun, and completes their files.
  void end(Sanitizer_StreamHandle stream);

 private:
  struct Context {
    std::set<Sanitizer_StreamHandle> streams;
    std::unique_ptr<EventRing> ring;
  };

  void start_recording(const Sanitizer_LaunchData& launch, std::uint64_t number, bool in_graph);
  void set_patched(const std::string& kernel, bool patched);
  void wait_for_streams();

  const TracerRequest request_;
  std::atomic<bool> in_profiler_range_ = false;
  /// Recursive, since patching a module can load others.
  std::recursive_mutex mutex_;
  LaunchChooser chooser_;
  Modules modules_;
  Plans plans_;
  std::map<CUcontext, Context> contexts_;
  unsigned recordings_ = 0;
  StreamCaptures captures_;
};

}  // namespace gpusim::capture::tracer
