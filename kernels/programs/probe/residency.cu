// What copies, memsets and kernels leave in the L2, and how much of it is dirty.
//
// A line is resident if a load of it is faster than a miss. A line is dirty if its old contents
// come back after `discard.L2`, which drops a line without writing it to DRAM. PTX leaves the
// contents undefined after a discard, so the rows for kernels, and for a flush after them, are the
// controls.

#include <algorithm>

#include "probe/families.cuh"
#include "probe/spans.cuh"
#include "probe/transfers.cuh"
#include "support/access.cuh"

namespace programs {
namespace {

using probes::kLineBytes;
using probes::kSectorBytes;

constexpr unsigned kThreads = 256;
constexpr unsigned kSamples = 512;
constexpr unsigned kOld = 0x01d01d01;
constexpr unsigned kNew = 0x2e32e32e;

__device__ std::size_t thread_index() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

/// Each 16 bytes get the mark, and noise beside it.
__global__ void write_marks(uint4* data, unsigned mark) {
  const std::uint64_t noise = probes::scramble(thread_index() + mark);
  data[thread_index()] = {mark, static_cast<unsigned>(noise), static_cast<unsigned>(noise >> 32),
                          1};
}

__global__ void read_vectors(const uint4* data) {
  probes::keep(probes::load_past_l1(data + thread_index()));
}

__global__ void discard_lines(char* data) {
  asm volatile("discard.global.L2 [%0], 128;"
               :
               : "l"(data + thread_index() * kLineBytes)
               : "memory");
}

__global__ void count_old_sectors(const unsigned* data, unsigned* count) {
  const unsigned old = __syncthreads_count(data[thread_index() * kSectorBytes / 4] == kOld);
  if (threadIdx.x == 0) {
    atomicAdd(count, old);
  }
}

/// Times a load of one line from each of kSamples equal parts. A load of the next line comes first,
/// so that the translation is at hand.
__global__ void time_loads(const char* data, std::size_t bytes, unsigned* cycles) {
  const std::size_t pairs = bytes / kSamples / (2 * kLineBytes);
  for (unsigned sample = 0; sample < kSamples; ++sample) {
    const std::size_t pair = sample * pairs + (probes::scramble(sample + 1) >> 32) % pairs;
    const auto* line = reinterpret_cast<const unsigned*>(data + pair * 2 * kLineBytes);
    probes::keep(probes::load_past_l1(line + kLineBytes / sizeof(unsigned)));
    const unsigned start = probes::now();
    probes::keep(probes::load_past_l1(line));
    cycles[sample] = probes::now() - start;
  }
}

/// What happens to the first bytes of the target, once the L2 has been flushed.
struct History {
  const char* name;
  std::function<void(std::size_t bytes)> run;
  bool writes = true;  ///< If it does not, the old contents are there with or without a discard.
};

class ResidencyProbe {
 public:
  void run() {
    hit_limit_ = kMargin * probes::percentile(latencies_after(kNothing, 16 * kMiB), 1);
    report("residency.hit_limit", {}, hit_limit_, "cycles");
    for (const History& history : histories()) {
      for (const std::size_t kib : {256, 1024, 4096, 8192, 16384, 24576, 32768, 65536, 131072}) {
        const std::size_t bytes = kib * kKiB;
        report_medians({{"after", history.name}, {"bytes", bytes}},
                       [&] { return measure(history, bytes); });
      }
    }
  }

 private:
  /// The slowest hits, in the far partition, are only a few percent faster than the fastest misses.
  static constexpr double kMargin = 0.98;
  inline static const History kNothing{"nothing", [](std::size_t) {}, false};

  std::vector<History> histories() const {
    const auto read = [this](std::size_t bytes) {
      read_vectors<<<bytes / sizeof(uint4) / kThreads, kThreads, 0, stream_>>>(vectors());
    };
    const auto write = [this](std::size_t bytes) { mark(bytes, kNew); };
    const auto wait = [this](std::size_t) { delay(stream_, 1000); };
    const auto flush = [](std::size_t) { finish(), probes::flush_l2(); };
    const auto copy_from = [this](std::size_t bytes) {
      check(cudaMemcpyAsync(transfers_.source.data(), target(), bytes, cudaMemcpyDeviceToDevice,
                            stream_));
    };
    const auto transfer = [this](Transfer kind) {
      return [this, kind](std::size_t bytes) { transfers_.queue(kind, bytes, stream_); };
    };
    const auto both = [](auto first, auto second) {
      return [=](std::size_t bytes) { first(bytes), second(bytes); };
    };
    // The last one comes last because it puts old marks in the source of the copies on the device.
    return {kNothing,
            {"kernel_read", read, false},
            {"kernel_write", write},
            {"kernel_write+wait_1ms", both(write, wait)},
            {"kernel_write+flush", both(write, flush)},
            {"kernel_write+to_host", both(write, transfer(Transfer::ToHost))},
            {"kernel_read+to_device", both(read, transfer(Transfer::ToDevice))},
            {"to_device", transfer(Transfer::ToDevice)},
            {"to_host", transfer(Transfer::ToHost), false},
            {"memset", transfer(Transfer::Memset)},
            {"on_device_target", transfer(Transfer::OnDevice)},
            {"on_device_source", copy_from, false}};
  }

  Figures measure(const History& history, std::size_t bytes) const {
    const std::vector<double> cycles = latencies_after(history, bytes);
    const auto hits_from = [&](unsigned first) {
      const auto is_hit = [this](double latency) { return latency < hit_limit_; };
      return 100.0 * std::count_if(cycles.begin() + first, cycles.end(), is_hit) /
             (kSamples - first);
    };
    Figures figures{{"residency.resident", hits_from(0), "%"},
                    {"residency.resident_last_eighth", hits_from(kSamples - kSamples / 8), "%"},
                    {"residency.eviction_time", eviction_time(history, bytes), "us"}};
    if (history.writes) {
      figures.push_back({"residency.dirty", dirty_percent(history, bytes), "%"});
    }
    return figures;
  }

  /// Leaves old marks in DRAM and nothing in the L2, and then plays the history.
  void replay(const History& history, std::size_t bytes) const {
    mark(bytes, kOld);
    finish();
    probes::flush_l2();
    history.run(bytes);
  }

  std::vector<double> latencies_after(const History& history, std::size_t bytes) const {
    replay(history, bytes);
    time_loads<<<1, 1, 0, stream_>>>(target(), bytes, cycles_.data());
    const std::vector<unsigned> cycles = cycles_.read();
    return {cycles.begin(), cycles.end()};
  }

  double dirty_percent(const History& history, std::size_t bytes) const {
    check(cudaMemset(count_.data(), 0, count_.bytes()));
    replay(history, bytes);
    discard_lines<<<bytes / kLineBytes / kThreads, kThreads, 0, stream_>>>(target());
    finish();
    probes::flush_l2();
    count_old_sectors<<<bytes / kSectorBytes / kThreads, kThreads, 0, stream_>>>(
        reinterpret_cast<const unsigned*>(target()), count_.data());
    return 100.0 * count_.read().front() / (bytes / kSectorBytes);
  }

  /// A second view of dirty data: a read that sweeps the L2 is slower by the write-backs it causes.
  double eviction_time(const History& history, std::size_t bytes) const {
    const Work sweep = [this] {
      read_vectors<<<other_.size() / sizeof(uint4) / kThreads, kThreads, 0, stream_>>>(
          reinterpret_cast<const uint4*>(other_.data()));
    };
    return time_queued(stream_, sweep, [&] { replay(history, bytes); });
  }

  void mark(std::size_t bytes, unsigned value) const {
    write_marks<<<bytes / sizeof(uint4) / kThreads, kThreads, 0, stream_>>>(vectors(), value);
  }

  char* target() const { return transfers_.target.data(); }
  uint4* vectors() const { return reinterpret_cast<uint4*>(target()); }

  Stream stream_;
  Transfers transfers_;
  probes::Buffer other_{Transfers::kLargest};
  probes::DeviceArray<unsigned> cycles_{kSamples};
  probes::DeviceArray<unsigned> count_{1};
  double hit_limit_ = 0;
};

}  // namespace

void probe_residency() {
  ResidencyProbe().run();
}

}  // namespace programs
