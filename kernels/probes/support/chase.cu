#include "support/chase.cuh"

namespace probes {
namespace {

__global__ void write_links(char* base, const std::size_t* from, const std::size_t* to) {
  *reinterpret_cast<char**>(base + from[blockIdx.x]) = base + to[blockIdx.x];
}

}  // namespace

void link(const DeviceArray<char>& buffer, const std::vector<std::size_t>& from,
          const std::vector<std::size_t>& to) {
  const DeviceArray<std::size_t> sources(from);
  const DeviceArray<std::size_t> targets(to);
  write_links<<<from.size(), 1>>>(buffer.data(), sources.data(), targets.data());
  finish();
}

void link_cycle(const DeviceArray<char>& buffer, const std::vector<std::size_t>& places) {
  std::vector<std::size_t> next = places;
  std::rotate(next.begin(), next.begin() + 1, next.end());
  link(buffer, places, next);
}

}  // namespace probes
