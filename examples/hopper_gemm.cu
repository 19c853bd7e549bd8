// A matrix product as it is written for Hopper: C = A * transpose(B) in bf16, checked on the host.
//
// Each block computes a 128 x 128 tile of C. One thread asks the TMA for tiles of A and B, which
// land in a ring of STAGES buffers in shared memory. Two warpgroups multiply them with wgmma, and
// hand each buffer back through an mbarrier. The CLUSTER blocks of a cluster need the same tiles of
// B, so each fetches a part and multicasts it to all.
//
//   gpusim run examples/hopper_gemm.cu --arch sm_90a [-D STAGES=2] [-D CLUSTER=2] [-- M N K]
#include <cuda.h>
#include <cuda_bf16.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

#ifndef STAGES
#define STAGES 4  // 1 to 6
#endif
#ifndef CLUSTER
#define CLUSTER 1  // 1, 2, 4 or 8
#endif

#define CHECK(call)                                                                  \
  do {                                                                               \
    if (const int status = (call)) {                                                 \
      fprintf(stderr, "%s:%d: error %d in %s\n", __FILE__, __LINE__, status, #call); \
      exit(EXIT_FAILURE);                                                            \
    }                                                                                \
  } while (0)

using bf16 = __nv_bfloat16;

constexpr int kTile = 128;
constexpr int kRow = 64;  // Elements in a row of any box: 128 bytes, as long as the swizzle.
constexpr int kWarpgroup = 128;
constexpr int kConsumers = 2;
constexpr int kConsumerRows = kTile / kConsumers;
constexpr int kThreads = (1 + kConsumers) * kWarpgroup;

struct Shared {
  bf16 a[STAGES][kTile * kRow];
  bf16 b[STAGES][kTile * kRow];
  bf16 c[kConsumers][kTile / kRow][kConsumerRows * kRow];
  uint64_t full[STAGES];   // A phase ends when the stage's tiles have landed.
  uint64_t empty[STAGES];  // A phase ends when every consumer in the cluster has read them.
};

__device__ uint32_t address_of(const void* shared) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(shared));
}

__device__ void init(uint64_t* barrier, int arrivals) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(address_of(barrier)), "r"(arrivals));
}

__device__ void arrive_and_expect(uint64_t* barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(address_of(barrier)),
               "r"(bytes)
               : "memory");
}

// At the copy of `barrier` in the block of that rank.
__device__ void arrive(uint64_t* barrier, int rank) {
  asm volatile(
      "{.reg .b32 remote;\n"
      "mapa.shared::cluster.u32 remote, %0, %1;\n"
      "mbarrier.arrive.shared::cluster.b64 _, [remote];}" ::"r"(address_of(barrier)),
      "r"(rank)
      : "memory");
}

__device__ void wait(uint64_t* barrier, int phase) {
  asm volatile(
      "{.reg .pred ended;\n"
      "again: mbarrier.try_wait.parity.shared.b64 ended, [%0], %1;\n"
      "@!ended bra again;}" ::"r"(address_of(barrier)),
      "r"(phase % 2)
      : "memory");
}

__device__ void sync_cluster() {
  if (CLUSTER > 1) {
    asm volatile("barrier.cluster.arrive;\nbarrier.cluster.wait;" ::: "memory");
  } else {
    __syncthreads();
  }
}

__device__ void load(bf16* to, const CUtensorMap& map, int column, int row, uint64_t* barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3}], [%4];" ::"r"(address_of(to)),
      "l"(&map), "r"(column), "r"(row), "r"(address_of(barrier))
      : "memory");
}

__device__ void multicast(bf16* to, const CUtensorMap& map, int column, int row,
                          uint64_t* barrier) {
  constexpr uint16_t kEveryRank = (1 << CLUSTER) - 1;
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(address_of(to)),
      "l"(&map), "r"(column), "r"(row), "r"(address_of(barrier)), "h"(kEveryRank)
      : "memory");
}

__device__ void store(const CUtensorMap& map, int column, int row, const bf16* from) {
  asm volatile(
      "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];" ::"l"(&map),
      "r"(column), "r"(row), "r"(address_of(from))
      : "memory");
}

// Tells wgmma where a tile starts, that groups of 8 rows lie 1,024 bytes apart, and the swizzle.
__device__ uint64_t descriptor_of(const bf16* tile) {
  return address_of(tile) % (1 << 18) / 16 | uint64_t{1024 / 16} << 32 | uint64_t{1} << 62;
}

#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)

// Starts sums += a * transpose(b), for 64 rows of a and 128 of b, each of 16 elements.
__device__ void multiply(float (&sums)[64], const bf16* a, const bf16* b) {
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 {"
      "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
      "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
      "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
      "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
      "}, %64, %65, 1, 1, 1, 0, 0;"
      : SUMS_16(0), SUMS_16(16), SUMS_16(32), SUMS_16(48)
      : "l"(descriptor_of(a)), "l"(descriptor_of(b)));
}

__device__ void produce(Shared& shared, const CUtensorMap& a, const CUtensorMap& b, int steps) {
  const int part = blockIdx.x % CLUSTER * (kTile / CLUSTER);
  for (int step = 0; step < steps; ++step) {
    const int stage = step % STAGES;
    if (step >= STAGES) {
      wait(&shared.empty[stage], step / STAGES - 1);
    }
    uint64_t* full = &shared.full[stage];
    arrive_and_expect(full, sizeof shared.a[0] + sizeof shared.b[0]);
    load(shared.a[stage], a, step * kRow, blockIdx.x * kTile, full);
    if (CLUSTER > 1) {
      multicast(&shared.b[stage][part * kRow], b, step * kRow, blockIdx.y * kTile + part, full);
    } else {
      load(shared.b[stage], b, step * kRow, blockIdx.y * kTile, full);
    }
  }
}

__device__ void consume(Shared& shared, int consumer, int steps, float (&sums)[64]) {
  const int thread = threadIdx.x % kWarpgroup;
  for (int step = 0; step < steps; ++step) {
    const int stage = step % STAGES;
    wait(&shared.full[stage], step / STAGES);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int k = 0; k < kRow; k += 16) {
      multiply(sums, &shared.a[stage][consumer * kConsumerRows * kRow + k], &shared.b[stage][k]);
    }
    asm volatile("wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 0;" ::: "memory");
    // Each warp speaks for itself, and each of its first lanes to one block.
    if (thread % 32 < CLUSTER) {
      arrive(&shared.empty[stage], thread % 32);
    }
  }
}

// Rounds a warpgroup's sums into swizzled boxes, and has the TMA store those.
__device__ void write_result(Shared& shared, int consumer, const float (&sums)[64],
                             const CUtensorMap& c) {
  const int thread = threadIdx.x % kWarpgroup;
#pragma unroll
  for (int i = 0; i < 64; i += 2) {
    const int row = thread / 32 * 16 + thread % 32 / 4 + i / 2 % 2 * 8;
    const int column = i / 4 * 8 + thread % 4 * 2;
    bf16* place = &shared.c[consumer][column / kRow][row * kRow + (column % kRow ^ row % 8 * 8)];
    *reinterpret_cast<__nv_bfloat162*>(place) = __floats2bfloat162_rn(sums[i], sums[i + 1]);
  }
  asm volatile("fence.proxy.async.shared::cta;\nbar.sync %0, %1;" ::"r"(1 + consumer),
               "n"(kWarpgroup)
               : "memory");
  if (thread == 0) {
    for (int box = 0; box < kTile / kRow; ++box) {
      store(c, blockIdx.y * kTile + box * kRow, blockIdx.x * kTile + consumer * kConsumerRows,
            shared.c[consumer][box]);
    }
    asm volatile("cp.async.bulk.commit_group;\ncp.async.bulk.wait_group.read 0;" ::: "memory");
  }
}

__global__ void __launch_bounds__(kThreads, 1)
    gemm(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
         const __grid_constant__ CUtensorMap c, int steps) {
  extern __shared__ __align__(1024) Shared dynamic[];
  Shared& shared = dynamic[0];
  if (threadIdx.x == 0) {
    for (int stage = 0; stage < STAGES; ++stage) {
      init(&shared.full[stage], 1);
      init(&shared.empty[stage], CLUSTER * kConsumers * kWarpgroup / 32);
    }
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }
  sync_cluster();

  // The shuffle shows the compiler that all of a warp's lanes go the same way.
  const int warpgroup = __shfl_sync(~0U, threadIdx.x / kWarpgroup, 0);
  if (warpgroup == 0) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    if (threadIdx.x == 0) {
      produce(shared, a, b, steps);
    }
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    float sums[64] = {};
    consume(shared, warpgroup - 1, steps, sums);
    write_result(shared, warpgroup - 1, sums, c);
  }
  if (CLUSTER > 1) {
    sync_cluster();  // No block may end while another can still arrive at its mbarriers.
  }
}

CUtensorMap map_of(bf16* matrix, int rows, int columns, int box_rows) {
  const cuuint64_t sizes[] = {cuuint64_t(columns), cuuint64_t(rows)};
  const cuuint64_t strides[] = {columns * sizeof(bf16)};
  const cuuint32_t box[] = {kRow, cuuint32_t(box_rows)};
  const cuuint32_t element_strides[] = {1, 1};
  CUtensorMap map;
  CHECK(cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, matrix, sizes, strides,
                               box, element_strides, CU_TENSOR_MAP_INTERLEAVE_NONE,
                               CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                               CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
  return map;
}

// The TMA fills with zeros what lies outside A and B, and drops what lies outside C.
void launch(bf16* a, bf16* b, bf16* c, int m, int n, int k) {
  const auto tiles = [](int size, int tile) { return unsigned((size + tile - 1) / tile); };
  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {CLUSTER, 1, 1};
  cudaLaunchConfig_t config{};
  config.gridDim = {tiles(m, kTile * CLUSTER) * CLUSTER, tiles(n, kTile)};
  config.blockDim = kThreads;
  config.dynamicSmemBytes = sizeof(Shared);
  config.attrs = &cluster;
  config.numAttrs = CLUSTER > 1 ? 1 : 0;
  CHECK(cudaFuncSetAttribute(gemm, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared)));
  CHECK(cudaLaunchKernelEx(&config, gemm, map_of(a, m, k, kTile), map_of(b, n, k, kTile / CLUSTER),
                           map_of(c, m, n, kConsumerRows), int(tiles(k, kRow))));
}

// Small whole numbers, whose sums are exact in any order.
std::vector<int> random_matrix(size_t size) {
  std::vector<int> values(size);
  for (int& value : values) {
    value = rand() % 7 - 3;
  }
  return values;
}

void upload(bf16* to, const std::vector<int>& values) {
  const std::vector<bf16> rounded(values.begin(), values.end());
  CHECK(cudaMemcpy(to, rounded.data(), rounded.size() * sizeof(bf16), cudaMemcpyHostToDevice));
}

// Checks every element of a product of up to 512^3, and as many terms of a larger one.
int count_errors(const std::vector<int>& a, const std::vector<int>& b, const std::vector<bf16>& c,
                 int n, int k) {
  int errors = 0;
  for (size_t place = 0; place < c.size(); place += c.size() * k >> 27 | 1) {
    int sum = 0;
    for (int i = 0; i < k; ++i) {
      sum += a[place / n * k + i] * b[place % n * k + i];
    }
    errors += float(c[place]) != float(bf16(sum));
  }
  return errors;
}

int main(int argc, char** argv) {
  const auto size = [&](int place) { return argc == 4 ? atoi(argv[place]) : 512; };
  const int m = size(1), n = size(2), k = size(3);
  if ((argc != 1 && argc != 4) || m <= 0 || n <= 0 || k <= 0 || n % 8 != 0 || k % 8 != 0) {
    fprintf(stderr, "usage: %s [M N K], where N and K are multiples of 8\n", argv[0]);
    return EXIT_FAILURE;
  }
  const std::vector<int> host_a = random_matrix(size_t(m) * k);
  const std::vector<int> host_b = random_matrix(size_t(n) * k);
  std::vector<bf16> host_c(size_t(m) * n);

  bf16 *a, *b, *c;
  CHECK(cudaMalloc(&a, host_a.size() * sizeof(bf16)));
  CHECK(cudaMalloc(&b, host_b.size() * sizeof(bf16)));
  CHECK(cudaMalloc(&c, host_c.size() * sizeof(bf16)));
  upload(a, host_a);
  upload(b, host_b);
  launch(a, b, c, m, n, k);
  CHECK(cudaMemcpy(host_c.data(), c, host_c.size() * sizeof(bf16), cudaMemcpyDeviceToHost));

  const int errors = count_errors(host_a, host_b, host_c, n, k);
  printf("%d x %d x %d, %d stages, clusters of %d: %d errors\n", m, n, k, STAGES, CLUSTER, errors);
  return errors == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
