// Where and when the blocks of a second kernel start while a first one runs in another stream.

#include <algorithm>

#include "probe/families.cuh"
#include "probe/spans.cuh"

namespace programs {
namespace {

/// The second kernel becomes ready about 25 us after the first.
constexpr unsigned kFirstDelay = 10;
constexpr unsigned kSecondDelay = 35;

struct Contender {
  LaunchShape shape;
  unsigned microseconds;  ///< Of each block.
  int priority = 0;
};

std::string describe(const Contender& kernel) {
  return std::to_string(kernel.shape.blocks) + "x" + std::to_string(kernel.shape.threads) + "/" +
         std::to_string(kernel.shape.shared_bytes / kKiB) + "KiB/" +
         std::to_string(kernel.microseconds) + "us";
}

std::vector<unsigned> blocks_on_each_sm(const Spans& spans) {
  std::vector<unsigned> counts(sm_count());
  for (const Span& span : spans) {
    ++counts.at(span.sm);
  }
  return counts;
}

double starts_between(const Spans& spans, std::int64_t from, std::int64_t to) {
  return std::count_if(spans.begin(), spans.end(),
                       [=](const Span& span) { return from < span.start && span.start < to; });
}

Figures where(const Spans& first, const Spans& second, std::int64_t /*arrival*/) {
  const std::vector<unsigned> firsts = blocks_on_each_sm(first);
  const std::vector<unsigned> seconds = blocks_on_each_sm(second);
  double first_sms = 0;
  double second_sms = 0;
  double beside_first = 0;
  for (unsigned sm = 0; sm < sm_count(); ++sm) {
    first_sms += firsts[sm] > 0;
    second_sms += seconds[sm] > 0;
    beside_first += firsts[sm] > 0 ? seconds[sm] : 0;
  }
  const double most = *std::max_element(seconds.begin(), seconds.end());
  return {{"placement.first_sms", first_sms, "SMs"},
          {"placement.second_sms", second_sms, "SMs"},
          {"placement.second_on_sms_of_first", beside_first, "blocks"},
          {"placement.second_most_on_an_sm", most, "blocks"}};
}

Figures when(const Spans& first, const Spans& second, std::int64_t arrival) {
  const std::int64_t begins = earliest(second, &Span::start);
  const std::int64_t dispatched = latest(second, &Span::start);
  std::vector<double> waits;
  for (const Span& span : second) {
    waits.push_back((span.start - arrival) / 1e3);
  }
  return {{"placement.second_least_wait", probes::percentile(waits, 0), "us"},
          {"placement.second_median_wait", median(waits), "us"},
          {"placement.second_most_wait", probes::percentile(waits, 100), "us"},
          {"placement.first_amid_second", starts_between(first, begins, dispatched), "blocks"},
          {"placement.first_after_second", starts_between(first, dispatched, INT64_MAX), "blocks"}};
}

void report_pair(const char* test, const Contender& first, const Contender& second,
                 Figures (*analyse)(const Spans&, const Spans&, std::int64_t)) {
  const Stream origin(first.priority);
  const Stream side(second.priority);
  const Occupier first_kernel(first.shape, first.microseconds);
  const Occupier second_kernel(second.shape, second.microseconds);
  const Occupier timer({1, kWarpSize}, kSecondDelay);
  const Work both = [&] {
    delay(origin, kFirstDelay);
    first_kernel.launch(origin);
    timer.launch(side);
    second_kernel.launch(side);
  };
  const char* urgent = first.priority == second.priority  ? "neither"
                       : first.priority < second.priority ? "first"
                                                          : "second";
  report_medians({{"test", test},
                  {"first", describe(first)},
                  {"second", describe(second)},
                  {"urgent", urgent}},
                 [&] {
                   time_queued(origin, [&] { fork_join(origin, {side}, both); });
                   return analyse(first_kernel.read()[0], second_kernel.read()[0],
                                  timer.read()[0][0].end);
                 });
}

/// Both kernels fit at once. Does the second prefer empty SMs, and those with most room?
void report_spreading() {
  const unsigned sms = sm_count();
  for (const unsigned first_threads : {128, 1024}) {
    for (const unsigned blocks : {16U, sms / 2, sms, 2 * sms, 6 * sms}) {
      report_pair("spread", {{sms / 2, first_threads}, 100}, {{blocks, 128}, 20}, where);
    }
  }
  report_pair("spread", {{16, 128}, 100}, {{16, 128}, 20}, where);
  report_pair("spread", {{sms / 2, 128}, 100}, {{sms, 128}, 20, -1}, where);
}

/// Both kernels fit at once, but may want different splits of L1 and shared memory.
void report_carve_outs() {
  for (const unsigned threads : {128, 1024}) {
    for (const unsigned first_kib : {0, 8, 48, 100}) {
      for (const unsigned second_kib : {0, 8, 48, 100}) {
        report_pair("carve_out", {{sm_count(), threads, first_kib * kKiB}, 200},
                    {{sm_count(), threads, second_kib * kKiB}, 20}, when);
      }
    }
  }
}

void report_priorities(int first, int second) {
  const unsigned sms = sm_count();
  // Eight waves of the first kernel, and two of the second.
  report_pair("waves", {{16 * sms, 1024}, 20, first}, {{4 * sms, 1024}, 20, second}, when);
  // Two blocks of the first leave 512 threads of an SM free, and the second fits there.
  report_pair("leftover", {{16 * sms, 768}, 20, first}, {{sms, 256}, 20, second}, when);
  // The second needs the room of eight blocks of the first.
  report_pair("larger", {{128 * sms, 128}, 20, first}, {{sms, 1024}, 20, second}, when);
  // One long wave fills every SM, so only preemption could start the second early.
  report_pair("preempt", {{2 * sms, 1024}, 500, first}, {{sms, 1024}, 20, second}, when);
}

}  // namespace

void probe_placement() {
  int least = 0;
  int greatest = 0;
  check(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  report("placement.priorities", {}, least - greatest + 1, "count");
  report_spreading();
  report_carve_outs();
  report_priorities(0, 0);
  report_priorities(0, -1);
  report_priorities(-1, 0);
}

}  // namespace programs
