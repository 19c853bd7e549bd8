// Thrust and CUB, which need nvcc. Thrust's containers would double the time to compile this.
#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_scan.cuh>

#include "check.h"

CASE(scan) {
  const int count = 1000;
  const thrust::counting_iterator<int> numbers(1);
  int* sums = nullptr;
  void* scratch = nullptr;
  size_t bytes = 0;
  OK(cudaMallocManaged(&sums, count * sizeof(int)));
  OK(cub::DeviceScan::InclusiveSum(scratch, bytes, numbers, sums, count));
  OK(cudaMalloc(&scratch, bytes));
  OK(cub::DeviceScan::InclusiveSum(scratch, bytes, numbers, sums, count));
  OK(cudaStreamSynchronize(0));
  EQUAL(sums[count - 1], 500500);
}
