// wgmma, for hopper.cu. Shared memory is random throughout, so any descriptor names a matrix.
#pragma once

constexpr int kOperandWords = 8192;

struct Operands {
  uint64_t a;  ///< Descriptors, whose addresses count from the array's start.
  uint64_t b;
  int accumulates;
  uint32_t metadata;
};

#define SHARED "%12, %13"
#define HELD "{%8, %9, %10, %11}, %13"

/// Defines a kernel whose two warpgroups each keep eight registers of sums.
#define PRODUCT(name, instruction, operands)                                                       \
  __global__ void name(Operands given, const uint32_t* in, uint32_t* out) {                        \
    __shared__ alignas(1024) uint32_t matrices[kOperandWords];                                     \
    uint32_t r[12];                                                                                \
    const uint32_t metadata = prepare(matrices, r, in, given);                                     \
    asm volatile(                                                                                  \
        "{.reg .pred p; setp.ne.u32 p, %15, 0; wgmma.fence.sync.aligned;\n"                        \
        "wgmma.mma_async" instruction " {%0, %1, %2, %3, %4, %5, %6, %7}, " operands               \
        ";\n"                                                                                      \
        "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;}"                       \
        : "+r"(r[0]), "+r"(r[1]), "+r"(r[2]), "+r"(r[3]), "+r"(r[4]), "+r"(r[5]), "+r"(r[6]),      \
          "+r"(r[7])                                                                               \
        : "r"(r[8]), "r"(r[9]), "r"(r[10]), "r"(r[11]), "l"(given.a), "l"(given.b), "r"(metadata), \
          "r"(given.accumulates)                                                                   \
        : "memory");                                                                               \
    for (int each = 0; each < 8; ++each) {                                                         \
      out[8 * threadIdx.x + each] = r[each];                                                       \
    }                                                                                              \
  }

/// Returns a sparse product's metadata: for each lane, another order of valid choices.
__device__ uint32_t prepare(uint32_t* matrices, uint32_t (&registers)[12], const uint32_t* in,
                            Operands& given) {
  for (int each = threadIdx.x; each < kOperandWords; each += blockDim.x) {
    matrices[each] = in[each];
  }
  for (int each = 0; each < 12; ++each) {
    registers[each] = in[kOperandWords + 12 * threadIdx.x + each];
  }
  given.a += address_of(matrices) / 16;
  given.b += address_of(matrices) / 16;
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  return __funnelshift_l(given.metadata, given.metadata, threadIdx.x * 3 % 7 * 4);
}

PRODUCT(halves, ".sync.aligned.m64n16k16.f32.f16.f16", SHARED ", p, 1, 1, 0, 0")
PRODUCT(transposed_a, ".sync.aligned.m64n16k16.f32.bf16.bf16", SHARED ", p, -1, 1, 1, 0")
PRODUCT(transposed_b, ".sync.aligned.m64n32k16.f16.f16.f16", SHARED ", p, 1, -1, 0, 1")
PRODUCT(held_a, ".sync.aligned.m64n16k16.f32.bf16.bf16", HELD ", p, -1, 1, 1")
PRODUCT(tf32, ".sync.aligned.m64n16k8.f32.tf32.tf32", SHARED ", p, 1, -1")
PRODUCT(held_tf32, ".sync.aligned.m64n16k8.f32.tf32.tf32", HELD ", p, 1, 1")
PRODUCT(e4m3, ".sync.aligned.m64n16k32.f32.e4m3.e4m3", SHARED ", p, 1, 1")
PRODUCT(mixed_fp8, ".sync.aligned.m64n16k32.f32.e5m2.e4m3", HELD ", p, -1, 1")
PRODUCT(fp8_to_halves, ".sync.aligned.m64n32k32.f16.e4m3.e5m2", SHARED ", p, 1, 1")
PRODUCT(integers, ".sync.aligned.m64n16k32.s32.s8.u8", SHARED ", p")
PRODUCT(saturated, ".sync.aligned.m64n16k32.satfinite.s32.u8.u8", HELD ", p")
PRODUCT(bits, ".sync.aligned.m64n16k256.s32.b1.b1.and.popc", SHARED ", p")
PRODUCT(sparse_halves, ".sp.sync.aligned.m64n16k32.f32.f16.f16", SHARED ", %14, 1, p, 1, 1, 0, 0")
PRODUCT(sparse_transposed, ".sp.sync.aligned.m64n16k32.f32.bf16.bf16",
        SHARED ", %14, 0, p, 1, 1, 1, 1")
PRODUCT(sparse_held, ".sp.sync.aligned.m64n16k32.f32.f16.f16", HELD ", %14, 0, p, 1, 1, 0")
PRODUCT(sparse_tf32, ".sp.sync.aligned.m64n16k16.f32.tf32.tf32", SHARED ", %14, 1, p, 1, 1")
PRODUCT(sparse_fp8, ".sp.sync.aligned.m64n16k64.f32.e4m3.e4m3", SHARED ", %14, 0, p, 1, 1")
PRODUCT(sparse_integers, ".sp.sync.aligned.m64n16k64.s32.s8.s8", SHARED ", %14, 0, p")

/// `mode` is 0 for no swizzle, and 1 to 3 for 128, 64 and 32 bytes.
static uint64_t descriptor(uint64_t start, uint64_t mode, uint64_t base = 0) {
  return start / 16 | uint64_t{1024 / 16} << 16 | uint64_t{2048 / 16} << 32 | base << 49 |
         mode << 62;
}

static void products() {
  const struct {
    const char* name;
    void (*kernel)(Operands, const uint32_t*, uint32_t*);
    uint32_t kept;  ///< With `set`, this makes floats of nearly one size.
    uint32_t set;
  } all[] = {
#define ROW(name, kept, set) {#name, name, kept, set}
      ROW(halves, 0x8fff8fff, 0x30003000),
      ROW(transposed_a, 0x81ff81ff, 0x3e003e00),
      ROW(transposed_b, 0x8fff8fff, 0x30003000),
      ROW(held_a, 0x81ff81ff, 0x3e003e00),
      ROW(tf32, 0x81ffffff, 0x3e000000),
      ROW(held_tf32, 0x81ffffff, 0x3e000000),
      ROW(e4m3, 0xbfbfbfbf, 0x20000000),
      ROW(mixed_fp8, 0xbfbfbfbf, 0x20000000),
      ROW(fp8_to_halves, 0xbfbfbfbf, 0x20002000),
      ROW(integers, ~0U, 0),
      ROW(saturated, ~0U, 0x7ff00000),
      ROW(bits, ~0U, 0),
      ROW(sparse_halves, 0x8fff8fff, 0x30003000),
      ROW(sparse_transposed, 0x81ff81ff, 0x3e003e00),
      ROW(sparse_held, 0x8fff8fff, 0x30003000),
      ROW(sparse_tf32, 0x81ffffff, 0x3e000000),
      ROW(sparse_fp8, 0xbfbfbfbf, 0x20000000),
      ROW(sparse_integers, ~0U, 0)};
  for (const auto& each : all) {
    const uint32_t metadata = each.kernel == sparse_tf32 ? 0x4e44ee4e : 0x489cde4d;
    const auto run = [&](const std::string& what, uint64_t a, uint64_t b, int accumulates,
                         bool is_tame) {
      report(std::string("product, ") + each.name + ", " + what, [&] {
        fill(input, kInputWords, is_tame ? each.kept : ~0U, is_tame ? each.set : 0);
        each.kernel<<<1, 256>>>({a, b, accumulates, metadata}, input, output);
        return 0;
      });
    };
    for (int mode = 0; mode < 4; ++mode) {
      run("swizzle mode " + std::to_string(mode), descriptor(0, mode), descriptor(16384, mode),
          mode != 1, true);
    }
    run("any bits", descriptor(1024, 1), descriptor(16384, 0), 1, false);
    if (each.kernel == halves || each.kernel == transposed_a) {
      run("a later slice", descriptor(96, 1), descriptor(16384 + 32, 2), 1, true);
      run("a later row", descriptor(384, 1), descriptor(16384 + 128, 2), 1, true);
      run("a base offset", descriptor(384, 1, 3), descriptor(16384 + 128, 2, 1), 1, true);
    }
  }
}
