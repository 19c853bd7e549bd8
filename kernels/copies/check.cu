// Pinned copies and two-stream pipelines, against which scripts/check_copies.py checks the
// simulator. With no argument it times each case with CUDA events and prints CSV. With --once it
// does each case once and nothing else, to be captured.

#include <cstdio>
#include <exception>
#include <string>
#include <string_view>

#include "support/copying.cuh"

namespace probes {
namespace {

constexpr unsigned kThreads = 256;

__global__ void scale(float4* values, unsigned count) {
  for (unsigned index = blockIdx.x * blockDim.x + threadIdx.x; index < count;
       index += gridDim.x * blockDim.x) {
    const float4 value = values[index];
    values[index] = {2 * value.x, 2 * value.y, 2 * value.z, 2 * value.w};
  }
}

struct Case {
  std::string name;
  const char* group;
  std::size_t steps;  ///< Its copies and kernels, by which the script finds it in the trace.
  std::size_t bytes;  ///< What its copies move in all.
  std::function<void()> work;
};

std::string count_and_size(std::size_t count, std::size_t bytes) {
  return std::to_string(count) + " x " + std::to_string(bytes / kKiB) + " KiB";
}

class Cases {
 public:
  Cases() { check(cudaMalloc(&device_, kLargestCopy)); }
  ~Cases() { cudaFree(device_); }

  std::vector<Case> all() const {
    std::vector<Case> cases;
    // The probe's sizes are powers of four, and most of these are not.
    for (const std::size_t kib : {64, 96, 128, 384, 1024, 3072, 10240, 32768, 102400, 262144}) {
      const std::size_t bytes = kib * kKiB;
      const std::string size = std::to_string(kib) + " KiB";
      cases.push_back({size + " to the GPU", "copy", 1, bytes, [this, bytes] {
                         copy_to_device(device_, next_piece(input_.data(), bytes), bytes);
                       }});
      cases.push_back({size + " to the host", "copy", 1, bytes, [this, bytes] {
                         copy_to_host(next_piece(output_.data(), bytes), device_, bytes);
                       }});
    }
    cases.push_back(pipeline(8, 8 * kMiB, 2048));
    cases.push_back(pipeline(32, 1 * kMiB, 256));
    // So few blocks make the kernel a good part of each chunk's time.
    cases.push_back(pipeline(16, 4 * kMiB, 16));
    cases.push_back(pipeline(64, 256 * kKiB, 64));
    cases.push_back(pipeline(24, 512 * kKiB, 128, /*streams=*/1));
    cases.push_back(queue_of_copies(100, 192 * kKiB));
    return cases;
  }

 private:
  /// Copies to the GPU, one behind another.
  Case queue_of_copies(std::size_t copies, std::size_t bytes) const {
    const auto work = [this, copies, bytes] {
      for (std::size_t offset = 0; offset < copies * bytes; offset += bytes) {
        copy_to_device(device_ + offset, next_piece(input_.data(), bytes), bytes);
      }
    };
    return {count_and_size(copies, bytes) + " to the GPU", "pipeline", copies, copies * bytes,
            work};
  }

  /// Each chunk goes to the GPU, through a kernel and back, in one stream or in two by turns.
  Case pipeline(std::size_t chunks, std::size_t bytes, unsigned blocks,
                unsigned streams = 2) const {
    const auto work = [this, chunks, bytes, blocks, streams] {
      for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
        const cudaStream_t stream = streams_[chunk % streams].get();
        const std::size_t offset = chunk * bytes;
        copy_to_device(device_ + offset, next_piece(input_.data(), bytes), bytes, stream);
        scale<<<blocks, kThreads, 0, stream>>>(reinterpret_cast<float4*>(device_ + offset),
                                               bytes / sizeof(float4));
        copy_to_host(next_piece(output_.data(), bytes), device_ + offset, bytes, stream);
      }
    };
    const std::string name = count_and_size(chunks, bytes) + " by " + std::to_string(blocks) +
                             " blocks in " + (streams == 1 ? "1 stream" : "2 streams");
    return {name, "pipeline", 3 * chunks, 2 * chunks * bytes, work};
  }

  char* device_ = nullptr;
  PinnedBuffer input_{kLargestCopy};
  PinnedBuffer output_{kLargestCopy};
  Stream streams_[2];
};

void time_cases(const Cases& cases) {
  cycles_per_nanosecond();  // Brings an idle GPU up to speed.
  std::puts("case,group,steps,bytes,microseconds");
  std::vector<Timing> timings;
  for (const Case& each : cases.all()) {
    const auto timer = each.steps == 1 ? time_lone_copy : time_queued_work;
    const auto print = [each](double microseconds) {
      std::printf("%s,%s,%zu,%zu,%.3f\n", each.name.c_str(), each.group, each.steps, each.bytes,
                  microseconds);
    };
    timings.push_back({[=] { return timer(each.work); }, print});
  }
  report_quietest(timings);
}

void run_cases_once(const Cases& cases) {
  for (const Case& each : cases.all()) {
    finish();
    each.work();
  }
  finish();
}

}  // namespace
}  // namespace probes

int main(int argc, char** argv) {
  const bool once = argc == 2 && std::string_view(argv[1]) == "--once";
  if (argc > 1 && !once) {
    std::fputs("Usage: check-copies [--once]\n", stderr);
    return 2;
  }
  try {
    const probes::Cases cases;
    once ? probes::run_cases_once(cases) : probes::time_cases(cases);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "check-copies: %s\n", error.what());
    return 1;
  }
  return 0;
}
