// mbarriers, clusters and distributed shared memory, for hopper.cu.
#pragma once

#define ON_BARRIER(text) asm volatile(text ::"r"(barrier) : "memory")

__device__ uint32_t pending_after(uint32_t barrier, int count) {
  uint32_t pending;
  asm volatile(
      "{.reg .b64 state; mbarrier.arrive.noComplete.shared.b64 state, [%1], %2; "
      "mbarrier.pending_count.b64 %0, state;}"
      : "=r"(pending)
      : "r"(barrier), "r"(count)
      : "memory");
  return pending;
}

__global__ void phases(const uint32_t* in, uint32_t* out) {
  __shared__ uint64_t state;
  __shared__ uint32_t copied[32];
  const uint32_t barrier = address_of(&state);
  const auto note = [&](uint32_t value) {
    out[threadIdx.x] = value;
    out += 32;
    __syncwarp();
  };
  const auto look = [&] {
    __syncwarp();
    note(has_ended(barrier, 0) + 2 * has_ended(barrier, 1));
  };
  init(barrier, 96);
  look();
  note(pending_after(barrier, 2));
  ON_BARRIER("mbarrier.expect_tx.shared.b64 [%0], 3;");
  ON_BARRIER("mbarrier.arrive_drop.shared.b64 _, [%0];");
  look();
  ON_BARRIER("mbarrier.complete_tx.shared.b64 [%0], 3;");
  look();
  note(pending_after(barrier, 1));
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(address_of(copied + threadIdx.x)),
               "l"(in + threadIdx.x)
               : "memory");
  ON_BARRIER("cp.async.mbarrier.arrive.shared.b64 [%0];");
  ON_BARRIER("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];");
  note(wait(barrier, 1));
  note(copied[31 - threadIdx.x]);
  ON_BARRIER("mbarrier.inval.shared.b64 [%0];");
}

#define NOTE_REGISTER(name) asm volatile("mov.u32 %0, %%" name ";" : "=r"(*out++))
#define NOTE_REGISTERS(name) \
  NOTE_REGISTER(name ".x");  \
  NOTE_REGISTER(name ".y");  \
  NOTE_REGISTER(name ".z")

__global__ void cluster_registers(uint32_t* out) {
  out += 16 * (blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z));
  NOTE_REGISTERS("clusterid");
  NOTE_REGISTERS("nclusterid");
  NOTE_REGISTERS("cluster_ctaid");
  NOTE_REGISTERS("cluster_nctaid");
  NOTE_REGISTER("cluster_ctarank");
  NOTE_REGISTER("cluster_nctarank");
  asm volatile("{.reg .pred p; mov.pred p, %%is_explicit_cluster; selp.u32 %0, 1, 0, p;}"
               : "=r"(*out));
}

__device__ void sync_cluster() {
  asm volatile("barrier.cluster.arrive;\nbarrier.cluster.wait;" ::: "memory");
}

template <typename T>
__device__ T* in_block(T* shared, unsigned rank) {
  return static_cast<T*>(__cluster_map_shared_rank(shared, rank));
}

/// Each block of a cluster of four works on the next one's memory.
__global__ void __cluster_dims__(2, 2, 1) neighbours(const uint32_t* in, uint32_t* out) {
  __shared__ alignas(16) uint32_t words[512];
  __shared__ uint64_t state;
  const unsigned rank = __clusterRelativeBlockRank();
  const unsigned thread = threadIdx.x;
  const unsigned block = blockIdx.x + gridDim.x * blockIdx.y;
  for (int each = thread; each < 512; each += 32) {
    words[each] = each < 96 ? 0 : in[512 * block + each];
  }
  init(address_of(&state), 33);
  sync_cluster();
  uint32_t* next = in_block(words, (rank + 1) % 4);
  const uint32_t remote = address_of(next);
  const uint32_t barrier = address_of(in_block(&state, (rank + 1) % 4));
  next[thread] = in_block(words, thread % 4)[96 + thread];
  atomicAdd(in_block(words, thread % 4) + 32, thread + rank);
  atomicAdd(reinterpret_cast<float*>(next + 33), float(thread));
  atomicAdd(reinterpret_cast<unsigned long long*>(next + 34), 0x1ffffffffULL);
  words[64 + thread] = __isShared(in_block(words, thread % 4)) + 2 * __isClusterShared(next) +
                       4 * __cluster_query_shared_rank(next);
  asm volatile(
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [%0 + 512], {%2, %3, %3, "
      "%2}, [%1];\n"
      "red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.max.s32 [%0 + 1028], "
      "%2, [%1];\n"
      "red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u64 [%0 + 1032], "
      "%4, [%1];\n"
      "mbarrier.arrive.expect_tx.release.cluster.shared::cluster.b64 _, [%1], 28;" ::"r"(
          remote + 16 * thread),
      "r"(barrier), "r"(thread), "r"(block), "l"(0x1ffffffffULL)
      : "memory");
  if (thread == 0) {
    expect(address_of(&state), 128 + (rank % 2 == 1 ? 32 : 0));
    asm volatile(
        "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0 + 1536], [%1 + "
        "384], 64, [%2];\n"
        "cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes.add.u32 [%0 "
        "+ 1600], [%1 + 448], 64, [%2];" ::"r"(remote),
        "r"(address_of(words)), "r"(barrier)
        : "memory");
  }
  if (thread == 0 && rank == 2) {
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0 "
        "+ 1664], [%1], 32, [%2], 10;" ::"r"(address_of(words)),
        "l"(in), "r"(address_of(&state))
        : "memory");
  }
  const uint32_t ended = wait(address_of(&state));
  sync_cluster();
  for (int each = thread; each < 512; each += 32) {
    out[512 * block + each] = words[each] + ended;
  }
}

template <typename... Arguments>
static int launch_in_clusters(void (*kernel)(Arguments...), dim3 grid, dim3 cluster,
                              Arguments... arguments) {
  cudaLaunchAttribute attribute{cudaLaunchAttributeClusterDimension};
  attribute.val.clusterDim = {cluster.x, cluster.y, cluster.z};
  const cudaLaunchConfig_t config{grid, 1, 0, nullptr, &attribute, 1};
  cudaLaunchKernelEx(&config, kernel, arguments...);
  return cudaGetLastError();
}

static void barriers_and_clusters() {
  report("phases", [] { return phases<<<1, 32>>>(input, output), 0; });
  report("neighbours", [] { return neighbours<<<{4, 2}, 32>>>(input, output), 0; });
  report("no clusters", [] { return cluster_registers<<<{3, 2, 2}, 1>>>(output), 0; });
  const auto report_cluster = [](const std::string& name, dim3 grid, dim3 cluster) {
    report("clusters, " + name,
           [&] { return launch_in_clusters(cluster_registers, grid, cluster, output); });
  };
  report_cluster("of one", 3, 1);
  report_cluster("of none", 3, {0, 0, 0});
  report_cluster("of 3 by 2", {9, 4, 2}, {3, 2});
  report_cluster("of 7", {1, 2, 49}, {1, 1, 7});
  report_cluster("that do not divide the grid", 3, 2);
  report_cluster("of 16, not allowed", 32, 16);
  cudaFuncSetAttribute(cluster_registers, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
  report_cluster("of 16", 32, 16);
  report_cluster("of 32", 32, 32);
  report("clusters, not the kernel's", [] {
    return launch_in_clusters<const uint32_t*, uint32_t*>(neighbours, {4, 2}, 4, input, output);
  });
  report("clusters, the kernel's do not divide the grid", [] {
    return neighbours<<<{3, 2}, 32>>>(input, output), int(cudaGetLastError());
  });
}
