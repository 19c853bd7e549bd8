#include "device/stencil.cuh"
#include "harness/harness.hpp"

namespace suite {
namespace {

const dim3 kBlock(kStencilWidth, kStencilHeight);

/// A point and its four neighbours in a plane.
float cross_sum(const float* centre, int pitch) {
  return centre[0] + centre[-1] + centre[1] + centre[-pitch] + centre[pitch];
}

/// Checks that `launch(in, out)` applies the five-point stencil.
template <typename Launch>
void run_2d(int width, int height, Launch launch) {
  const int pitch = width + 2;
  const std::vector<float> values = Random().floats(pitch * (height + 2));
  const DeviceArray in(values);
  const DeviceArray<float> out(width * height);
  measure([&] { launch(in.data(), out.data()); });

  std::vector<float> expected(width * height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      expected[y * width + x] = cross_sum(&values[(y + 1) * pitch + x + 1], pitch) / 5.0F;
    }
  }
  expect_close(out.to_host(), expected);
}

void run_stencil_2d(int size) {
  run_2d(size, size, [&](const float* in, float* out) {
    const dim3 grid(size / kStencilWidth, size / kStencilHeight);
    stencil_2d<<<grid, kBlock>>>(in, out, size);
  });
}

void run_stencil_2d_tiled(int width, int height) {
  run_2d(width, height, [&](const float* in, float* out) {
    stencil_2d_tiled<<<width / kStencilWidth, kBlock>>>(in, out, width, height);
  });
}

void run_stencil_3d(int size, int depth) {
  const int pitch = size + 2;
  const int plane = pitch * pitch;
  const std::vector<float> values = Random().floats(plane * (depth + 2));
  const DeviceArray in(values);
  const DeviceArray<float> out(size * size * depth);
  const dim3 grid(size / kStencilWidth, size / kStencilHeight);
  measure([&] { stencil_3d<<<grid, kBlock>>>(in.data(), out.data(), size, size, depth); });

  std::vector<float> expected;
  for (int z = 1; z <= depth; ++z) {
    for (int y = 1; y <= size; ++y) {
      for (int x = 1; x <= size; ++x) {
        const float* centre = &values[z * plane + y * pitch + x];
        expected.push_back((cross_sum(centre, pitch) + centre[-plane] + centre[plane]) / 7.0F);
      }
    }
  }
  expect_close(out.to_host(), expected);
}

}  // namespace

std::vector<Case> stencil_cases() {
  return {
      {"stencil_2d", [] { run_stencil_2d(2048); }},
      {"stencil_2d_tiled", [] { run_stencil_2d_tiled(3072, 384); }},
      {"stencil_3d", [] { run_stencil_3d(128, 128); }},
      full_size("stencil_2d_full", [] { run_stencil_2d(4096); }),
      full_size("stencil_2d_tiled_full", [] { run_stencil_2d_tiled(131072, 64); }),
      full_size("stencil_3d_full", [] { run_stencil_3d(1024, 16); }),
  };
}

}  // namespace suite
