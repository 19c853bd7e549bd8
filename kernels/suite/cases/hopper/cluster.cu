#include "device/hopper/cluster.cuh"
#include "launching.cuh"

namespace suite {
namespace {

constexpr int kBlocks = 32;
constexpr int kThreads = kBlocks * kClusterThreads;
constexpr int kBufferSize = 4 * kBufferVectors;

Shape in_clusters_of(int size) {
  return {kBlocks, kClusterThreads, static_cast<unsigned>(size)};
}

/// The same element of the block that is `distance` further round the cluster.
int in_peer_block(int element, int block_size, int cluster, int distance) {
  const int block = element / block_size;
  return element + ((block + distance) % cluster - block % cluster) * block_size;
}

int vector_sum(const std::vector<int>& values, int vector) {
  return std::accumulate(&values[4 * vector], &values[4 * vector] + 4, 0);
}

void run_cluster_barrier() {
  constexpr int kCluster = 4;
  constexpr int kRounds = 40;
  std::vector<unsigned> expected = Random().integers<unsigned>(kThreads, kMebi);
  const DeviceArray values(expected);
  measure_clusters(cluster_barrier, {kBlocks, kClusterThreads, kCluster}, values.data(), kRounds);
  for (int round = 0; round < kRounds; ++round) {
    const std::vector<unsigned> posted = expected;
    for (int thread = 0; thread < kThreads; ++thread) {
      expected[thread] += 2 * posted[in_peer_block(thread, kClusterThreads, kCluster, 1)];
    }
  }
  expect_equal(values.to_host(), expected);
}

void run_cluster_read(int cluster_size, int reads) {
  const std::vector<int> values = Random().integers(kBlocks * kBufferSize, 1000);
  const DeviceArray in(values);
  const DeviceArray<int> sums(kThreads);
  measure_clusters(cluster_read, in_clusters_of(cluster_size), in.as<int4>(), sums.data(), reads);
  std::vector<int> expected(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    const int buffer = in_peer_block(thread / kClusterThreads, 1, cluster_size, 1) * kBufferVectors;
    for (int read = 0; read < reads; ++read) {
      const int place = read * kReadStride + thread % kClusterThreads;
      expected[thread] += vector_sum(values, buffer + place % kBufferVectors);
    }
  }
  expect_equal(sums.to_host(), expected);
}

void run_cluster_write() {
  constexpr int kRounds = 24;
  const std::vector<int> values = Random().integers(4 * kThreads, 1000);
  const DeviceArray in(values);
  const DeviceArray<int> sums(kThreads);
  measure_clusters(cluster_write, {kBlocks, kClusterThreads, kGatheringBlocks}, in.as<int4>(),
                   sums.data(), kRounds);
  std::vector<int> expected(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    for (int distance = 0; distance < kGatheringBlocks; ++distance) {
      const int peer = in_peer_block(thread, kClusterThreads, kGatheringBlocks, distance);
      expected[thread] += kRounds * vector_sum(values, peer) + kRounds * (kRounds - 1) / 2;
    }
  }
  expect_equal(sums.to_host(), expected);
}

void run_cluster_atomic(int cluster_size, int laps) {
  const std::vector<int> added = Random().integers(kThreads, 1000);
  const DeviceArray values(added);
  measure_clusters(cluster_atomic, in_clusters_of(cluster_size), values.data(),
                   laps * cluster_size);
  std::vector<int> expected(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    for (int distance = 0; distance < cluster_size; ++distance) {
      expected[in_peer_block(thread, kClusterThreads, cluster_size, distance)] +=
          laps * added[thread];
    }
  }
  expect_equal(values.to_host(), expected);
}

void run_cluster_exchange(int cluster_size, int rounds) {
  const std::vector<int> values = Random().integers(kBlocks * kBufferSize, kMebi);
  const DeviceArray in(values);
  const DeviceArray<int> out(values.size());
  measure_clusters(cluster_exchange, in_clusters_of(cluster_size), in.as<int4>(), out.as<int4>(),
                   rounds);
  std::vector<int> expected(values.size());
  for (int i = 0; i < kBlocks * kBufferSize; ++i) {
    expected[in_peer_block(i, kBufferSize, cluster_size, rounds)] = values[i];
  }
  expect_equal(out.to_host(), expected);
}

}  // namespace

std::vector<Case> cluster_cases() {
  return {
      {"cluster_barrier", run_cluster_barrier},
      {"cluster_read", [] { run_cluster_read(2, 192); }},
      {"cluster_write", run_cluster_write},
      {"cluster_atomic", [] { run_cluster_atomic(8, 48); }},
      {"cluster_exchange", [] { run_cluster_exchange(4, 21); }},
      {"cluster_multicast", run_sum_bands<4, 4, 16, 128>},
      {"cluster_read_8", [] { run_cluster_read(8, 128); }},
      {"cluster_exchange_8", [] { run_cluster_exchange(8, 19); }},
      {"cluster_atomic_2", [] { run_cluster_atomic(2, 384); }},
  };
}

}  // namespace suite
