#include "device/register.cuh"
#include "harness/harness.hpp"

namespace suite {
namespace {

void run_spill_registers(int threads, int count) {
  const std::vector<float> values = Random().floats(count);
  const DeviceArray in(values);
  const DeviceArray<float> out(kPowers * threads);
  measure([&] { spill_registers<<<threads / 1024, 1024>>>(in.data(), out.data(), count); });

  std::vector<float> expected(kPowers * threads);
  for (int i = 0; i < count; ++i) {
    float power = 1.0F;
    for (int exponent = 0; exponent < kPowers; ++exponent) {
      power *= values[i];
      expected[exponent * threads + i % threads] += power;
    }
  }
  expect_close(out.to_host(), expected);
}

// Runs of eight equal inputs make each warp use about four indices at a time.
void run_local_array(int threads, int count) {
  constexpr int kRun = 8;
  Random random;
  std::vector<int> values;
  for (int i = 0; i < count; i += kRun) {
    values.insert(values.end(), kRun, random.below(kPrivateBins));
  }
  const DeviceArray in(values);
  const DeviceArray<int> out(kPrivateBins * threads);
  measure([&] { local_array<<<threads / 512, 512>>>(in.data(), out.data(), count); });

  std::vector<int> expected(kPrivateBins * threads);
  for (int i = 0; i < count; ++i) {
    ++expected[values[i] * threads + i % threads];
  }
  expect_equal(out.to_host(), expected);
}

void run_register_banks(void (*kernel)(const float4*, const float4*, float4*, int)) {
  constexpr int kThreads = 4 * 512;
  constexpr int kCount = 4 * kChains * kThreads;
  constexpr int kSteps = 768;
  Random random;
  const std::vector<float> factors = random.floats(kCount, 0.99F, 1.0F);
  const std::vector<float> terms = random.floats(kCount);
  std::vector<float> expected = random.floats(kCount);
  const DeviceArray a(factors);
  const DeviceArray b(terms);
  const DeviceArray values(expected);
  measure([&] {
    kernel<<<kThreads / 512, 512>>>(a.as<float4>(), b.as<float4>(), values.as<float4>(), kSteps);
  });

  for (int step = 0; step < kSteps; ++step) {
    for (int i = 0; i < kCount; ++i) {
      expected[i] = std::fma(expected[i], factors[i], terms[i]);
    }
  }
  expect_close(values.to_host(), expected);
}

}  // namespace

std::vector<Case> register_cases() {
  return {
      {"spill_registers", [] { run_spill_registers(12 * 1024, 3 * kMebi / 16); }},
      {"local_array", [] { run_local_array(32 * 512, 3 * kMebi / 2); }},
      {"register_banks_same", [] { run_register_banks(register_banks_same); }},
      {"register_banks_mixed", [] { run_register_banks(register_banks_mixed); }},
      full_size("spill_registers_full", [] { run_spill_registers(800 * 1024, 1600 * 1024); }),
      full_size("local_array_full", [] { run_local_array(1600 * 512, 6400 * 512); }),
  };
}

}  // namespace suite
