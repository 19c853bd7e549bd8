#include <algorithm>
#include <complex>
#include <numbers>
#include <numeric>
#include <utility>

#include "device/application.cuh"
#include "harness/harness.hpp"

namespace suite {
namespace {

void run_nbody() {
  constexpr int kCount = 5 * kBodiesPerTile;
  const std::vector<float> values = Random().floats(4 * kCount, 0.0F, 4.0F);
  const DeviceArray bodies(values);
  const DeviceArray<float> pulls(values.size());
  measure([&] {
    nbody<<<kCount / kBodiesPerTile, kBodiesPerTile>>>(bodies.as<float4>(), pulls.as<float4>(),
                                                       kCount);
  });

  std::vector<float> expected(values.size());
  for (int own = 0; own < 4 * kCount; own += 4) {
    for (int other = 0; other < 4 * kCount; other += 4) {
      const auto gap = [&](int axis) { return values[other + axis] - values[own + axis]; };
      const float squared = kSoftening + gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2);
      for (int axis = 0; axis < 3; ++axis) {
        expected[own + axis] += values[other + 3] * gap(axis) / (squared * std::sqrt(squared));
      }
    }
  }
  expect_close(pulls.to_host(), expected, 2e-3F);
}

double call_price(double spot, double strike, double years, double rate, double volatility) {
  const auto normal = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
  const double spread = volatility * std::sqrt(years);
  const double upper = (std::log(spot / strike) + rate * years) / spread + spread / 2;
  return spot * normal(upper) - strike * std::exp(-rate * years) * normal(upper - spread);
}

void run_black_scholes(int count, int blocks) {
  constexpr float kRate = 0.02F;
  constexpr float kVolatility = 0.3F;
  Random random;
  const std::vector<float> spot = random.floats(count, 5.0F, 30.0F);
  const std::vector<float> strike = random.floats(count, 5.0F, 50.0F);
  const std::vector<float> time = random.floats(count, 0.25F, 10.0F);
  const DeviceArray spots(spot);
  const DeviceArray strikes(strike);
  const DeviceArray years(time);
  const DeviceArray<float> prices(count);
  measure([&] {
    black_scholes<<<blocks, 1024>>>(spots.data(), strikes.data(), years.data(), prices.data(),
                                    kRate, kVolatility, count);
  });

  std::vector<float> expected(count);
  for (int i = 0; i < count; ++i) {
    expected[i] = static_cast<float>(call_price(spot[i], strike[i], time[i], kRate, kVolatility));
  }
  expect_close(prices.to_host(), expected);
}

// Whole numbers make the distances exact, so that the GPU and the CPU break ties alike.
void run_kmeans_assign(int count, int clusters, int features) {
  Random random;
  const std::vector<float> values = random.integers<float>(features * count, 100);
  const std::vector<float> means = random.integers<float>(clusters * features, 100);
  const DeviceArray points(values);
  const DeviceArray centres(means);
  const DeviceArray<int> nearest(count);
  measure([&] {
    kmeans_assign<<<blocks_for(count, 512), 512>>>(points.data(), centres.data(), nearest.data(),
                                                   count, clusters, features);
  });

  std::vector<int> expected(count);
  for (int point = 0; point < count; ++point) {
    std::vector<float> distances(clusters);
    for (int i = 0; i < clusters * features; ++i) {
      const float gap = values[i % features * count + point] - means[i];
      distances[i / features] += gap * gap;
    }
    expected[point] = static_cast<int>(std::ranges::min_element(distances) - distances.begin());
  }
  expect_equal(nearest.to_host(), expected);
}

int distance_between(const char* across, const char* down) {
  std::vector<int> costs(kWordLength + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (int row = 1; row <= kWordLength; ++row) {
    int corner = std::exchange(costs[0], row);
    for (int column = 1; column <= kWordLength; ++column) {
      const int replace = corner + (down[row - 1] == across[column - 1] ? 0 : 1);
      corner = costs[column];
      costs[column] = std::min({replace, costs[column - 1] + 1, costs[column] + 1});
    }
  }
  return costs.back();
}

void run_edit_distance() {
  constexpr int kPairs = 24;
  const std::vector<char> letters = Random().integers<char>(2 * kPairs * kWordLength, 4);
  const DeviceArray words(letters);
  const DeviceArray<int> distances(kPairs);
  measure([&] { edit_distance<<<kPairs, kWordLength>>>(words.data(), distances.data()); });

  std::vector<int> expected(kPairs);
  for (int pair = 0; pair < kPairs; ++pair) {
    const char* across = &letters[2 * pair * kWordLength];
    expected[pair] = distance_between(across, across + kWordLength);
  }
  expect_equal(distances.to_host(), expected);
}

void run_fft_stage(int butterflies) {
  using Complex = std::complex<float>;
  constexpr int kSpan = 8;
  const std::vector<float> values = Random().floats(4 * butterflies);
  std::vector<Complex> roots(kSpan);
  for (int phase = 0; phase < kSpan; ++phase) {
    roots[phase] = std::polar(1.0F, -std::numbers::pi_v<float> * phase / kSpan);
  }
  const DeviceArray in(values);
  const DeviceArray twiddles(roots);
  const DeviceArray<float> out(values.size());
  measure([&] {
    fft_stage<<<butterflies / 256, 256>>>(in.as<float2>(), twiddles.as<float2>(), out.as<float2>(),
                                          kSpan);
  });

  const auto point = [&](int i) { return Complex(values[2 * i], values[2 * i + 1]); };
  std::vector<float> expected(values.size());
  for (int i = 0; i < 2 * butterflies; ++i) {
    const int source = i / (2 * kSpan) * kSpan + i % kSpan;
    const Complex turned = roots[i % kSpan] * point(source + butterflies);
    const Complex result = point(source) + (i / kSpan % 2 == 0 ? turned : -turned);
    expected[2 * i] = result.real();
    expected[2 * i + 1] = result.imag();
  }
  expect_close(out.to_host(), expected);
}

void run_convolution(int size) {
  const int pitch = size + kFilterSize - 1;
  constexpr int kTaps = kFilterSize * kFilterSize;
  Random random;
  const std::vector<float> weights = random.floats(kTaps);
  const std::vector<float> values = random.floats(pitch * pitch);
  check(cudaMemcpyToSymbol(filter, weights.data(), sizeof filter));
  const DeviceArray in(values);
  const DeviceArray<float> out(size * size);
  const dim3 block(32, 8);
  const dim3 grid(size / block.x, size / block.y);
  measure([&] { convolution<<<grid, block>>>(in.data(), out.data(), size); });

  std::vector<float> expected(size * size);
  for (int tap = 0; tap < kTaps; ++tap) {
    const float* shifted = &values[tap / kFilterSize * pitch + tap % kFilterSize];
    for (int y = 0; y < size; ++y) {
      for (int x = 0; x < size; ++x) {
        expected[y * size + x] += weights[tap] * shifted[y * pitch + x];
      }
    }
  }
  expect_close(out.to_host(), expected);
}

// Small whole numbers make the sums exact.
void run_lu_update(int size) {
  std::vector<float> expected = Random().integers<float>(size * size, 8);
  const DeviceArray matrix(expected);
  const dim3 block(kPanel, kPanel);
  const dim3 grid(size / kPanel - 1, size / kPanel - 1);
  measure([&] { lu_update<<<grid, block>>>(matrix.data(), size); });

  for (int row = kPanel; row < size; ++row) {
    for (int k = 0; k < kPanel; ++k) {
      for (int column = kPanel; column < size; ++column) {
        expected[row * size + column] -= expected[row * size + k] * expected[k * size + column];
      }
    }
  }
  expect_equal(matrix.to_host(), expected);
}

}  // namespace

std::vector<Case> application_cases() {
  return {
      {"nbody", run_nbody},
      {"black_scholes", [] { run_black_scholes(3 * kMebi / 8, 24); }},
      {"kmeans_assign", [] { run_kmeans_assign(8192, 16, 32); }},
      {"edit_distance", run_edit_distance},
      {"fft_stage", [] { run_fft_stage(2 * kMebi); }},
      {"convolution", [] { run_convolution(1344); }},
      full_size("black_scholes_full", [] { run_black_scholes(3 * kMebi, 1024); }),
      full_size("kmeans_assign_full", [] { run_kmeans_assign(kMebi, 5, 16); }),
      full_size("fft_stage_full", [] { run_fft_stage(8 * kMebi); }),
      full_size("convolution_full", [] { run_convolution(2560); }),
      full_size("lu_update", [] { run_lu_update(2560); }),
  };
}

}  // namespace suite
