// What whole programs use of the device library, and of CUDA before version 12. It prints the name
// of each check that passes.
#include <cooperative_groups.h>
#include <mma.h>
#include <stdio.h>

using namespace nvcuda;

template <int kM, int kN, int kK, typename T, typename LayoutA, typename LayoutB, typename Factor,
          typename Sum>
__global__ void multiply(const Factor* a, const Factor* b, Sum* sums, wmma::layout_t layout) {
  wmma::fragment<wmma::matrix_a, kM, kN, kK, T, LayoutA> left;
  wmma::fragment<wmma::matrix_b, kM, kN, kK, T, LayoutB> right;
  wmma::fragment<wmma::accumulator, kM, kN, kK, Sum> sum;
  wmma::load_matrix_sync(left, a, 32);
  wmma::load_matrix_sync(right, b, 32);
  wmma::load_matrix_sync(sum, sums, 32, layout);
  wmma::mma_sync(sum, left, right, sum);
  wmma::store_matrix_sync(sums, sum, 32, layout);
}

template <typename Element>
Element* matrix(int seed) {
  Element* values;
  cudaMallocManaged(&values, 1024 * sizeof(Element));
  for (int place = 0; place < 1024; ++place) {
    values[place] = Element(float((place * seed + place / 7) % 5));
  }
  return values;
}

int place(wmma::row_major*, int row, int column) {
  return 32 * row + column;
}
int place(wmma::col_major*, int row, int column) {
  return 32 * column + row;
}

template <int kM, int kN, int kK, typename T, typename Factor, typename Sum, typename A, typename B>
bool is_product_right(wmma::layout_t layout) {
  const Factor* a = matrix<Factor>(3);
  const Factor* b = matrix<Factor>(11);
  const Sum* before = matrix<Sum>(13);
  Sum* after = matrix<Sum>(13);
  multiply<kM, kN, kK, T, A, B><<<1, 32>>>(a, b, after, layout);
  cudaDeviceSynchronize();
  for (int cell = 0; cell < 1024; ++cell) {
    const int row = layout == wmma::mem_row_major ? cell / 32 : cell % 32;
    const int column = layout == wmma::mem_row_major ? cell % 32 : cell / 32;
    float sum = before[cell];
    for (int k = 0; k < kK && row < kM && column < kN; ++k) {
      sum += float(a[place((A*)0, row, k)]) * float(b[place((B*)0, k, column)]);
    }
    if (float(after[cell]) != sum) {
      return false;
    }
  }
  return true;
}

bool are_products_right() {
  using Rows = wmma::row_major;
  using Columns = wmma::col_major;
  const auto by_rows = wmma::mem_row_major, by_columns = wmma::mem_col_major;
  return is_product_right<16, 16, 16, half, half, float, Rows, Columns>(by_rows) &&
         is_product_right<32, 8, 16, half, half, half, Columns, Rows>(by_columns) &&
         is_product_right<8, 32, 16, __nv_bfloat16, __nv_bfloat16, float, Rows, Rows>(by_rows) &&
         is_product_right<8, 32, 16, signed char, signed char, int, Columns, Columns>(by_columns) &&
         is_product_right<16, 16, 8, wmma::precision::tf32, float, float, Rows, Rows>(by_rows) &&
         is_product_right<8, 8, 4, double, double, double, Rows, Columns>(by_rows);
}

__managed__ int total = 100;
__device__ int* shares[4];

// Each block reads what the next one has made.
__global__ void pass_on() {
  if (threadIdx.x == 0) {
    shares[blockIdx.x] = new int(blockIdx.x + 1);
  }
  cooperative_groups::this_grid().sync();
  if (threadIdx.x == 33) {
    int* const share = shares[(blockIdx.x + 1) % 4];
    atomicAdd(&total, *share);
    delete share;
  }
}

bool does_grid_synchronise() {
  cudaLaunchCooperativeKernel((void*)pass_on, 4, 64, nullptr);
  cudaDeviceSynchronize();
  return total == 110;
}

texture<float, 1, cudaReadModeElementType> table;

__global__ void shift(float* values) {
  values[threadIdx.x] = __shfl_down(tex1Dfetch(table, threadIdx.x), 1);
}

bool does_old_code_work() {
  const float* input = matrix<float>(3);
  float* output = matrix<float>(0);
  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);
  cudaMemPrefetchAsync(output, 128, 0);
  cudaBindTexture(0, table, input);
  // clang-format off
  shift << <1, 32 >> > (output);
  // clang-format on
  cudaUnbindTexture(table);
  return cudaThreadSynchronize() == cudaSuccess && output[5] == input[6] && output[5] != 0 &&
         gpu.clockRate > 0;
}

int main() {
  printf("%s", are_products_right() ? "wmma " : "");
  printf("%s", does_grid_synchronise() ? "grid " : "");
  printf("%s", does_old_code_work() ? "old " : "");
  printf("%s", float(half(2051.0f)) == 2052 && float(half(1e-7f)) == 0x1p-23f ? "half" : "");
}
