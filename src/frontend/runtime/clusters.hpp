// What a launch may ask of thread block clusters, and how many the GPU holds.
#pragma once

#include "runtime/device_facts.hpp"

namespace gpusim::runtime {

/// The launch's shape, with the cluster that it names or else the one that its kernel requires.
ptx::Geometry geometry_of(const protocol::LaunchRequest& request, const Function& function);

/// Throws CudaError.
void check_clusters(const Function& function, const ptx::Geometry& geometry, const GpuConfig& gpu);

/// The most blocks that one of the kernel's clusters may have.
unsigned largest_cluster(const Function& function);
/// How many of the launch's clusters the GPU holds at once.
Word resident_clusters(const Function& function, const ptx::Geometry& geometry,
                       const GpuConfig& gpu);

}  // namespace gpusim::runtime
