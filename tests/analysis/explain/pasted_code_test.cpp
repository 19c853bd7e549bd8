// Kernels, and lines from them, as people paste them.
#include <fmt/core.h>
#include <rapidcheck.h>

#include "base/text.hpp"
#include "explain/explanation.hpp"
#include "gpusim/error.hpp"
#include "support/catch.hpp"

using namespace gpusim;
using namespace gpusim::explain;

namespace {

const Hardware kGpu{"h100", {32}, 233472};

Explanation answer(const AccessQuestion& question) {
  return explain_question(question, kGpu);
}

std::uint64_t address_of_lane_1(const std::string& code) {
  return answer({.code = code}).access.addresses[1];
}

std::string reasons_of(const Explanation& explanation) {
  return join(explanation.reasons, "\n");
}

const std::string kTranspose = R"(#include <cooperative_groups.h>
namespace cg = cooperative_groups;
#define SIDE 32  // of a tile
#define ROWS 8

/** Turns a matrix, whose rows don't need padding. */
template <typename T = float>
__global__ void __launch_bounds__(256) turn(T* __restrict__ to, const T* const __restrict__ from,
                                            int width) {
  cg::thread_block block = cg::this_thread_block();
  __shared__ T tile[SIDE][SIDE];
  int x = blockIdx.x * SIDE + threadIdx.x, y = blockIdx.y * SIDE + threadIdx.y;
  if (x >= width) return;
#pragma unroll
  for (int j = 0; j < SIDE; j += ROWS)
    tile[threadIdx.y + j][threadIdx.x] = 2.5e-1f * from[(y + j) * width + x];
  block.sync();
  x = blockIdx.y * SIDE + threadIdx.x;
  for (int j = 0; j < SIDE; j += ROWS) {
    to[(y + j) * width + x] = tile[threadIdx.x][threadIdx.y + j];
  }
}

int main() { turn<<<1, 32>>>(nullptr, nullptr, 0); printf("done }\n"); }
)";

}  // namespace

TEST_CASE("a whole kernel gives its most wasteful access in the space, and lists the others") {
  const Explanation worst = answer({.code = kTranspose, .block = {32, 8}});
  CHECK(worst.cost.taken == 32);
  CHECK(worst.access.kind == "load");
  CHECK(worst.code.at(1) == "tile[threadIdx.x][threadIdx.y + j]");
  CHECK_THAT(reasons_of(worst),
             contains("Access 2, store tile[threadIdx.y + j][threadIdx.x]: 1 w"));
  CHECK_THAT(reasons_of(worst), contains("first iteration") && contains("'width' has no value"));
  CHECK(worst.advice.at(0).code.at(0) == "__shared__ T tile[SIDE][SIDE + 1];");
  CHECK(answer(worst.advice.at(0).question).cost.taken == 1);

  CHECK(answer({.code = kTranspose, .access = 2}).access.kind == "store");
  CHECK(answer({.kind = "store", .code = kTranspose}).cost.taken == 1);
  CHECK(answer({.code = replace_all(kTranspose, "\n", "\r\n")}).cost.taken == 32);
  CHECK_THROWS_WITH(answer({.code = kTranspose, .access = 5}), contains("last is 4"));
}

TEST_CASE("definitions give parameters, types, macros and a loop's iteration") {
  CHECK_THROWS_WITH(answer({.space = "global", .code = kTranspose}), contains("-D width=32"));
  const Explanation load = answer(
      {.space = "global", .code = kTranspose, .definitions = {"width=20", "j=8", "T=double"}});
  CHECK(load.access.mask == 0xfffff);
  CHECK(load.access.addresses[1] == (8 * 20 + 1) * 8);
  CHECK(answer({.code = kTranspose, .definitions = {"SIDE=33"}}).cost.taken == 1);
}

TEST_CASE("each way to write an address gives the address") {
  using Case = std::pair<std::string, std::uint64_t>;
  for (const auto& [code, address] : std::vector<Case>{
           {"__shared__ __align__(16) float t[64]; t[2 * threadIdx.x]", 8},
           {"alignas(16) __shared__ float t[64] __attribute__((aligned(16))); t[lane]", 4},
           {"float const * const p; p[threadIdx.x]", 4},
           {"extern __shared__ volatile unsigned const char b[]; b[lane]", 1},
           {"std::uint16_t* __restrict p; *(p + 3 * lane + 2)", 10},
           {"float r[256]; reinterpret_cast<const float4*>(r)[lane]", 16},
           {"float r[256]; ((float2 *)r)[lane].y", 12},
           {"float t[32][8]; *reinterpret_cast<float4*>(&t[lane][4])", 48},
           {"float t[32][8]; reinterpret_cast<float4&>(t[lane][4])", 48},
           {"float t[32][8]; auto* v = (float2*)t[lane]; v[3]", 56},
           {"char s[4224]; float (*t)[33] = (float (*)[33])s; t[lane][2]", 140},
           {"float a[99]; float* p = a + 40; p -= lane; p[-1]", 152},
           {"float a[99]; float* p = &a[lane]; p++; *++p", 12},
           {"float a[99]; float& r = a[lane + 5]; r = 0", 24},
           {"struct S { int n; double v[4]; }; S* s; (s + lane)->v[2]", 64},
           {"typedef struct { half k[8][8], v[8][8]; } S; __shared__ S s; s.v[1][lane % 8]", 146},
           {"using T = double; enum { A = 2, B }; T a[99]; a[B * lane]", 24},
           {"float a[64]; a[static_cast<int>(lane) + int(2) + sizeof(a) / sizeof a[0] / 32]", 20},
           {"float a[99]; i = lane; i <<= 2; i++; a[i % 99]", 20},
           {"#define NEXT(x) ((x) += 2)\nfloat a[9]; int i = 1; NEXT(i); a[i]", 12},
           {"float a[9]; int i; if (lane % 2) i = 3; else i = 5; a[i]", 12},
           {"float a[9]; int i = 1; { int i = 2; } bool b = 256; a[i + b]", 8},
           {"#define N 1 + 2\nfloat a[99]; a[N * lane]", 12},
           {"#define N (1 + 2)\nfloat a[99]; a[N * lane]", 12},
           {"#define AT(r, c) ((r) * 8 + \\\n (c))\nfloat a[999]; a[AT(lane, AT(0, 1))]", 36},
           {"#define V(n, x) (reinterpret_cast<float##n*>(&(x))[0])\nfloat* a; V(4, a[4 * lane])",
            16},
           {"#ifndef N\n#define N 2\n#endif\n#if 0\n#define N 3\n#else\nint* a;\n#endif\na[N*lane]",
            8},
           {"#define N 2\n#if M || N < 2\nchar* a;\n#elif __CUDA_ARCH__ >= 800 && defined(N)\n"
            "short* a;\n#endif\na[lane]",
            2},
           {"#define N 2\n#undef N\n#define N 3\nint* a; a[N * lane] /* cut off", 12},
       }) {
    INFO(code);
    CHECK(address_of_lane_1(code) == address);
  }
}

TEST_CASE("the C++ beside a kernel matters only if the kernel uses it") {
  const std::string file = R"(
struct Cell { Cell(int); float v; };
void CALLBACK report(void* data) { log(data); }
template <class T> __global__ void sum(Cell* cells) {
  auto block = cg::this_thread_block();
  cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
  float* sums = SharedMemory<float>();
  sums[32 * tile.meta_group_rank() + tile.thread_rank() + block.size()] = (T)cells[tid].v;
})";
  CHECK(answer({.code = file}).access.addresses[19] == 4 * (32 * 2 + 3 + 32));
  CHECK_THROWS_WITH(answer({.space = "global", .code = file}),
                    contains("unknown type 'Cell'") && contains("could not be read"));
  CHECK_THROWS_WITH(answer({.code = "__global__ void k(int* a) { a[0] = 1; a[1 = 2; }"}),
                    contains("cannot be assigned"));
}

TEST_CASE("a statement says whether its access is a load, a store or an atomic") {
  const auto kind = [](const std::string& statement, unsigned number = 1) {
    return answer({.code = "int t[32][32]; " + statement, .access = number}).access.kind;
  };
  CHECK(kind("t[lane][3] = 0;") == "store");
  CHECK(kind("sum += t[lane][3] * 0.5f;") == "load");
  CHECK(kind("int v = __ldg(&t[lane][3]);") == "load");
  CHECK(kind("atomicAdd(t[0] + lane, 1);") == "atomic");
  CHECK(kind("t[lane][3]++;", 1) == "load");
  CHECK(kind("t[lane][3]++;", 2) == "store");
  CHECK(answer({.code = "float r[256]; ((float4*)r)[lane]"}).access.bytes == 16);
}

TEST_CASE("conditions choose the lanes") {
  const auto mask = [](const std::string& code) {
    return answer({.code = "float a[32], x; " + code}).access.mask;
  };
  CHECK(mask("if (lane < 4) {} else if (lane < 8) a[lane] = 0;") == 0xf0);
  CHECK(mask("if (lane >= 4) { return; } a[lane] = 0;") == 0xf);
  CHECK(mask("x = lane < 4 ? 0 : a[lane - 4];") == 0xfffffff0);
  CHECK(mask("for (int k = lane; k < 8; k += 32) { if (k < 4) continue; a[k] = 0; }") == 0xf0);
  CHECK(mask("while (true) { if (lane < 4) break; } a[lane] = 0;") == 0xffffffff);
  CHECK(mask("if (x > 0 && lane < 4) a[lane] = 0;") == 0xf);
  CHECK(mask("if (!(x > 0 || lane < 4)) a[lane] = 0;") == 0xfffffff0);
}

TEST_CASE("an address that is not known is refused with its cause") {
  using Case = std::pair<std::string, std::string>;
  for (const auto& [code, cause] : std::vector<Case>{
           {"int j = order[lane]; a[j]", "'order[lane]' is read from memory"},
           {"a[hash(lane)]", "unknown function"},
           {"int i = 0; for (int k = 0; k < 4; ++k) i += k; a[i]", "loop that changes i"},
           {"int i = 0; if (a[0] > 0) i = 1; a[i]", "read from memory"},
           {"int i = 0; int& r = i; r++; a[i]", "by a reference"},
           {"int i = 0; set(&i); a[i]", "through its address"},
           {R"(int i = 0; asm("mov.u32 %0, %laneid;" : "=r"(i)); a[i])", "inline PTX"},
           {"float* p = a; if (lane) p += 1; *p", "chooses where p points"},
           {"float* p = base + lane; *p", "unknown array 'base'"},
           {"if (lan < 4) a[lane]", "unknown name 'lan'"},
           {"((float4*)a)[lane]", "reaches past the 256 bytes"},
           {"*(float4*)&a[lane]", "misaligned"},
           {"(a + 1)[lane - 2]", "before the start"},
           {"a[2^5]", "XOR, not a power"},
       }) {
    INFO(code);
    const unsigned last = code.find("a[0] >") == std::string::npos ? 1 : 2;
    CHECK_THROWS_WITH(answer({.code = "float a[64]; " + code, .access = last}),
                      contains(cause) && contains("^"));
  }
}

TEST_CASE("code past the limits is refused") {
  std::string doubling = "#define M0 x\n";
  for (int level = 1; level < 40; ++level) {
    doubling += fmt::format("#define M{0} M{1} M{1}\n", level, level - 1);
  }
  CHECK_THROWS_WITH(answer({.code = doubling + "M39"}), contains("expand to too much"));
  CHECK_THROWS_WITH(answer({.code = std::string(9999, '{')}), contains("nested over 64"));
  CHECK_THROWS_WITH(answer({.code = std::string(300'000, ';')}), contains("over 256 KiB"));
}

TEST_CASE("a structure of arrays is offered for a kernel with several accesses") {
  const Explanation explanation =
      answer({.space = "global",
              .code = "struct P { float x, y, z; };\n"
                      "__global__ void move(P* p) { p[tid].x += p[tid].y; }"});
  CHECK(explanation.cost.taken == 12);
  CHECK(explanation.advice.at(0).code.at(1) == "p_y[tid]");
  CHECK(explanation.advice.at(0).taken == 4);
}

TEST_CASE("every spelling of one access has the same addresses") {
  CHECK(rc::check([] {
    const int columns = *rc::gen::inRange(1, 40);
    const int stride = *rc::gen::inRange(0, 4);
    const int column = *rc::gen::inRange(0, columns);
    const std::string access = *rc::gen::element<std::string>(
        "t[r][c]", "*(t[r] + c)", "*(&t[0][0] + r * C + c)", "((float*)t)[AT(r, c)]",
        "float* p = t[r]; p += c; *p = 1", "auto& e = t[r][c]; f(e)", "__ldg(&t[r][0] + c)",
        "reinterpret_cast<int*>(&t[r][c])[0]", "int k = r; k *= C; k += c; (&t[0][0])[k]++");
    const std::string code = fmt::format(
        "#define C {}\n#define AT(y, x) ((y) * C + (x))\n__shared__ float t[128][C];\n"
        "const int r = {} * threadIdx.x, c = {};\n{};",
        columns, stride, column, access);
    const std::string gap = *rc::gen::element<std::string>(" ", "\t", " /* ; */ ", "\xc2\xa0");
    const Explanation explanation = answer({.space = "local", .code = replace_all(code, " ", gap)});
    for (int lane = 0; lane < 32; ++lane) {
      RC_ASSERT(explanation.access.addresses[lane] == 4U * (stride * lane * columns + column));
    }
  }));
}
