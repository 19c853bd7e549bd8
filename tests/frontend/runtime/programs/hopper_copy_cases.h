// The TMA, for hopper.cu.
#pragma once

constexpr int kTileWords = kOutputWords - 4;

struct Place {
  int at[5];
  uint16_t filter[3];
  int shared;  ///< Bytes into the block's array.
};

/// A dense tensor, unless a stride is given.
struct Tensor {
  CUtensorMapDataType type = CU_TENSOR_MAP_DATA_TYPE_UINT16;
  int rank = 2;
  cuuint64_t sizes[5] = {72, 20, 3, 2, 2};
  cuuint32_t box[5] = {16, 8, 2, 2, 2};
  cuuint32_t steps[5] = {1, 1, 1, 1, 1};
  int swizzle = 0;
  int interleave = 0;
  int fill = 0;
  bool is_im2col = false;
  int lower[3] = {};
  int upper[3] = {};
  cuuint64_t first_stride = 0;
  int misalignment = 0;

  int element_bytes() const {
    const int bytes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4, 1};
    return interleave != 0 ? 16 * interleave : bytes[type];
  }

  int tile_bytes() const {
    int bytes = element_bytes() * box[0];
    for (int each = 1; each < (is_im2col ? 2 : rank); ++each) {
      bytes *= is_im2col ? box[1] : (box[each] + steps[each] - 1) / steps[each];
    }
    return bytes;
  }

  CUresult encode(CUtensorMap& map, void* address) const {
    cuuint64_t strides[5] = {first_stride != 0 ? first_stride : sizes[0] * element_bytes()};
    for (int each = 1; each < 5; ++each) {
      strides[each] = strides[each - 1] * sizes[each];
    }
    address = static_cast<char*>(address) + misalignment;
    const auto layout = CUtensorMapInterleave(interleave);
    const auto pattern = CUtensorMapSwizzle(swizzle);
    const auto outside = CUtensorMapFloatOOBfill(fill);
    const auto promotion = CU_TENSOR_MAP_L2_PROMOTION_L2_128B;
    return is_im2col
               ? cuTensorMapEncodeIm2col(&map, type, rank, address, sizes, strides, lower, upper,
                                         box[0], box[1], steps, layout, pattern, promotion, outside)
               : cuTensorMapEncodeTiled(&map, type, rank, address, sizes, strides, box, steps,
                                        layout, pattern, promotion, outside);
  }
};

#define TENSOR_COPY(text)                                                                    \
  asm volatile(text ::"r"(shared), "l"(&map), "r"(barrier), "r"(p.at[0]), "r"(p.at[1]),      \
               "r"(p.at[2]), "r"(p.at[3]), "r"(p.at[4]), "h"(p.filter[0]), "h"(p.filter[1]), \
               "h"(p.filter[2])                                                              \
               : "memory")
#define LOAD(rank, mode, at, filter)                                      \
  TENSOR_COPY("cp.async.bulk.tensor." rank ".shared::cluster.global" mode \
              ".mbarrier::complete_tx::bytes [%0], [%1, {" at "}], [%2]" filter ";")

/// `form` is the rank, plus 10 for im2col.
__global__ void load_tile(const __grid_constant__ CUtensorMap map, int form, Place p, int bytes,
                          uint32_t* out) {
  __shared__ alignas(1024) uint32_t tile[kTileWords];
  __shared__ uint64_t state;
  const uint32_t shared = address_of(tile) + p.shared;
  const uint32_t barrier = address_of(&state);
  for (int each = threadIdx.x; each < kTileWords; each += 32) {
    tile[each] = 0xeeeeeeee;
  }
  init(barrier, 1);
  __syncthreads();
  if (threadIdx.x == 0) {
    asm volatile("prefetch.tensormap [%0];" ::"l"(&map));
    expect(barrier, bytes);
    switch (form) {
      case 1:
        LOAD("1d", "", "%3", "");
        break;
      case 2:
        TENSOR_COPY("cp.async.bulk.prefetch.tensor.2d.L2.global [%1, {%3, %4}];");
        LOAD("2d", "", "%3, %4", "");
        break;
      case 3:
        LOAD("3d", "", "%3, %4, %5", "");
        break;
      case 4:
        LOAD("4d", "", "%3, %4, %5, %6", "");
        break;
      case 5:
        LOAD("5d", "", "%3, %4, %5, %6, %7", "");
        break;
      case 13:
        LOAD("3d", ".im2col", "%3, %4, %5", ", {%8}");
        break;
      case 14:
        LOAD("4d", ".im2col", "%3, %4, %5, %6", ", {%8, %9}");
        break;
      default:
        LOAD("5d", ".im2col", "%3, %4, %5, %6, %7", ", {%8, %9, %10}");
    }
  }
  __syncthreads();
  out[kTileWords] = wait(barrier);
  for (int each = threadIdx.x; each < kTileWords; each += 32) {
    out[each] = tile[each];
  }
}

static void report_load(const std::string& name, const Tensor& tensor, Place place) {
  report("load, " + name, [&] {
    CUtensorMap map;
    const CUresult status = tensor.encode(map, output);
    if (status == CUDA_SUCCESS) {
      cuTensorMapReplaceAddress(&map, input);
      load_tile<<<1, 32>>>(map, tensor.rank + 10 * tensor.is_im2col, place, tensor.tile_bytes(),
                           output);
    }
    return status;
  });
}

template <typename Change>
static Tensor tensor_with(Change change) {
  Tensor tensor;
  change(tensor);
  return tensor;
}
#define WITH(...) tensor_with([&](Tensor& t) { __VA_ARGS__; })

static void tiled_loads() {
  for (int rank = 1; rank <= 5; ++rank) {
    const std::string name = "rank " + std::to_string(rank);
    report_load(name, WITH(t.rank = rank), {{8, 3, 1}});
    report_load(name + ", before the start", WITH(t.rank = rank), {{-8, -3, -1, 0, -1}});
    report_load(name + ", past the end", WITH(t.rank = rank), {{64, 17, 2, 1, 0}});
  }
  for (int swizzle = 1; swizzle <= 3; ++swizzle) {
    const std::string name = "swizzle " + std::to_string(16 << swizzle);
    report_load(name, WITH(t.swizzle = swizzle, t.box[0] = 8 << swizzle, t.box[1] = 19), {{16, 2}});
    report_load(name + ", in the middle of its pattern",
                WITH(t.swizzle = swizzle, t.box[0] = 8 << swizzle), {{}, {}, 384});
    report_load(name + ", short rows", WITH(t.swizzle = swizzle, t.box[0] = 4 << swizzle),
                {{8, 1}});
  }
  report_load("a row that ends within 16 bytes", WITH(t.sizes[0] = 67, t.first_stride = 144),
              {{56}});
  report_load("element strides", WITH(t.rank = 3, t.steps[1] = 3, t.steps[2] = 2, t.box[2] = 3),
              {{0, 14}});
  report_load("a first element stride", WITH(t.steps[0] = 2), {});
  for (int type = 6; type <= 12; ++type) {
    report_load("NaN fill of type " + std::to_string(type),
                WITH(t.type = CUtensorMapDataType(type), t.fill = 1, t.box[0] = 72, t.box[1] = 20),
                {{8, 1}});
  }
  for (int interleave = 1; interleave <= 2; ++interleave) {
    report_load("interleave " + std::to_string(16 * interleave),
                WITH(t.rank = 3, t.interleave = interleave, t.swizzle = interleave - 1,
                     t.sizes[0] = 24, t.box[0] = 8, t.box[1] = 4),
                {{19, 2, 1}});
  }
}

static void im2col_loads() {
  for (int rank = 3; rank <= 5; ++rank) {
    Tensor tensor{CU_TENSOR_MAP_DATA_TYPE_FLOAT16, rank, {24, 7, 5, 3, 2}, {16, 70}};
    tensor.is_im2col = true;
    const std::string name = "im2col of rank " + std::to_string(rank);
    report_load(name, tensor, {{8, 2, 1, 1}});
    for (int each = 0; each < 3; ++each) {
      tensor.lower[each] = -1 - each % 2;
      tensor.upper[each] = -1 + each;
    }
    report_load(name + ", padded", tensor, {{16, -1, rank > 3 ? -2 : 0}, {2, 1, 1}});
    tensor.steps[1] = 2;
    tensor.steps[2] = rank > 3 ? 3 : 1;
    tensor.swizzle = 1;
    report_load(name + ", strided", tensor, {{0, 3, 1, 1}, {1, 2}});
  }
}

#define REDUCE(operation)                                                    \
  TENSOR_COPY("cp.reduce.async.bulk.tensor.2d.global.shared::cta." operation \
              ".bulk_group [%1, {%3, %4}], [%0];")

__device__ void stage(uint32_t* tile, const uint32_t* in) {
  for (int each = threadIdx.x; each < kTileWords; each += blockDim.x) {
    tile[each] = in[each];
  }
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
}

/// The map is in global memory here.
__global__ void store_tile(const CUtensorMap* maps, int form, Place p, const uint32_t* in) {
  __shared__ alignas(1024) uint32_t tile[kTileWords];
  const CUtensorMap& map = *maps;
  const uint32_t shared = address_of(tile);
  const uint32_t barrier = 0;
  stage(tile, in);
  if (threadIdx.x == 0) {
    asm volatile("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(maps) : "memory");
    switch (form) {
      case 0:
        REDUCE("add");
        break;
      case 1:
        REDUCE("min");
        break;
      case 2:
        REDUCE("max");
        break;
      case 3:
        REDUCE("inc");
        break;
      case 4:
        REDUCE("dec");
        break;
      case 5:
        REDUCE("and");
        break;
      case 6:
        REDUCE("or");
        break;
      case 7:
        REDUCE("xor");
        break;
      case 8:
        TENSOR_COPY("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%1, {%3, %4}], [%0];");
        break;
      default:
        TENSOR_COPY(
            "cp.async.bulk.tensor.4d.global.shared::cta.im2col_no_offs.bulk_group [%1, {%3, %4, "
            "%5, %6}], [%0];");
    }
    asm volatile("cp.async.bulk.commit_group;\ncp.async.bulk.wait_group 0;" ::: "memory");
  }
}

static void report_store(const std::string& name, const Tensor& tensor, int form, Place place,
                         uint32_t kept = ~0U) {
  report("store, " + name, [&] {
    fill(input, kInputWords, kept);
    fill(output, kOutputWords, kept);
    CUtensorMap map;
    const CUresult status = tensor.encode(map, output);
    auto* on_device = reinterpret_cast<CUtensorMap*>(input + kOutputWords);
    cudaMemcpy(on_device, &map, sizeof map, cudaMemcpyHostToDevice);
    store_tile<<<1, 64>>>(on_device, form, place, input);
    return status;
  });
}

/// With only these bits, floats of every format are subnormal or barely normal.
constexpr uint32_t kTinyFloats = 0x80ff80ff;

static void tensor_stores() {
  report_store("plain", {}, 8, {{8, 3}});
  report_store("swizzled, past the end", WITH(t.swizzle = 3, t.box[0] = 64), 8, {{16, 15}});
  report_store("a row that ends within 16 bytes", WITH(t.sizes[0] = 67, t.first_stride = 144), 8,
               {{56}});
  report_store("element strides", WITH(t.steps[1] = 3), 8, {});
  report_store("TF32", WITH(t.type = CU_TENSOR_MAP_DATA_TYPE_TFLOAT32), 8, {});
  Tensor images{CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 4, {24, 7, 5, 3}, {16, 50}};
  images.is_im2col = true;
  report_store("im2col", images, 9, {{8, 2, 1, 0}});
  for (int form = 0; form < 8; ++form) {
    report_store("reduction " + std::to_string(form), WITH(t.type = CU_TENSOR_MAP_DATA_TYPE_UINT32),
                 form, {{4, 1}});
  }
  for (const int type : {3, 4, 6, 7, 8, 9, 10, 11}) {
    const Tensor tensor = WITH(t.type = CUtensorMapDataType(type), t.box[1] = 20);
    report_store("sum of type " + std::to_string(type), tensor, 0, {});
    report_store("tiny sum of type " + std::to_string(type), tensor, 0, {}, kTinyFloats);
  }
  for (const int type : {3, 5, 6, 9}) {
    report_store("maximum of type " + std::to_string(type),
                 WITH(t.type = CUtensorMapDataType(type)), 2, {});
  }
}

#define LINEAR(text)                                                                     \
  asm volatile(text ::"r"(address_of(tile) + 32), "l"(out + 12), "r"(address_of(&state)) \
               : "memor"                                                                 \
                 "y")
#define REDUCE_LINEAR(operation) \
  LINEAR("cp.reduce.async.bulk.global.shared::cta.bulk_group." operation " [%1], [%0], 4112;")

__global__ void copy_linear(int form, const uint32_t* in, uint32_t* out) {
  __shared__ alignas(16) uint32_t tile[kTileWords];
  __shared__ uint64_t state;
  stage(tile, in);
  if (threadIdx.x == 0) {
    switch (form) {
      case 0:
        init(address_of(&state), 1);
        LINEAR("cp.async.bulk.prefetch.L2.global [%1], 64;");
        LINEAR(
            "{.reg .b64 policy; createpolicy.fractional.L2::evict_first.b64 policy;\n"
            "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint "
            "[%0], [%1 + 8192], 1040, [%2], policy;}");
        expect(address_of(&state), 1040);
        out[0] = wait(address_of(&state));
        LINEAR("cp.async.bulk.global.shared::cta.bulk_group [%1], [%0], 4112;");
        break;
      case 1:
        REDUCE_LINEAR("add.u64");
        break;
      case 2:
        REDUCE_LINEAR("min.s32");
        break;
      case 3:
        REDUCE_LINEAR("xor.b64");
        break;
      case 4:
        REDUCE_LINEAR("add.f32");
        break;
      case 5:
        REDUCE_LINEAR("add.f64");
        break;
      case 6:
        REDUCE_LINEAR("add.noftz.bf16");
        break;
      default:
        REDUCE_LINEAR("max.f16");
    }
    asm volatile("cp.async.bulk.commit_group;\ncp.async.bulk.wait_group 0;" ::: "memory");
  }
}

static void linear_copies() {
  for (int form = 0; form < 8; ++form) {
    for (const uint32_t kept : {~0U, kTinyFloats}) {
      report("linear " + std::to_string(form) + (kept == ~0U ? "" : ", tiny"), [&] {
        fill(input, kInputWords, kept);
        fill(output, kOutputWords, kept);
        copy_linear<<<1, 64>>>(form, input, output);
        return 0;
      });
    }
  }
}

static void report_encoding(const std::string& name, const Tensor& tensor) {
  report("map, " + name, [&] {
    CUtensorMap map;
    return tensor.encode(map, input);
  });
}

static void refused_maps() {
  report_encoding("rank 0", WITH(t.rank = 0));
  report_encoding("misaligned", WITH(t.misalignment = 8));
  report_encoding("no elements", WITH(t.sizes[1] = 0));
  report_encoding("an odd stride", WITH(t.first_stride = 152));
  report_encoding("rows that overlap", WITH(t.first_stride = 16));
  report_encoding("a long stride", WITH(t.first_stride = 1ULL << 40));
  report_encoding("a box of 257", WITH(t.box[1] = 257));
  report_encoding("a box larger than the tensor", WITH(t.box[1] = 256));
  report_encoding("a box of 227 KiB",
                  WITH(t.type = CU_TENSOR_MAP_DATA_TYPE_UINT32, t.box[0] = 256, t.box[1] = 227));
  report_encoding("a box of 228 KiB",
                  WITH(t.type = CU_TENSOR_MAP_DATA_TYPE_UINT32, t.box[0] = 256, t.box[1] = 228));
  report_encoding("a box of 229 KiB",
                  WITH(t.type = CU_TENSOR_MAP_DATA_TYPE_UINT32, t.box[0] = 256, t.box[1] = 229));
  report_encoding("a row of 24 bytes", WITH(t.box[0] = 12));
  report_encoding("a row longer than the swizzle", WITH(t.box[0] = 32, t.swizzle = 1));
  report_encoding("an element stride of 9", WITH(t.steps[1] = 9));
  report_encoding("NaN in integers", WITH(t.fill = 1));
  report_encoding("an interleaved matrix", WITH(t.interleave = 1));
  report_encoding("interleave 32 unswizzled", WITH(t.interleave = 2, t.rank = 3));
  report_encoding("a swizzle of Blackwell's", WITH(t.swizzle = 4));
  report_encoding("im2col of a matrix", WITH(t.is_im2col = true));
  report_encoding("a far corner", WITH(t.is_im2col = true, t.rank = 5, t.lower[0] = -17));
  report_encoding("crossed corners", WITH(t.is_im2col = true, t.rank = 4, t.upper[1] = -3));
  report_encoding("1,025 pixels", WITH(t.is_im2col = true, t.rank = 4, t.box[1] = 1025));
}
