// The throughput of one SM's load/store unit, L1 and texture path.

#include "families.cuh"
#include "support/report.cuh"
#include "support/sustain.cuh"

namespace probes {
namespace {

constexpr unsigned kSharedBytes = 8 * kKiB;

struct Shuffle : SharedAccess {
  __device__ unsigned operator()(Address& value) const {
    value = __shfl_xor_sync(~0U, value, 1);
    return value;
  }
};

struct SharedStore : SharedAccess {
  __device__ unsigned operator()(Address address) const {
    asm volatile("st.volatile.shared.u32 [%0], %0;" : : "r"(address));
    return 0;
  }
};

/// The texels are zero, so adding one to its index changes nothing but keeps the fetch in the loop.
template <typename Texel>
struct Fetch {
  using Address = unsigned;
  __device__ Address locate(std::size_t offset) const { return offset / sizeof(Texel); }
  __device__ unsigned operator()(Address& index) const {
    index += sum(tex1Dfetch<Texel>(texture, index));
    return index;
  }
  static __device__ unsigned sum(unsigned texel) { return texel; }
  static __device__ unsigned sum(uint4 texel) { return texel.x + texel.y + texel.z + texel.w; }

  cudaTextureObject_t texture;
};

/// The same by coordinates, from a row of texels.
struct Sample {
  using Address = float;
  __device__ Address locate(std::size_t offset) const { return offset / sizeof(float) + 0.5F; }
  __device__ unsigned operator()(Address& x) const {
    x += tex2D<float>(texture, x, 0.5F);
    return __float_as_uint(x);
  }

  cudaTextureObject_t texture;
};

/// Follows each access with enough shared loads to keep the data stage the bottleneck.
template <typename Access, unsigned kLoads>
struct AmidSharedLoads : Access {
  __device__ unsigned operator()(char* address) const {
    const SharedLoad load;
    unsigned digest = Access::operator()(address);
#pragma unroll
    for (unsigned index = 0; index < kLoads; ++index) {
      digest ^= load(load.locate(threadIdx.x * 4));
    }
    return digest;
  }
};

template <typename Access>
double interval(const Access& access, const Lanes& lanes, unsigned place_count = 2) {
  const unsigned step = lanes.span();
  return 1 / repeat_rate(access, lanes, spaced(step, place_count * step),
                         {one_sm(), kMostWarps, kSharedBytes});
}

/// Strides of a line and a word avoid bank conflicts, so they show the tag stage alone.
template <typename Word>
void probe_hits(const Buffer& buffer) {
  constexpr unsigned kBytes = sizeof(Word);
  const Load<Word, Level::L1> load{buffer.data()};
  for (const unsigned stride :
       {0U, kBytes, 2 * kBytes, 32 + kBytes, 64U, 64 + kBytes, 128U, 128 + kBytes, 256 + kBytes,
        512 + kBytes, 1024 + kBytes, 4096 + kBytes}) {
    report("l1.hit_interval", {{"width", kBytes}, {"stride", stride}, {"lanes", kWarpSize}},
           interval(load, strided_lanes(stride)), "cycles/request");
  }
  for (const unsigned count : {1, 2, 4, 8, 16}) {
    report("l1.hit_interval", {{"width", kBytes}, {"stride", 128 + kBytes}, {"lanes", count}},
           interval(load, strided_lanes(128 + kBytes, count)), "cycles/request");
  }
}

/// The cycles that an access takes from shared loads which would otherwise fill the data stage.
template <typename Access>
void probe_data_stage(const char* kind, const Buffer& buffer, unsigned bytes, unsigned sectors,
                      unsigned lines) {
  constexpr unsigned kLoads = 24;
  const AmidSharedLoads<Access, kLoads> mixed{{buffer.data()}};
  const unsigned places = std::string(kind) == "hit" ? 8 : 256;
  report("l1.data_stage_cost",
         {{"access", kind}, {"width", bytes}, {"sectors", sectors}, {"lines", lines}},
         interval(mixed, sector_lanes(bytes, sectors, lines), places) - kLoads, "cycles/request");
}

template <typename Word>
void probe_data_stage(const Buffer& buffer, unsigned sectors, unsigned lines) {
  probe_data_stage<Load<Word, Level::L1>>("hit", buffer, sizeof(Word), sectors, lines);
  probe_data_stage<Load<Word, Level::L2>>("miss", buffer, sizeof(Word), sectors, lines);
  probe_data_stage<Store<Word>>("store", buffer, sizeof(Word), sectors, lines);
}

template <typename Texel>
void probe_texture() {
  const DeviceArray<char> zeros(kMiB);
  const LinearTexture<Texel> texture(zeros.data(), zeros.bytes());
  for (const unsigned stride : {unsigned{sizeof(Texel)}, kSectorBytes, kLineBytes}) {
    report("l1.texture_interval", {{"width", sizeof(Texel)}, {"stride", stride}},
           interval(Fetch<Texel>{texture.handle()}, strided_lanes(stride)), "cycles/request");
  }
}

void probe_sampling() {
  constexpr unsigned kSide = 256;
  const DeviceArray<float> zeros(kSide * kSide);
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D = {zeros.data(), cudaCreateChannelDesc<float>(), kSide, kSide,
                          kSide * sizeof(float)};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture = 0;
  check(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  report("l1.sample_interval", {}, interval(Sample{texture}, strided_lanes(4)), "cycles/request");
  check(cudaDestroyTextureObject(texture));
}

/// A store that finds its line still waiting to leave the SM joins it, and takes no room on the
/// link.
void probe_store_merging(const Buffer& buffer) {
  for (const unsigned lines : {1, 8, 16, 32, 64, 256}) {
    report("l1.store_interval", {{"distinct_lines", lines}},
           interval(Store<unsigned>{buffer.data()}, strided_lanes(4), lines), "cycles/request");
  }
}

/// Few warps show the limits of one warp and of one scheduler's path to the unit.
void probe_issue(const Buffer& buffer) {
  const Lanes lanes = strided_lanes(4);
  const std::vector<unsigned> places = spaced(kLineBytes, kKiB);
  for (const unsigned warps : {1, 4, 32}) {
    const Crew crew{one_sm(), warps, kSharedBytes};
    const auto measure = [&](const char* name, const auto& access) {
      report("l1.issue_interval", {{"access", name}, {"warps", warps}},
             1 / repeat_rate(access, lanes, places, crew), "cycles/request");
    };
    measure("shared_load", SharedLoad{});
    measure("shared_store", SharedStore{});
    measure("shuffle", Shuffle{});
    measure("global_load", Load<unsigned, Level::L1>{buffer.data()});
    measure("global_store", Store<unsigned>{buffer.data()});
  }
}

}  // namespace

void probe_l1() {
  const Buffer buffer(kMiB);
  probe_issue(buffer);
  probe_store_merging(buffer);
  probe_hits<unsigned>(buffer);
  probe_hits<uint2>(buffer);
  probe_hits<uint4>(buffer);
  probe_texture<unsigned>();
  probe_texture<uint4>();
  probe_sampling();
  probe_data_stage<unsigned>(buffer, 4, 1);
  probe_data_stage<unsigned>(buffer, 1, 1);
  probe_data_stage<unsigned>(buffer, 1, 4);
  probe_data_stage<uint4>(buffer, 4, 4);
}

}  // namespace probes
