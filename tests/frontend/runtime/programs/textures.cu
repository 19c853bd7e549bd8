// Prints what textures, surfaces and arrays give. textures.expected is its output on a GPU:
//   nvcc -arch=sm_90 textures.cu -lcuda -o textures && ./textures > textures.expected
// With an argument, it makes that mistake instead, and prints the error that follows.
#include <cuda.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <initializer_list>

#define SHOW(...) printf("%s: %d\n", #__VA_ARGS__, (int)(__VA_ARGS__))
#define MUST(...)              \
  if ((int)(__VA_ARGS__) != 0) \
  printf("line %d failed\n", __LINE__)

using Format = cudaChannelFormatDesc;
using Object = unsigned long long;

constexpr int kThreads = 256;
constexpr auto kIn = cudaMemcpyHostToDevice, kOut = cudaMemcpyDeviceToHost;
constexpr auto kWrap = cudaAddressModeWrap, kClamp = cudaAddressModeClamp;
constexpr auto kMirror = cudaAddressModeMirror, kBorder = cudaAddressModeBorder;
const Format kFloat = cudaCreateChannelDesc<float>(), kFloat4 = cudaCreateChannelDesc<float4>();
const Format kByte = cudaCreateChannelDesc<unsigned char>(), kInt = cudaCreateChannelDesc<int>();

// clang-format off
enum Function {
  Fetch, Line, Plane, Volume, Lines, Planes, Cube, Cubes, LineLod, PlaneLod, VolumeLod, PlanesLod,
  CubesLod, LineGrad, PlaneGrad, LinesGrad, PlanesGrad, Red, Green, Blue, Alpha, Narrow, Integers
};
// clang-format on

struct Lane {
  Object object;
  float x, y, z, level, step;
  int at[3];
  uint4 result;
};

template <typename T>
__device__ uint4 bits_of(T value) {
  uint4 bits{};
  memcpy(&bits, &value, sizeof value);
  return bits;
}

/// An object that each thread reads for itself takes other machine code than a parameter does.
template <bool kOwnObject>
__global__ void sample(Function function, Object shared_object, Lane* lanes) {
  Lane& lane = lanes[threadIdx.x];
  const Object t = kOwnObject ? lane.object : shared_object;
  const float x = lane.x, y = lane.y, z = lane.z, level = lane.level, step = lane.step;
  const int layer = lane.at[2];
  float4 r{};
  // clang-format off
  switch (function) {
    case Fetch: r = tex1Dfetch<float4>(t, lane.at[0]); break;
    case Line: r = tex1D<float4>(t, x); break;
    case Plane: tex2D(&r, t, x, y); break;
    case Volume: r = tex3D<float4>(t, x, y, z); break;
    case Lines: r = tex1DLayered<float4>(t, x, layer); break;
    case Planes: r = tex2DLayered<float4>(t, x, y, layer); break;
    case Cube: r = texCubemap<float4>(t, x, y, z); break;
    case Cubes: r = texCubemapLayered<float4>(t, x, y, z, layer); break;
    case LineLod: r = tex1DLod<float4>(t, x, level); break;
    case PlaneLod: r = tex2DLod<float4>(t, x, y, level); break;
    case VolumeLod: r = tex3DLod<float4>(t, x, y, z, level); break;
    case PlanesLod: r = tex2DLayeredLod<float4>(t, x, y, layer, level); break;
    case CubesLod: r = texCubemapLayeredLod<float4>(t, x, y, z, layer, level); break;
    case LineGrad: r = tex1DGrad<float4>(t, x, 0, step); break;
    case PlaneGrad: r = tex2DGrad<float4>(t, x, y, make_float2(0, step), make_float2(step / 8, 0)); break;
    case LinesGrad: r = tex1DLayeredGrad<float4>(t, x, layer, step, 0); break;
    case PlanesGrad: r = tex2DLayeredGrad<float4>(t, x, y, layer, make_float2(0, 0), make_float2(step, 0)); break;
    case Red: r = tex2Dgather<float4>(t, x, y); break;
    case Green: r = tex2Dgather<float4>(t, x, y, 1); break;
    case Blue: r = tex2Dgather<float4>(t, x, y, 2); break;
    case Alpha: r = tex2Dgather<float4>(t, x, y, 3); break;
    case Narrow: r.x = tex2DLayered<float2>(t, x, y, 1).y; r.y = tex2DLayered<float>(t, y, x, 0); break;
    case Integers: lane.result = bits_of(tex2D<int4>(t, x, y)); return;
  }
  // clang-format on
  lane.result = bits_of(r);
}

template <typename T>
__device__ void access_as(bool writes, cudaSurfaceBoundaryMode mode, Object surface, Lane& lane) {
  const int x = lane.at[0] * (int)sizeof(T), y = lane.at[1];
  if (writes) {
    surf2Dwrite(*reinterpret_cast<T*>(&lane.result), surface, x, y, mode);
  } else {
    lane.result = bits_of(surf2Dread<T>(surface, x, y, mode));
  }
}

__global__ void access_plane(int bytes, bool writes, cudaSurfaceBoundaryMode mode, Object surface,
                             Lane* lanes) {
  Lane& lane = lanes[threadIdx.x];
  // clang-format off
  switch (bytes) {
    case 1: return access_as<unsigned char>(writes, mode, surface, lane);
    case 2: return access_as<uchar2>(writes, mode, surface, lane);
    case 4: return access_as<float>(writes, mode, surface, lane);
    case 8: return access_as<short4>(writes, mode, surface, lane);
    default: return access_as<uint4>(writes, mode, surface, lane);
  }
  // clang-format on
}

/// Each thread inverts an element of its own, or one outside, which is dropped.
__global__ void invert(Function shape, Lane* lanes) {
  Lane& lane = lanes[threadIdx.x];
  const Object s = lane.object;
  const int i = threadIdx.x, x = i % 8 * 4, y = i / 8 % 4, z = i / 32;
  constexpr auto kZero = cudaBoundaryModeZero;
  unsigned& old = lane.result.x;
  // clang-format off
  switch (shape) {
    case Line: surf1Dread(&old, s, 4 * i, kZero); surf1Dwrite(~old, s, 4 * i, kZero); break;
    case Volume: old = surf3Dread<unsigned>(s, x, y, z, kZero); surf3Dwrite(~old, s, x, y, z, kZero); break;
    case Lines: old = surf1DLayeredread<unsigned>(s, x, i / 8, kZero); surf1DLayeredwrite(~old, s, x, i / 8, kZero); break;
    case Planes: old = surf2DLayeredread<unsigned>(s, x, y, z, kZero); surf2DLayeredwrite(~old, s, x, y, z, kZero); break;
    default: old = surfCubemapread<unsigned>(s, x, y, z, kZero); surfCubemapwrite(~old, s, x, y, z, kZero);
  }
  // clang-format on
}

__global__ void read_bytes(Object surface, int x, int* result) {
  *result = surf2Dread<int>(surface, x, 0);
}

Lane lanes[kThreads], *device_lanes;
alignas(16) unsigned char host[1 << 17];
unsigned seed = 1;

unsigned draw() {
  seed = seed * 1664525 + 1013904223;
  return seed >> 8;
}

/// Exact in any arithmetic.
float draw_between(int low, int high) {
  return (float)(low + (high - low) * (draw() / 16777216.0));
}

unsigned checksum(const void* bytes, size_t size, unsigned sum = 0) {
  for (size_t at = 0; at < size; ++at) {
    sum = (sum ^ static_cast<const unsigned char*>(bytes)[at]) * 16777619 + 1;
  }
  return sum;
}

/// Floats get moderate exponents, and so are never infinite or NaN.
void draw_texels(Format format, size_t bytes) {
  for (size_t at = 0; at < bytes; ++at) {
    const bool is_top = format.f == cudaChannelFormatKindFloat && (at + 1) % (format.x / 8) == 0;
    const unsigned bits = draw() >> 8;
    host[at] = is_top ? (bits & 0x80) | (0x3a + (bits >> 8) % 12) : bits;
  }
}

size_t transfer(cudaArray_t array, cudaMemcpyKind kind) {
  Format format;
  cudaMemcpy3DParms copy{};
  cudaExtent& size = copy.extent;
  MUST(cudaArrayGetInfo(&format, &size, nullptr, array));
  size = {size.width, size.height + (size.height == 0), size.depth + (size.depth == 0)};
  const size_t pitch = size.width * (format.x + format.y + format.z + format.w) / 8;
  if (kind == kIn) {
    draw_texels(format, pitch * size.height * size.depth);
  }
  (kind == kIn ? copy.srcPtr : copy.dstPtr) = {host, pitch, size.width, size.height};
  (kind == kIn ? copy.dstArray : copy.srcArray) = array;
  copy.kind = kind;
  MUST(cudaMemcpy3D(&copy));
  return pitch * size.height * size.depth;
}

unsigned contents(cudaArray_t array) {
  return checksum(host, transfer(array, kOut));
}

cudaResourceDesc array_of(Format format, cudaExtent size, unsigned flags = 0) {
  cudaResourceDesc resource{cudaResourceTypeArray};
  MUST(cudaMalloc3DArray(&resource.res.array.array, &format, size, flags));
  transfer(resource.res.array.array, kIn);
  return resource;
}

cudaResourceDesc mipmaps_of(Format format, cudaExtent size, unsigned flags = 0) {
  cudaResourceDesc resource{cudaResourceTypeMipmappedArray};
  MUST(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, size, 4, flags));
  for (unsigned level = 0; level < 4; ++level) {
    cudaArray_t array;
    MUST(cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level));
    transfer(array, kIn);
  }
  return resource;
}

/// Linear if it has no height.
cudaResourceDesc memory_of(Format format, size_t width, size_t height = 0, size_t pitch = 0,
                           size_t offset = 0) {
  char* d_texels;
  MUST(cudaMalloc(&d_texels, 4096));
  draw_texels(format, 4096);
  MUST(cudaMemcpy(d_texels, host, 4096, kIn));
  cudaResourceDesc resource{height == 0 ? cudaResourceTypeLinear : cudaResourceTypePitch2D};
  if (height == 0) {
    resource.res.linear = {d_texels + offset, format, width};
  } else {
    resource.res.pitch2D = {d_texels + offset, format, width, height, pitch};
  }
  return resource;
}

cudaTextureDesc modes(const char* words, cudaTextureAddressMode x = kClamp,
                      cudaTextureAddressMode y = kClamp, cudaTextureAddressMode z = kClamp) {
  cudaTextureDesc sampling{{x, y, z}};
  sampling.filterMode = strstr(words, "linear") ? cudaFilterModeLinear : cudaFilterModePoint;
  sampling.mipmapFilterMode = strstr(words, "blended") ? cudaFilterModeLinear : cudaFilterModePoint;
  sampling.readMode =
      strstr(words, "scaled") ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  sampling.normalizedCoords = strstr(words, "normalized") != nullptr;
  sampling.seamlessCubemap = strstr(words, "seamless") != nullptr;
  sampling.sRGB = strstr(words, "srgb") != nullptr;
  sampling.mipmapLevelBias = strstr(words, "biased") ? -0.3f : 0;
  sampling.minMipmapLevelClamp = strstr(words, "biased") ? 0.4f : 0;
  sampling.maxMipmapLevelClamp = strstr(words, "biased") ? 2.7f : 9;
  const float border[] = {0.3f, -0.7f, 5.5f, 0.123456f};
  memcpy(sampling.borderColor, border, sizeof border);
  return sampling;
}

Object texture_of(cudaResourceDesc resource, cudaTextureDesc sampling,
                  const cudaResourceViewDesc* view = nullptr) {
  Object object = 0;
  MUST(cudaCreateTextureObject(&object, &resource, &sampling, view));
  return object;
}

Object surface_of(cudaResourceDesc resource) {
  Object object = 0;
  MUST(cudaCreateSurfaceObject(&object, &resource));
  return object;
}

void draw_lanes(Object object, int low, int high) {
  for (Lane& lane : lanes) {
    lane = {object,
            draw_between(low, high),
            draw_between(low, high),
            draw_between(low, high),
            draw_between(-1, 5),
            (1 << draw() % 6) / 64.0f,
            {(int)(draw() % 20) - 3, (int)(draw() % 9) - 2, (int)(draw() % 5) - 1},
            {draw(), draw(), draw(), draw()}};
  }
}

template <typename Launch>
unsigned results_of(Launch launch) {
  MUST(cudaMemcpy(device_lanes, lanes, sizeof lanes, kIn));
  launch();
  MUST(cudaMemcpy(lanes, device_lanes, sizeof lanes, kOut));
  unsigned sum = 0;
  for (const Lane& lane : lanes) {
    sum = checksum(&lane.result, sizeof lane.result, sum);
  }
  return sum;
}

unsigned fetch_lanes(Function function, Object object) {
  const unsigned sum =
      results_of([&] { sample<false><<<1, kThreads>>>(function, object, device_lanes); });
  MUST(sum != results_of([&] { sample<true><<<1, kThreads>>>(function, 0, device_lanes); }));
  return sum;
}

void show_fetches(const char* name, Function function, cudaResourceDesc resource, const char* words,
                  cudaTextureAddressMode x = kClamp, cudaTextureAddressMode y = kClamp,
                  cudaTextureAddressMode z = kClamp, const cudaResourceViewDesc* view = nullptr) {
  const Object object = texture_of(resource, modes(words, x, y, z), view);
  const bool is_cube = function == Cube || function == Cubes || function == CubesLod;
  draw_lanes(object, is_cube ? -2 : -1, is_cube || strstr(words, "normalized") ? 2 : 12);
  for (Lane& lane : lanes) {
    lane.z /= strstr(words, "seamless") ? 64 : 1;  // Along the edges of four faces.
  }
  printf("%s, %s, %d %d %d: %08x\n", name, words, x, y, z, fetch_lanes(function, object));
  MUST(cudaDestroyTextureObject(object));
}

void show_shapes(const char* words, cudaTextureAddressMode x, cudaTextureAddressMode y,
                 cudaTextureAddressMode z) {
  const auto show = [&](const char* name, Function function, cudaResourceDesc resource) {
    show_fetches(name, function, resource, words, x, y, z);
  };
  show("1D", Line, array_of(kFloat4, {11}));
  show("2D", Plane, array_of(kFloat4, {11, 9}));
  show("pitched", Plane, memory_of(kFloat4, 11, 9, 192, 512));
  show("3D", Volume, array_of(kFloat4, {11, 9, 5}));
  show("1D layers", Lines, array_of(kFloat4, {11, 0, 3}, cudaArrayLayered));
  show("2D layers", Planes, array_of(kFloat4, {11, 9, 3}, cudaArrayLayered));
  show("cube", Cube, array_of(kFloat4, {5, 5, 6}, cudaArrayCubemap));
  show("cubes", Cubes, array_of(kFloat4, {5, 5, 12}, cudaArrayCubemap | cudaArrayLayered));
}

void show_formats() {
  for (const Format format :
       {cudaCreateChannelDesc<uchar4>(), cudaCreateChannelDesc<char2>(),
        cudaCreateChannelDesc<ushort2>(), cudaCreateChannelDesc<short>(),
        cudaCreateChannelDesc<int4>(), cudaCreateChannelDescHalf4(), kFloat}) {
    printf("format %d %d %d %d %d\n", format.x, format.y, format.z, format.w, format.f);
    const bool is_float = format.f == cudaChannelFormatKindFloat;
    show_fetches("elements", is_float ? Plane : Integers, array_of(format, {11, 9}), "point",
                 kBorder);
    if (is_float || format.x < 32) {
      const char* point = is_float ? "point" : "scaled";
      const char* linear = is_float ? "linear" : "scaled linear";
      show_fetches("linear memory", Fetch, memory_of(format, 32), point);
      show_fetches("2D", Plane, array_of(format, {11, 9}), linear, kBorder);
      show_fetches("3D", Volume, array_of(format, {11, 9, 5}), linear, kClamp, kBorder);
      for (const Function channel : {Red, Green, Blue, Alpha}) {
        show_fetches("gather", channel, array_of(format, {11, 9}, cudaArrayTextureGather), point);
      }
    }
  }
  const Format normalized{8, 8, 8, 8, cudaChannelFormatKindUnsignedNormalized8X4};
  show_fetches("normalised format", Plane, array_of(normalized, {11, 9}), "scaled linear");
  show_fetches("channels", Narrow, array_of(kFloat4, {11, 9, 2}, cudaArrayLayered), "linear");
  for (const size_t width : {8191, 8193, 16383, 16385, 32769, 100003}) {
    show_fetches("long", Line, array_of(kByte, {width}), "normalized scaled linear", kWrap);
  }
}

/// The hardware's table is near the standard's curve, but not on it.
void show_srgb() {
  const cudaResourceDesc resource = array_of(kByte, {kThreads});
  draw_lanes(texture_of(resource, modes("scaled srgb")), 0, kThreads);
  fetch_lanes(Line, lanes[0].object);
  int close = 0;
  for (const Lane& lane : lanes) {
    const double value = host[(int)lane.x] / 255.0;
    const double decoded = value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
    float fetched;
    memcpy(&fetched, &lane.result, sizeof fetched);
    close += fabs(fetched - decoded) <= decoded / 100;
  }
  printf("sRGB within 1%%: %d\n", close);
}

void show_mipmaps() {
  for (const char* words : {"normalized", "normalized linear blended", "blended biased"}) {
    show_fetches("1D levels", LineLod, mipmaps_of(kFloat4, {20}), words, kMirror);
    show_fetches("2D levels", PlaneLod, mipmaps_of(kFloat4, {20, 12}), words, kWrap, kWrap);
    show_fetches("no level", Plane, mipmaps_of(kFloat4, {20, 12}), words, kWrap, kWrap);
    show_fetches("3D levels", VolumeLod, mipmaps_of(kFloat4, {8, 6, 9}), words, kWrap, kWrap,
                 kWrap);
    show_fetches("layered levels", PlanesLod, mipmaps_of(kFloat4, {9, 8, 3}, cudaArrayLayered),
                 words);
    show_fetches("cube levels", CubesLod,
                 mipmaps_of(kFloat4, {8, 8, 12}, cudaArrayCubemap | cudaArrayLayered), words);
  }
  // A gradient's level is exact only where it is a whole number.
  const char* words = "normalized linear blended";
  show_fetches("1D gradients", LineGrad, mipmaps_of(kFloat4, {32}), words, kWrap);
  show_fetches("2D gradients", PlaneGrad, mipmaps_of(kFloat4, {32, 16}), words, kWrap);
  show_fetches("1D layered gradients", LinesGrad, mipmaps_of(kFloat4, {32, 0, 3}, cudaArrayLayered),
               words);
  show_fetches("2D layered gradients", PlanesGrad,
               mipmaps_of(kFloat4, {32, 16, 3}, cudaArrayLayered), words);
  show_fetches("seams", Cube, array_of(kFloat4, {5, 5, 6}, cudaArrayCubemap), "linear seamless");

  const Object layers =
      texture_of(mipmaps_of(kFloat4, {16, 8, 4}, cudaArrayLayered), modes("normalized"));
  draw_lanes(layers, 0, 1);
  for (Lane& lane : lanes) {
    lane.level = 0;
  }
  MUST(fetch_lanes(PlanesLod, layers) != fetch_lanes(Planes, layers));

  const cudaResourceViewDesc bytes{cudaResViewFormatUnsignedChar4, 11, 9};
  show_fetches("view of bytes", Integers, array_of(cudaCreateChannelDesc<unsigned>(), {11, 9}),
               "point", kClamp, kClamp, kClamp, &bytes);
}

void show_plane_surface(unsigned bytes) {
  for (const auto mode : {cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap}) {
    const cudaResourceDesc resource = array_of(kInt, {3 * bytes + 1, 5}, cudaArraySurfaceLoadStore);
    const Object surface = surface_of(resource);
    const auto launch = [&](bool writes, int threads) {
      return results_of(
          [&] { access_plane<<<1, threads>>>(bytes, writes, mode, surface, device_lanes); });
    };
    draw_lanes(surface, 0, 1);
    for (int i = 0; i < kThreads && mode == cudaBoundaryModeTrap; ++i) {
      lanes[i].at[0] = i % 12;
      lanes[i].at[1] = i / 12 % 5;
    }
    const unsigned read = launch(false, kThreads);
    // No two of these writes meet, even when they are clamped.
    draw_lanes(surface, 0, 1);
    for (int row = 0; row < 5; ++row) {
      lanes[row].at[0] = mode == cudaBoundaryModeTrap ? row : 6 * row - 3;
      lanes[row].at[1] = row;
    }
    launch(true, 5);
    printf("surface of %u bytes, mode %d: %08x %08x\n", bytes, mode, read,
           contents(resource.res.array.array));
  }
}

void show_surface(const char* name, Function shape, cudaExtent size, unsigned flags = 0) {
  const cudaResourceDesc resource = array_of(kInt, size, flags | cudaArraySurfaceLoadStore);
  draw_lanes(surface_of(resource), 0, 1);
  const unsigned read = results_of([&] { invert<<<1, kThreads>>>(shape, device_lanes); });
  printf("%s surface: %08x %08x\n", name, read, contents(resource.res.array.array));
}

void show_copies() {
  const cudaArray_t a = array_of(kFloat, {8, 4}).res.array.array;
  const cudaArray_t b = array_of(kByte, {20, 7}).res.array.array;
  void* const memory = memory_of(kByte, 1).res.linear.devPtr;
  cudaStream_t stream;
  MUST(cudaStreamCreate(&stream));
  unsigned char* const back = host + 8192;
  memset(back, 0, 512);
  SHOW(cudaMemcpyToArray(a, 8, 0, host + 1000, 100, kIn));
  SHOW(cudaMemcpy2DToArray(b, 3, 1, host + 2000, 11, 9, 5, kIn));
  SHOW(cudaMemcpyArrayToArray(b, 8, 2, a, 4, 1, 64));
  SHOW(cudaMemcpy2DArrayToArray(a, 4, 2, b, 8, 0, 12, 2));
  SHOW(cudaMemcpyToArrayAsync(b, 16, 5, memory, 12, cudaMemcpyDefault, stream));
  SHOW(cudaMemcpy2DToArrayAsync(a, 24, 0, memory, 64, 8, 4, cudaMemcpyDeviceToDevice, stream));
  SHOW(cudaMemcpyFromArrayAsync(back, a, 12, 1, 60, kOut, stream));
  SHOW(cudaMemcpy2DFromArrayAsync(back + 100, 10, b, 2, 2, 7, 5, kOut, stream));
  SHOW(cudaStreamSynchronize(stream));
  SHOW(cudaMemcpyFromArray(back + 200, b, 0, 0, 140, kOut));
  SHOW(cudaMemcpy2DFromArray(back + 350, 40, a, 0, 0, 32, 4, kOut));
  SHOW(checksum(back, 512));

  SHOW(cudaMemcpyToArray(a, 0, 0, host, 132, kIn));
  SHOW(cudaMemcpyToArray(a, 40, 0, host, 8, kIn));
  SHOW(cudaMemcpyToArray(a, 0, 0, host, 128, kOut));
  SHOW(cudaMemcpyToArray(nullptr, 0, 0, host, 128, kIn));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, host, 16, 32, 4, kIn));
  SHOW(cudaMemcpy2DToArray(a, 0, 1, host, 32, 32, 4, kIn));
}

int try_array(Format format, cudaExtent size, unsigned flags = 0) {
  cudaArray_t array;
  const cudaError_t error = cudaMalloc3DArray(&array, &format, size, flags);
  MUST(cudaFreeArray(array));
  return error;
}

int count_levels(cudaExtent size, unsigned asked, unsigned flags = 0) {
  cudaMipmappedArray_t whole;
  MUST(cudaMallocMipmappedArray(&whole, &kByte, size, asked, flags));
  unsigned count = 0;
  for (cudaArray_t level; cudaGetMipmappedArrayLevel(&level, whole, count) == cudaSuccess;
       ++count) {
    MUST(cudaArrayGetInfo(nullptr, &size, nullptr, level));
    printf("%zux%zux%zu ", size.width, size.height, size.depth);
  }
  MUST(cudaFreeMipmappedArray(whole));
  return count;
}

int try_texture(cudaResourceDesc resource, const char* words = "") {
  const cudaTextureDesc sampling = modes(words);
  Object object;
  return cudaCreateTextureObject(&object, &resource, &sampling, nullptr);
}

void show_checks() {
  SHOW(try_array(kFloat, {0, 4}));
  SHOW(try_array(kFloat, {8, 0, 4}));
  SHOW(try_array(kFloat, {8, 4, 0}, cudaArrayLayered));
  SHOW(try_array(kFloat, {8, 4, 6}, cudaArrayCubemap));
  SHOW(try_array(kFloat, {8, 8, 12}, cudaArrayCubemap));
  SHOW(try_array(kFloat, {8, 8, 8}, cudaArrayTextureGather));
  SHOW(try_array(kFloat, {8, 8}, 0x1000));
  SHOW(try_array(kByte, {131073}));
  SHOW(try_array(kByte, {32769}, cudaArraySurfaceLoadStore));
  SHOW(try_array(kByte, {8, 4, 2049}, cudaArrayLayered));
  SHOW(try_array(kByte, {16385, 2, 2}));
  SHOW(try_array(kByte, {2, 2, 16385}));
  SHOW(try_array(cudaCreateChannelDesc<float3>(), {8, 8}));
  SHOW(try_array(cudaCreateChannelDesc<double>(), {8, 8}));
  SHOW(try_array({8, 16, 0, 0, cudaChannelFormatKindUnsigned}, {8, 8}));
  SHOW(count_levels({8, 4}, 0));
  SHOW(count_levels({5}, 9));
  SHOW(count_levels({2, 2, 8}, 9));
  SHOW(count_levels({2, 2, 8}, 9, cudaArrayLayered));

  SHOW(try_texture(array_of(kByte, {8}), "linear"));
  SHOW(try_texture(array_of(kInt, {8}), "linear scaled"));
  SHOW(try_texture(array_of(kInt, {8}), "scaled"));
  SHOW(try_texture(array_of(kFloat, {8}), "scaled"));
  SHOW(try_texture(mipmaps_of(kByte, {8}), "blended"));
  SHOW(try_texture({cudaResourceTypeArray}));
  SHOW(try_texture(memory_of(kFloat, 64, 0, 0, 256)));
  SHOW(try_texture(memory_of(kFloat, 1 << 20)));
  SHOW(try_texture(memory_of(kFloat, 8, 4, 48)));

  Object object;
  cudaResourceDesc resource = memory_of(kFloat, 8, 4, 32);
  SHOW(cudaCreateSurfaceObject(&object, &resource));
  object = texture_of(resource, modes("linear normalized", kMirror));
  cudaTextureDesc sampling;
  SHOW(cudaGetTextureObjectTextureDesc(&sampling, object));
  SHOW(sampling.addressMode[0] * 100 + sampling.filterMode * 10 + sampling.normalizedCoords);
  resource = {};
  SHOW(cudaGetTextureObjectResourceDesc(&resource, object));
  SHOW(resource.res.pitch2D.pitchInBytes * 100 + resource.res.pitch2D.width * 10 +
       resource.resType);
  SHOW(cudaDestroyTextureObject(object));
  SHOW(cudaDestroyTextureObject(object));
  SHOW(cudaGetTextureObjectResourceDesc(&resource, object));
}

void show_driver() {
  CUDA_RESOURCE_DESC resource{CU_RESOURCE_TYPE_ARRAY};
  CUarray& array = resource.res.array.hArray;
  CUDA_ARRAY_DESCRIPTOR shape{11, 0, CU_AD_FORMAT_UNSIGNED_INT8, 3};
  SHOW(cuArrayCreate(&array, &shape));
  shape.NumChannels = 4;
  SHOW(cuArrayCreate(&array, &shape));
  shape = {};
  SHOW(cuArrayGetDescriptor(&shape, array));
  SHOW(shape.Width * 100 + shape.Format * 10 + shape.NumChannels);
  draw_texels(kByte, 44);
  SHOW(cuMemcpyHtoA(array, 0, host, 44));
  SHOW(cuMemcpyHtoA(array, 4, host, 44));
  SHOW(cuMemcpyAtoH(host, array, 8, 20));
  SHOW(checksum(host, 44));
  for (const unsigned flags :
       {0, (int)CU_TRSF_READ_AS_INTEGER, (int)CU_TRSF_NORMALIZED_COORDINATES}) {
    CUDA_TEXTURE_DESC sampling{{CU_TR_ADDRESS_MODE_MIRROR}};
    sampling.flags = flags;
    CUtexObject object;
    SHOW(cuTexObjectCreate(&object, &resource, &sampling, nullptr));
    draw_lanes(object, -1, 12);
    SHOW(fetch_lanes(flags == CU_TRSF_READ_AS_INTEGER ? Integers : Line, object));
    SHOW(cuTexObjectDestroy(object));
  }
  SHOW(cuArrayDestroy(array));
}

void make_mistake(const char* name) {
  const auto is = [name](const char* mistake) { return strcmp(name, mistake) == 0; };
  const cudaResourceDesc resource =
      is("overrun") ? memory_of(kFloat, 1 << 24) : array_of(kInt, {7, 2});
  const bool is_surface = is("outside") || is("misaligned") || is("surface");
  const Object object = is_surface ? surface_of(resource) : texture_of(resource, modes(""));
  draw_lanes(object, 0, 1);
  lanes[0].at[0] = 1 << 19;
  MUST(cudaMemcpy(device_lanes, lanes, sizeof lanes, kIn));
  MUST(is("freed") ? cudaFreeArray(resource.res.array.array) : cudaSuccess);
  MUST(is("destroyed") ? cudaDestroyTextureObject(object) : cudaSuccess);
  if (is("outside") || is("misaligned")) {
    read_bytes<<<1, 1>>>(object, is("outside") ? 28 : 2, device_lanes->at);
  } else {
    const Function function = is("shape") || is("overrun") ? Fetch : Integers;
    sample<false><<<1, 4>>>(function, is("unknown") ? 12345 : object, device_lanes);
  }
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}

int main(int count, char** arguments) {
  MUST(cudaMalloc(&device_lanes, sizeof lanes));
  if (count > 1) {
    make_mistake(arguments[1]);
    return 0;
  }
  show_shapes("point", kWrap, kBorder, kClamp);
  show_shapes("linear", kBorder, kClamp, kBorder);
  show_shapes("normalized", kMirror, kWrap, kBorder);
  show_shapes("normalized linear", kWrap, kMirror, kClamp);
  show_shapes("normalized linear", kClamp, kBorder, kWrap);
  show_formats();
  show_srgb();
  show_mipmaps();
  for (unsigned bytes = 1; bytes <= 16; bytes *= 2) {
    show_plane_surface(bytes);
  }
  show_surface("1D", Line, {200});
  show_surface("3D", Volume, {7, 3, 5});
  show_surface("1D layered", Lines, {7, 0, 20}, cudaArrayLayered);
  show_surface("2D layered", Planes, {7, 3, 5}, cudaArrayLayered);
  show_surface("cube", Cube, {3, 3, 6}, cudaArrayCubemap);
  show_copies();
  show_checks();
  show_driver();
}
