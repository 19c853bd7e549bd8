#include "device/stream.cuh"
#include "harness/harness.hpp"

namespace suite {
namespace {

/// Checks that `launch(in, out)` copies `count` scalars.
template <typename T, typename Launch>
void run_copy(int count, Launch launch) {
  const std::vector<T> values = Random().integers<T>(count, 255);
  const DeviceArray<T> in(values);
  const DeviceArray<T> out(count);
  measure([&] { launch(in, out); });
  expect_equal(out.to_host(), values);
}

void run_copy_1_byte(int count, int blocks) {
  run_copy<unsigned char>(count, [&](const auto& in, const auto& out) {
    copy_1_byte<<<blocks, 256>>>(in.data(), out.data(), count);
  });
}

void run_copy_2_bytes() {
  constexpr int kCount = 5 * kMebi / 2;
  run_copy<short>(kCount, [](const auto& in, const auto& out) {
    copy_2_bytes<<<blocks_for(kCount, 128), 128>>>(in.data(), out.data(), kCount);
  });
}

void run_copy_4_bytes(int count) {
  run_copy<float>(count, [&](const auto& in, const auto& out) {
    copy_4_bytes<<<count / (256 * kItemsPerThread), 256>>>(in.data(), out.data());
  });
}

void run_copy_8_bytes() {
  constexpr int kCount = 4 * kMebi;
  run_copy<float>(2 * kCount, [](const DeviceArray<float>& in, const DeviceArray<float>& out) {
    copy_8_bytes<<<blocks_for(kCount, 512), 512>>>(in.as<float2>(), out.as<float2>(), kCount);
  });
}

void run_copy_16_bytes(int count) {
  run_copy<float>(4 * count, [&](const DeviceArray<float>& in, const DeviceArray<float>& out) {
    copy_16_bytes<<<blocks_for(count, 256), 256>>>(in.as<float4>(), out.as<float4>(), count);
  });
}

void run_fill(int count, int blocks) {
  constexpr float kValue = 2.5F;
  const DeviceArray<float> out(count);
  measure([&] { fill<<<blocks, 256>>>(out.as<float4>(), kValue, count / 4); });
  expect_equal(out.to_host(), std::vector<float>(count, kValue));
}

void run_triad(int count) {
  constexpr float kScale = 3.0F;
  Random random;
  const std::vector<float> left = random.floats(count);
  const std::vector<float> right = random.floats(count);
  const DeviceArray a(left);
  const DeviceArray b(right);
  const DeviceArray<float> out(count);
  measure([&] {
    triad<<<blocks_for(count / 4, 256), 256>>>(a.as<float4>(), b.as<float4>(), out.as<float4>(),
                                               kScale, count / 4);
  });

  std::vector<float> expected(count);
  for (int i = 0; i < count; ++i) {
    expected[i] = left[i] + kScale * right[i];
  }
  expect_close(out.to_host(), expected);
}

}  // namespace

std::vector<Case> stream_cases() {
  return {
      {"copy_1_byte", [] { run_copy_1_byte(4 * kMebi, 256); }},
      {"copy_2_bytes", run_copy_2_bytes},
      {"copy_4_bytes", [] { run_copy_4_bytes(8 * kMebi); }},
      {"copy_8_bytes", run_copy_8_bytes},
      {"copy_16_bytes", [] { run_copy_16_bytes(4 * kMebi); }},
      {"fill", [] { run_fill(24 * kMebi, 512); }},
      {"triad", [] { run_triad(8 * kMebi); }},
      full_size("copy_1_byte_full", [] { run_copy_1_byte(24 * kMebi, 8192); }),
      full_size("copy_4_bytes_full", [] { run_copy_4_bytes(32 * kMebi); }),
      full_size("copy_16_bytes_full", [] { run_copy_16_bytes(16 * kMebi); }),
      full_size("fill_full", [] { run_fill(64 * kMebi, 16384); }),
      full_size("triad_full", [] { run_triad(24 * kMebi); }),
  };
}

}  // namespace suite
