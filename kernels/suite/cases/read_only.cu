#include <memory>

#include "device/read_only.cuh"
#include "harness/harness.hpp"

namespace suite {
namespace {

/// A texture of floats, unfiltered, whose coordinates count texels.
class Texture {
 public:
  explicit Texture(const cudaResourceDesc& resource) {
    const cudaTextureDesc sampling = {};
    check(cudaCreateTextureObject(&object_, &resource, &sampling, nullptr));
  }

  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture() { cudaDestroyTextureObject(object_); }

  cudaTextureObject_t object() const { return object_; }

 private:
  cudaTextureObject_t object_ = 0;
};

/// Each run of `lanes_alike` threads chooses the same polynomial.
void run_polynomials(int lanes_alike, int count) {
  Random random;
  const std::vector<float> table = random.floats(kPolynomials * kTerms);
  const std::vector<float> values = random.floats(count);
  std::vector<int> chosen(count);
  for (int i = 0; i < count; ++i) {
    chosen[i] = i / lanes_alike % kPolynomials;
  }
  check(cudaMemcpyToSymbol(coefficients, table.data(), sizeof coefficients));
  const DeviceArray in(values);
  const DeviceArray choices(chosen);
  const DeviceArray<float> out(count);
  measure([&] { polynomials<<<16, 256>>>(in.data(), choices.data(), out.data(), kTerms, count); });

  std::vector<float> expected(count);
  for (int i = 0; i < count; ++i) {
    for (int term = 0; term < kTerms; ++term) {
      expected[i] = expected[i] * values[i] + table[chosen[i] * kTerms + term];
    }
  }
  expect_close(out.to_host(), expected);
}

void run_texture_1d(int count, int blocks) {
  const std::vector<float> values = Random().floats(count + 2);
  const DeviceArray in(values);
  const DeviceArray<float> out(count);
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {in.data(), cudaCreateChannelDesc<float>(), in.bytes()};
  const Texture signal(resource);
  measure([&] { texture_1d<<<blocks, 256>>>(signal.object(), out.data(), count); });

  std::vector<float> expected(count);
  for (int i = 0; i < count; ++i) {
    expected[i] = values[i] + values[i + 1] + values[i + 2];
  }
  expect_close(out.to_host(), expected);
}

void run_texture_2d() {
  constexpr int kSize = 1536;
  constexpr std::size_t kRowBytes = kSize * sizeof(float);
  const std::vector<float> values = Random().floats(kSize * kSize);
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeArray;
  check(cudaMallocArray(&resource.res.array.array, &format, kSize, kSize));
  const std::unique_ptr<cudaArray, decltype(&cudaFreeArray)> texels(resource.res.array.array,
                                                                    cudaFreeArray);
  check(cudaMemcpy2DToArray(texels.get(), 0, 0, values.data(), kRowBytes, kRowBytes, kSize,
                            cudaMemcpyHostToDevice));
  const Texture image(resource);
  const DeviceArray<float> out(values.size());
  measure([&] { texture_2d<<<dim3(kSize / 256, 16), 256>>>(image.object(), out.data(), kSize); });

  std::vector<float> expected(values.size());
  for (int y = 0; y < kSize; ++y) {
    for (int x = 0; x < kSize; ++x) {
      expected[y * kSize + x] = values[(kSize - 1 - x) * kSize + y];
    }
  }
  expect_equal(out.to_host(), expected);
}

}  // namespace

std::vector<Case> read_only_cases() {
  return {
      {"constant_uniform", [] { run_polynomials(kWarpSize, kMebi / 32); }},
      {"constant_divergent", [] { run_polynomials(1, kMebi / 128); }},
      {"texture_1d", [] { run_texture_1d(kMebi, 96); }},
      {"texture_2d", run_texture_2d},
      full_size("texture_1d_full", [] { run_texture_1d(16 * kMebi, 8192); }),
  };
}

}  // namespace suite
