#include <algorithm>

#include "device/table.cuh"
#include "harness/harness.hpp"

namespace suite {
namespace {

constexpr int kThreads = 256;
constexpr int kGathers = 3 * kMebi;
constexpr int kScatters = kMebi;
/// Only the words of one key in so many are set and checked. Without a GPU, a page of the table
/// then takes the host's memory only if the measured kernel writes to it.
constexpr int kSampling = 256;

// Sizes of a table, as the bits of a word's place.
constexpr int k4Mib = 20;
constexpr int k32Mib = 23;
constexpr int k256Mib = 26;
constexpr int k1Gib = 28;
constexpr int k4Gib = 30;
constexpr int k16Gib = 32;
constexpr int k32Gib = 33;

class SampledTable {
 public:
  SampledTable(int bits, int keys)
      : words_(std::size_t{1} << bits, Unset{}), table_{words_.data(), bits}, keys_(keys) {}

  Table table() const { return table_; }

  void set_sample() const { table_scatter<<<samples() / kThreads, kThreads>>>(table_, kSampling); }

  std::vector<unsigned> read_sample() const {
    const DeviceArray<unsigned> out(samples());
    table_gather<<<samples() / kThreads, kThreads>>>(table_, out.data(), kSampling);
    return out.to_host();
  }

  /// What a scatter leaves in the sample, after `added` increments.
  std::vector<unsigned> expected_sample(unsigned added = 0) const {
    std::vector<unsigned> words;
    for (int key = 0; key < keys_; key += kSampling) {
      words.push_back(static_cast<unsigned>(table_.place_of(key)) + added);
    }
    return words;
  }

 private:
  int samples() const { return keys_ / kSampling; }

  DeviceArray<unsigned> words_;
  Table table_;
  int keys_;
};

void run_gather(int bits) {
  const SampledTable sampled(bits, kGathers);
  const DeviceArray<unsigned> out(kGathers);
  sampled.set_sample();
  measure([&] { table_gather<<<kGathers / kThreads, kThreads>>>(sampled.table(), out.data(), 1); });

  const std::vector<unsigned> gathered = out.to_host();
  std::vector<unsigned> sample;
  for (int key = 0; key < kGathers; key += kSampling) {
    sample.push_back(gathered[key]);
  }
  expect_equal(sample, sampled.expected_sample());
}

void run_scatter(int bits) {
  const SampledTable sampled(bits, kScatters);
  measure([&] { table_scatter<<<kScatters / kThreads, kThreads>>>(sampled.table(), 1); });
  expect_equal(sampled.read_sample(), sampled.expected_sample());
}

void run_increment(int bits) {
  const SampledTable sampled(bits, kScatters);
  sampled.set_sample();
  measure([&] { table_increment<<<kScatters / kThreads, kThreads>>>(sampled.table()); });
  expect_equal(sampled.read_sample(), sampled.expected_sample(1));
}

void run_search(int bits) {
  constexpr int kKeys = 800 * 1024;
  constexpr unsigned kSpacing = 3;
  std::vector<unsigned> sorted(1 << bits);
  std::ranges::generate(sorted, [next = 0U]() mutable { return kSpacing * next++; });
  const std::vector<unsigned> wanted = Random().integers<unsigned>(kKeys, kSpacing << bits);
  const DeviceArray words(sorted);
  const DeviceArray keys(wanted);
  const DeviceArray<int> found(kKeys);
  const Table table{words.data(), bits};
  measure([&] { table_search<<<kKeys / kThreads, kThreads>>>(table, keys.data(), found.data()); });

  std::vector<int> expected(kKeys);
  std::ranges::transform(wanted, expected.begin(), [](unsigned key) { return key / kSpacing; });
  expect_equal(found.to_host(), expected);
}

}  // namespace

std::vector<Case> table_cases() {
  return {
      full_size("gather_4_mib", [] { run_gather(k4Mib); }),
      full_size("gather_32_mib", [] { run_gather(k32Mib); }),
      full_size("gather_256_mib", [] { run_gather(k256Mib); }),
      full_size("gather_4_gib", [] { run_gather(k4Gib); }),
      full_size("gather_16_gib", [] { run_gather(k16Gib); }),
      full_size("gather_32_gib", [] { run_gather(k32Gib); }),
      full_size("scatter_32_mib", [] { run_scatter(k32Mib); }),
      full_size("scatter_256_mib", [] { run_scatter(k256Mib); }),
      full_size("scatter_4_gib", [] { run_scatter(k4Gib); }),
      full_size("scatter_16_gib", [] { run_scatter(k16Gib); }),
      full_size("scatter_32_gib", [] { run_scatter(k32Gib); }),
      full_size("increment_1_gib", [] { run_increment(k1Gib); }),
      full_size("search_32_mib", [] { run_search(k32Mib); }),
  };
}

}  // namespace suite
