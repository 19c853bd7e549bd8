// The latency of shared memory, the L1, constants, textures and the L2, from pointer chases.

#include <numeric>

#include "families.cuh"
#include "support/chase.cuh"
#include "support/report.cuh"

namespace probes {
namespace {

constexpr unsigned kConstantWords = 15 * kKiB;
__constant__ unsigned constant_links[kConstantWords];

/// Loads only the low word of the address, to show what a 4-byte load takes.
template <Level kLevel>
struct NarrowGlobalStep : GlobalStep<kLevel> {
  using Link = std::uint64_t;
  __device__ Link operator()(Link link) const {
    const unsigned low = Load<unsigned, kLevel>{}(reinterpret_cast<char*>(link));
    asm("{ .reg .b32 old, high; mov.b64 {old, high}, %0; mov.b64 %0, {%1, high}; }"
        : "+l"(link)
        : "r"(low));
    return link;
  }
};

struct SharedStep {
  using Link = unsigned;
  __device__ Link first() const {
    const Link link = SharedLoad{}.locate(lanes.offset[threadIdx.x]);
    asm volatile("st.volatile.shared.u32 [%0], %0;" : : "r"(link));
    return link;
  }
  __device__ Link operator()(Link link) const { return SharedLoad{}(link); }

  Lanes lanes;
};

struct ConstantStep {
  using Link = unsigned;
  __device__ Link first() const { return lanes.offset[threadIdx.x]; }
  __device__ Link operator()(Link link) const {
    return *reinterpret_cast<const Link*>(reinterpret_cast<const char*>(constant_links) + link);
  }

  Lanes lanes;
};

struct TextureStep {
  using Link = unsigned;
  __device__ Link first() const { return threadIdx.x; }
  __device__ Link operator()(Link link) const { return tex1Dfetch<unsigned>(texture, link); }

  cudaTextureObject_t texture;
  Lanes lanes;
};

/// Links `count` places, `stride` apart, into one cycle through the buffer's start.
void link_strided(const Buffer& buffer, std::size_t stride, unsigned count) {
  std::vector<std::size_t> from;
  for (unsigned index = 0; index < count; ++index) {
    from.push_back(index * stride);
  }
  link_cycle(buffer, from);
}

/// What each further sector, line or bank conflict in a request adds. Every lane links to itself.
void probe_request_shapes(const Buffer& buffer) {
  for (const unsigned stride : {8, 32, 128, 136}) {
    for (const unsigned count : {1, 2, 4, 8, 16, 32}) {
      const Lanes lanes = strided_lanes(stride, count);
      const std::vector<std::size_t> places(lanes.offset, lanes.offset + count);
      link(buffer, places, places);
      const std::vector<Parameter> shape{{"stride", stride}, {"lanes", count}};
      char* const base = buffer.data();
      report("latency.l1", shape, latency(NarrowGlobalStep<Level::L1>{{base, lanes}}), "cycles");
      report("latency.l1_8_bytes", shape, latency(GlobalStep<Level::L1>{base, lanes}), "cycles");
      report("latency.l2", shape, latency(NarrowGlobalStep<Level::L2>{{base, lanes}}), "cycles");
    }
  }
  for (const unsigned ways : {1, 2, 4, 8, 16, 32}) {
    report("latency.shared", {{"ways", ways}},
           latency(SharedStep{strided_lanes(4 * ways)}, 1024, 4 * kKiB), "cycles");
  }
}

/// A cycle that outgrows an LRU cache misses every time; a gentler rise means another policy.
void probe_l1_capacity(const Buffer& buffer) {
  const GlobalStep<Level::L1> step{buffer.data(), strided_lanes(0, 1)};
  const unsigned most_shared = properties().sharedMemPerBlockOptin;
  const auto measure = [&](unsigned shared_bytes, unsigned stride, unsigned lines) {
    link_strided(buffer, stride, lines);
    report("latency.l1_by_footprint",
           {{"shared", shared_bytes}, {"stride", stride}, {"kib", lines * kLineBytes / kKiB}},
           latency(step, 4 * lines, shared_bytes), "cycles");
  };
  for (const unsigned kib :
       {16, 32, 64, 96, 128, 160, 192, 208, 216, 224, 232, 240, 248, 256, 288, 384}) {
    measure(0, kLineBytes, kib * kKiB / kLineBytes);
    measure(0, 4 * kKiB, kib * kKiB / kLineBytes);
  }
  for (const unsigned kib : {8, 12, 16, 18, 20, 22, 24, 28, 32, 48}) {
    measure(most_shared, kLineBytes, kib * kKiB / kLineBytes);
  }
}

void probe_constant() {
  std::vector<unsigned> links(kConstantWords);
  const auto measure = [&](unsigned stride, unsigned footprint, const Lanes& lanes) {
    for (unsigned word = 0; word < kConstantWords; ++word) {
      links[word] = (word * 4 + stride) % footprint;
    }
    check(cudaMemcpyToSymbol(constant_links, links.data(), sizeof constant_links));
    return latency(ConstantStep{lanes}, 4096);
  };
  for (const unsigned bytes : {1024, 2048, 2304, 2560, 4096, 16384, 32768, 49152, 61440}) {
    report("latency.constant", {{"stride", 64}, {"bytes", bytes}},
           measure(64, bytes, strided_lanes(0, 1)), "cycles");
  }
  for (const unsigned stride : {16, 32, 128, 256}) {
    report("latency.constant", {{"stride", stride}, {"bytes", 16384}},
           measure(stride, 16384, strided_lanes(0, 1)), "cycles");
  }
  for (const unsigned addresses : {2, 4, 8, 32}) {
    report("latency.constant_divergent", {{"addresses", addresses}},
           measure(0, kKiB, strided_lanes(4, addresses)), "cycles");
  }
}

void probe_texture() {
  std::vector<unsigned> links(kWarpSize);
  std::iota(links.begin(), links.end(), 0);
  const DeviceArray<unsigned> texels(links);
  const LinearTexture<unsigned> texture(texels.data(), texels.bytes());
  for (const unsigned count : {1, 32}) {
    report("latency.texture", {{"lanes", count}},
           latency(TextureStep{texture.handle(), strided_lanes(4, count)}), "cycles");
  }
}

}  // namespace

void probe_latency() {
  const Buffer buffer(16 * kMiB);
  probe_request_shapes(buffer);
  probe_l1_capacity(buffer);
  probe_constant();
  probe_texture();
}

}  // namespace probes
