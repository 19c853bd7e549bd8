// How long copies and memsets take: alone by size, and in turn with each other and with kernels.

#include "families.cuh"
#include "support/copying.cuh"

namespace probes {
namespace {

constexpr std::size_t kSmallest = 64 * kKiB;
constexpr int kRounds = 100;

__global__ void do_nothing() {}

class CopyProbe {
 public:
  void run() {
    add_each_way(pinned_.data(), "pinned");
    add_each_way(pageable_.data(), "pageable");
    add_both_ways();
    add_rounds();
    add_within_device();
    report_quietest(timings_);
  }

 private:
  using Timer = double (*)(const std::function<void()>&);

  void add(const char* kind, const char* memory, std::size_t bytes, Timer timer,
           const std::function<void()>& work) {
    const std::vector<Parameter> parameters{{"kind", kind}, {"memory", memory}, {"bytes", bytes}};
    timings_.push_back({[=] { return timer(work); },
                        [=](double time) { report("copies.time", parameters, time, "us"); }});
  }

  /// One stream goes round some steps. `bytes` is the mean size of a copy among them.
  void add_round(const char* steps, std::size_t bytes, const std::function<void(int)>& do_round) {
    const auto work = [do_round] {
      for (int round = 0; round < kRounds; ++round) {
        do_round(round);
      }
    };
    const std::vector<Parameter> parameters{{"steps", steps}, {"bytes", bytes}};
    timings_.push_back({[=] { return time_queued_work(work) / kRounds; },
                        [=](double time) { report("copies.round", parameters, time, "us"); }});
  }

  void add_each_way(char* host, const char* memory) {
    char* const device = first_.data();
    for (std::size_t bytes = kSmallest; bytes <= kLargestCopy; bytes *= 4) {
      add("to_device", memory, bytes, time_lone_copy,
          [=] { copy_to_device(device, next_piece(host, bytes), bytes); });
      add("to_host", memory, bytes, time_lone_copy,
          [=] { copy_to_host(next_piece(host, bytes), device, bytes); });
    }
  }

  /// The row's bytes go each way.
  void add_both_ways() {
    add("both_ways", "pinned", kLargestCopy, time_lone_copy, [this] {
      copy_to_device(first_.data(), pinned_.data(), kLargestCopy, inwards_.get());
      copy_to_host(other_pinned_.data(), second_.data(), kLargestCopy, outwards_.get());
    });
  }

  void add_rounds() {
    char* const device = first_.data();
    char* const host = pinned_.data();
    add_round("to_device", kSmallest,
              [=](int) { copy_to_device(device, next_piece(host, kSmallest), kSmallest); });
    add_round("to_host", kSmallest,
              [=](int) { copy_to_host(next_piece(host, kSmallest), device, kSmallest); });

    // Rounds of one size lock on to multiples of about 8 us, as if a waiting engine looked only so
    // often. Growing sizes give the mean wait.
    constexpr std::size_t kGrowth = 4 * kKiB;
    add_round("to_device+kernel+to_host", kSmallest + kGrowth * (kRounds - 1) / 2, [=](int round) {
      const std::size_t bytes = kSmallest + kGrowth * round;
      copy_to_device(device, next_piece(host, bytes), bytes);
      do_nothing<<<1, 32>>>();
      copy_to_host(next_piece(host, bytes), device, bytes);
    });
  }

  /// Sizes that show only the latency, and one far beyond the L2's, which shows the DRAM.
  void add_within_device() {
    char* const to = first_.data();
    const char* const from = second_.data();
    for (const std::size_t bytes : {std::size_t{4} * kKiB, std::size_t{16} * kKiB, kLargestCopy}) {
      add("on_device", "device", bytes, time_queued_work,
          [=] { check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice)); });
      add("memset", "device", bytes, time_queued_work,
          [=] { check(cudaMemsetAsync(to, 1, bytes)); });
    }
  }

  Buffer first_{kLargestCopy};
  Buffer second_{kLargestCopy};
  PinnedBuffer pinned_{kLargestCopy};
  PinnedBuffer other_pinned_{kLargestCopy};
  std::vector<char> pageable_ = std::vector<char>(kLargestCopy, 1);
  Stream inwards_;
  Stream outwards_;
  std::vector<Timing> timings_;
};

}  // namespace

void probe_copies() {
  int engines = 0;
  check(cudaDeviceGetAttribute(&engines, cudaDevAttrAsyncEngineCount, 0));
  report("copies.engines", {}, engines, "count");
  CopyProbe().run();
}

}  // namespace probes
