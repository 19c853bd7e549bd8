// After each "expect" come the names of the allocations that the statement makes.
#include <cstdio>

#define CHECK(call)            \
  do {                         \
    if ((call) != cudaSuccess) \
      puts("failed");          \
  } while (0)
#define ALLOCATE(pointer, count) CHECK(cudaMalloc(&pointer, count))

struct Graph {
  int *nodes, *edges;
};

template <typename T>
struct Array {
  explicit Array(int count) : size(count) { cudaMalloc(&items, count * sizeof(T)); }
  T* items;
  int size;
};

// clang-format off
__attribute__((noinline)) void reserve(int count, float** out) { CHECK(cudaMalloc(out, count)); }
static void by_reference(float*& out) { cudaMalloc(&out, 4); }

void fill(Graph* graph) {
  cudaMalloc(&graph->nodes, 4);
  cudaMalloc(&graph->edges, 4);
}

template <typename T>
T* make(int count) {
  T* pointer = nullptr;
  cudaMalloc(reinterpret_cast<void**>(&pointer), count);
  return pointer;
}

float* g_table;

void step() {
  float* scratch;
  cudaMalloc(&scratch, 4);
  cudaMalloc(&g_table, 4);
}

__global__ void plain(float*) {}
template <typename T>
__global__ void generic(T*) {}

int main(int argc, char**) {
  float *d_a, *d_b, *rows[8];
  Graph s;
  cudaMalloc((void**)&d_a, 4);  // expect d_a
  CHECK(cudaMalloc((void **) &(d_b), sizeof(float)));  // expect d_b
  CHECK(
      cudaMalloc(
          &s.edges,
          4));  // expect s.edges
  cudaMalloc(&d_b, 4); /* cudaMalloc(&no, 4); */ cudaMalloc(&d_a, 4);  // expect d_b d_a
  for (int i = 0; i < 2; ++i) cudaMalloc(&rows[i], 4);  // expect rows[i] rows[i]
  ALLOCATE(d_a, 4);  // expect d_a
  reserve(4, &d_b); reserve(8, &d_a);  // expect d_b d_a
  by_reference(d_b);  // expect d_b
  fill(&s);  // expect s.nodes s.edges
  int* counts = make<int>(4);  // expect counts
  Array<float> x(4), y(argc);  // expect x y
  step();  // expect scratch g_table
  if (argc > 9) cudaMalloc(&d_a, 4); else cudaMalloc(&d_b, 8);  // expect ?
  plain<<<1, 1>>>(d_a);
  generic<<<1, 1>>>(counts);
}
// clang-format on
