#include <algorithm>

#include "device/pattern.cuh"
#include "harness/harness.hpp"

namespace suite {
namespace {

constexpr int kTableSize = 16 * kMebi;
constexpr float kTimeStep = 0.25F;

void run_read_strided(int count, int stride) {
  const std::vector<float> values = Random().floats(count * stride);
  const DeviceArray in(values);
  const DeviceArray<float> out(count);
  measure(
      [&] { read_strided<<<blocks_for(count, 256), 256>>>(in.data(), out.data(), stride, count); });

  std::vector<float> expected(count);
  for (int i = 0; i < count; ++i) {
    expected[i] = values[i * stride];
  }
  expect_equal(out.to_host(), expected);
}

void run_write_strided(int count, int stride) {
  const std::vector<float> values = Random().floats(count);
  std::vector<float> expected(count * stride);
  const DeviceArray in(values);
  const DeviceArray out(expected);
  measure([&] {
    write_strided<<<blocks_for(count, 256), 256>>>(in.data(), out.data(), stride, count);
  });

  for (int i = 0; i < count; ++i) {
    expected[i * stride] = values[i];
  }
  expect_equal(out.to_host(), expected);
}

void run_copy_offset(int in_offset, int out_offset, int count, int blocks) {
  const std::vector<double> values = Random().integers<double>(count + in_offset, kMebi);
  std::vector<double> expected(count + out_offset);
  const DeviceArray in(values);
  const DeviceArray out(expected);
  measure(
      [&] { copy_offset<<<blocks, 256>>>(in.data(), out.data(), in_offset, out_offset, count); });

  std::copy_n(values.begin() + in_offset, count, expected.begin() + out_offset);
  expect_equal(out.to_host(), expected);
}

void run_gather(const std::vector<int>& places, int blocks) {
  const int count = static_cast<int>(places.size());
  const std::vector<float> values = Random().floats(kTableSize);
  const DeviceArray table(values);
  const DeviceArray indices(places);
  const DeviceArray<float> out(count);
  measure([&] { gather<<<blocks, 256>>>(table.data(), indices.data(), out.data(), count); });

  std::vector<float> expected(count);
  for (int i = 0; i < count; ++i) {
    expected[i] = values[places[i]];
  }
  expect_equal(out.to_host(), expected);
}

void run_read_random() {
  run_gather(Random().integers(kMebi / 4, kTableSize), 32);
}

/// Multiplying by a large odd number spreads the reads over the table as random ones would be, but
/// leaves a trace small enough for the kernel to fill the GPU.
void run_read_hashed() {
  constexpr int kCount = 2 * kMebi;
  std::vector<int> places(kCount);
  for (unsigned i = 0; i < kCount; ++i) {
    places[i] = static_cast<int>(i * 2654435761U % kTableSize);
  }
  run_gather(places, 1024);
}

void run_write_random() {
  constexpr int kCount = kMebi / 4;
  constexpr int kSpacing = kTableSize / kCount;
  Random random;
  std::vector<int> places = random.cycle(kCount);
  for (int& place : places) {
    place = place * kSpacing + random.below(kSpacing);
  }
  const std::vector<float> values = random.floats(kCount);
  std::vector<float> expected(kTableSize);
  const DeviceArray in(values);
  const DeviceArray indices(places);
  const DeviceArray table(expected);
  measure([&] { scatter<<<24, 256>>>(in.data(), indices.data(), table.data(), kCount); });

  for (int i = 0; i < kCount; ++i) {
    expected[places[i]] = values[i];
  }
  expect_equal(table.to_host(), expected);
}

void run_sum_rows(int rows, int columns) {
  const std::vector<float> values = Random().floats(rows * columns);
  const DeviceArray matrix(values);
  const DeviceArray<float> sums(rows);
  measure(
      [&] { sum_rows<<<blocks_for(rows, 128), 128>>>(matrix.data(), sums.data(), rows, columns); });

  std::vector<float> expected(rows);
  for (int i = 0; i < rows * columns; ++i) {
    expected[i / columns] += values[i];
  }
  expect_close(sums.to_host(), expected);
}

void run_move_structures(int count) {
  constexpr int kFields = sizeof(Particle) / sizeof(float);
  std::vector<float> fields = Random().floats(count * kFields);
  const DeviceArray particles(fields);
  measure([&] {
    move_structures<<<blocks_for(count, 256), 256>>>(particles.as<Particle>(), kTimeStep, count);
  });

  for (int first = 0; first < count * kFields; first += kFields) {
    for (int axis = 0; axis < 3; ++axis) {
      fields[first + axis] += kTimeStep * fields[first + 3 + axis];
    }
  }
  expect_close(particles.to_host(), fields);
}

void run_move_arrays(int count) {
  Random random;
  std::vector<float> places = random.floats(3 * count);
  const std::vector<float> speeds = random.floats(3 * count);
  const DeviceArray positions(places);
  const DeviceArray velocities(speeds);
  measure([&] {
    move_arrays<<<blocks_for(count, 256), 256>>>(positions.data(), velocities.data(), kTimeStep,
                                                 count);
  });

  for (int i = 0; i < 3 * count; ++i) {
    places[i] += kTimeStep * speeds[i];
  }
  expect_close(positions.to_host(), places);
}

}  // namespace

std::vector<Case> pattern_cases() {
  return {
      {"read_strided", [] { run_read_strided(5 * kMebi / 2, 6); }},
      {"write_strided", [] { run_write_strided(5 * kMebi / 2, 4); }},
      {"read_misaligned", [] { run_copy_offset(1, 0, 4 * kMebi, 512); }},
      {"write_misaligned", [] { run_copy_offset(0, 1, 4 * kMebi, 512); }},
      {"read_random", run_read_random},
      {"write_random", run_write_random},
      {"read_hashed", run_read_hashed},
      {"sum_rows", [] { run_sum_rows(16384, 384); }},
      {"move_structures", [] { run_move_structures(3 * kMebi / 2); }},
      {"move_arrays", [] { run_move_arrays(2 * kMebi); }},
      full_size("read_strided_full", [] { run_read_strided(3 * kMebi, 40); }),
      full_size("write_strided_full", [] { run_write_strided(2 * kMebi, 24); }),
      full_size("write_misaligned_full", [] { run_copy_offset(0, 1, 12 * kMebi, 12288); }),
      full_size("sum_rows_full", [] { run_sum_rows(kMebi, 24); }),
      full_size("move_structures_full", [] { run_move_structures(4 * kMebi); }),
      full_size("move_arrays_full", [] { run_move_arrays(6 * kMebi); }),
  };
}

}  // namespace suite
