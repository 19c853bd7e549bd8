#include "runtime/clusters.hpp"

#include <algorithm>

#include "isa/checks.hpp"
#include "rules/gpcs.hpp"

namespace gpusim::runtime {
namespace {

constexpr unsigned kLargestPortableCluster = 8;
constexpr unsigned kFirstWithClusters = 90;

Dim3 dim3_of(const protocol::Size3& size) {
  return {size.x, size.y, size.z};
}

}  // namespace

ptx::Geometry geometry_of(const protocol::LaunchRequest& request, const Function& function) {
  // A cluster of no blocks is how a launch attribute says that there is none.
  const bool names_one = request.has_cluster && dim3_of(request.cluster) != Dim3{0, 0, 0};
  return {dim3_of(request.grid), dim3_of(request.block),
          static_cast<std::uint32_t>(request.shared_bytes),
          names_one ? dim3_of(request.cluster) : function.required_cluster()};
}

void check_clusters(const Function& function, const ptx::Geometry& geometry, const GpuConfig& gpu) {
  if (geometry.cluster_blocks() > 1 && gpu.sm.architecture < kFirstWithClusters) {
    throw CudaError(Status::InvalidClusterSize, "asks for clusters, which this GPU lacks");
  }
  if (const auto fault =
          ptx::cluster_fault(geometry, function.required_cluster(), kMaxClusterBlocks)) {
    throw CudaError(Status::InvalidClusterSize, *fault);
  }
  if (geometry.cluster_blocks() > largest_cluster(function)) {
    throw CudaError(
        Status::InvalidClusterSize,
        "asks for clusters of more than 8 blocks, which needs cudaFuncSetAttribute with "
        "cudaFuncAttributeNonPortableClusterSizeAllowed");
  }
}

unsigned largest_cluster(const Function& function) {
  return function.allows_large_clusters ? kMaxClusterBlocks : kLargestPortableCluster;
}

Word resident_clusters(const Function& function, const ptx::Geometry& geometry,
                       const GpuConfig& gpu) {
  const std::uint32_t per_sm =
      blocks_per_sm(function, geometry.block.volume(), geometry.dynamic_shared_bytes, gpu);
  return gpusim::resident_clusters(gpu, geometry.cluster_blocks(),
                                   std::min(per_sm, gpu.cluster.max_blocks));
}

}  // namespace gpusim::runtime
