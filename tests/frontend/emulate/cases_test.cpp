// Small programs that once went wrong, through the PTX interpreter and, where the tools are there,
// through machine code.

#include "frontend/emulate/routes.hpp"

namespace gpusim {
namespace {

TEST_CASE("Programs that depend on a fine point of PTX compute the right values") {
  const Route route = GENERATE(from_range(routes()));
  INFO(route.options);
  CHECK(dumped(route, program_at("cases/async_copy_predicate.cu"),
               "--block 1 --arg 'int[4]=7' --arg 0 --arg 'int[4]' --dump 3=-") == "7 7 7 7");
  CHECK(dumped(route, program_at("cases/shuffle_after_atomics.cu"),
               "--block 32 --arg 'int[1000]' --arg 1000 --arg 'int[1]' --dump 3=-") == "1000");
  if (route.has_nvcc()) {
    CHECK(dumped(route, program_at("cases/wide_division.cu"),
                 "--block 1 --arg "
                 "'long[]={1311768467463790321,1147797409030816545,2305843009213693951}' "
                 "--arg 'long[1]' --dump 2=-") == "1960319551082433058");
    CHECK(dumped(route, program_at("cases/block_radix_sort.cu"),
                 "--block 128 --arg 'int[128]=iota' --arg 'int[1]' --dump 2=-") == "100");
  }
}

TEST_CASE("A trace has what the assembler makes of barriers, atomics, helpers and spills") {
  const Route route = GENERATE(from_range(routes()));
  INFO(route.options);
  const auto occupancy = simulated(route, program_at("cases/barrier_occupancy.cu"),
                                   "--grid 1056 --block 32 --arg 'int[1]'")["occupancy"];
  CHECK(occupancy["blocks_per_sm"] == 4);
  CHECK(occupancy["limit"] == "barriers");
  CHECK(simulated(
            route, program_at("cases/one_counter.cu"),
            "--grid 1024 --block 256 --arg 'int[1]' --arg 'int[262144]'")["metrics"]["time_us"] <
        20);

  const auto tile = simulated(route, program_at("cases/helper_not_inlined.cu"),
                              "--grid 1 --block 64 --arg 'float[4096]' --arg 32");
  CHECK(tile["metrics"]["local.load.sectors"] == 0);
  CHECK(tile["complete"] == true);

  const auto spills =
      simulated(route, program_at("cases/spills.cu"),
                "--grid 1 --block 1024 --arg 'float[98304]' --arg 'float[98304]' --arg 2");
  CHECK(spills["complete"] == route.executes_sass());
  CHECK((spills["metrics"]["local.load.sectors"] > 0) == route.executes_sass());
}

TEST_CASE("An inlined call of CUDA's has the line of the user's that made it") {
  const Route route = GENERATE(from_range(routes()));
  INFO(route.options);
  const ScratchFolder folder;
  const std::string source =
      folder.write("calls.cu", R"(__global__ void calls(const float* in, float* out) {
    __shared__ int counts[64];
    float value = __ldg(in + threadIdx.x);
    atomicAdd(&counts[threadIdx.x % 3], 2);
    __syncthreads();
    value += __shfl_down_sync(~0U, counts[threadIdx.x], 1);
    atomicAdd(out + threadIdx.x, value);
  })");
  std::vector<int> lines;
  const nlohmann::json kernel =
      simulated(route, source, "--grid 1 --block 64 --arg 'float[64]' --arg 'float[64]'");
  for (const nlohmann::json& instruction : kernel["instructions"]) {
    if (instruction["space"] == "global" || instruction["space"] == "shared") {
      CHECK(instruction["source_file"].get<std::string>().ends_with("calls.cu"));
      lines.push_back(instruction["source_line"]);
    }
  }
  std::ranges::sort(lines);
  CHECK(lines == std::vector{3, 4, 6, 7});
}

TEST_CASE("The interpreter knows of the spills that a flag causes, and refuses a cluster") {
  const ScratchFolder folder;
  const std::string cluster =
      folder.write("k.ptx",
                   ".version 8.0 .target sm_90 .address_size 64 .entry k() .reqnctapercluster 2 {"
                   ".reg .b32 %r; mov.u32 %r, %cluster_ctarank; }");
  CHECK_THAT(gpusim_by(clang_alone(), "run", cluster, "--grid 2 --block 1").err,
             contains("a cluster of several blocks is not supported") &&
                 contains("is not installed; this installs it"));
  if (!has_working_nvcc()) {
    WARN("Skipped: the rest needs nvcc");
    return;
  }
  CHECK(
      simulated(
          {"", " --compiler nvcc --code ptx"}, program_at("cases/helper_not_inlined.cu"),
          "--flag=-maxrregcount=32 --grid 1 --block 64 --arg 'float[4096]' --arg 2")["complete"] ==
      false);
}

TEST_CASE("clang takes host code and headers that its stand-ins lack") {
  for (const std::string name : {"host_api", "thread_group", "unused_include"}) {
    INFO(name);
    CHECK(simulated(clang_alone(), program_at("cases/" + name + ".cu"),
                    "--grid 1 --block 32 --arg 'float[32]'")["metrics"]["global.load.sectors"] ==
          4);
  }
  const auto pairs =
      simulated(clang_alone(), program_at("cases/half2_split.cu"),
                "--grid 1 --block 32 --arg 'half2[32]' --arg 'half2[32]' --arg 'half2[32]'");
  CHECK(pairs["metrics"]["global.load.requests"] == 2);
  CHECK(pairs["metrics"]["global.load.sectors"] == 8);
}

TEST_CASE("Device code cannot use what was made up for host code") {
  const ScratchFolder folder;
  for (const std::string use :
       {"*x = CUDART_TWO_TO_126_F;", "curandState_t state; *x = curand_uniform(&state);",
        "*x = own_name;"}) {
    const std::string path = folder.write(
        "k.cu", "#include <curand_kernel.h>\n__global__ void k(float* x) {\n" + use + "}\n");
    CHECK_THAT(dumped(clang_alone(), path, "--block 1 --arg 'float[1]'"),
               contains("k.cu:3:") && contains("use nvcc"));
  }
  CHECK_THAT(dumped(clang_alone(), folder.write("k.cu", "#include <own.h>\n"), "--block 1"),
             contains("'own.h' file not found"));
}

TEST_CASE("Groups, pairs and calls are the same by every route") {
  const Route route = GENERATE(from_range(routes()));
  INFO(route.options);
  const ScratchFolder folder;
  const std::string ptx = (folder.path() / "libraries.ptx").string();
  CHECK(dumped(route, program_at("libraries.cu"),
               "--kernel groups --block 64 --arg 'int[10]' --dump 1=- --save-ptx " + ptx) ==
        "6437 401 805 41 10 10 475 43 1016 45");
  CHECK_THAT(dumped(route, ptx,
                    "--kernel staged --block 64 --arg 'int[64]=iota' --arg 'int[64]' --dump 2=-"),
             contains("63 62 61"));
  CHECK(dumped(route, ptx, "--kernel calls_apart --block 1 --arg 'float[1]=2' --dump 1=-") == "7");
  CHECK_THAT(folder.read("libraries.ptx")
                 .substr(folder.read("libraries.ptx").find("entry _Z11calls_apart")),
             contains("call.uni"));
  for (const std::string type : {"half", "nv_bfloat16"}) {
    const std::string buffer = "--arg '" + type + "[]={1.5,-4}' ";
    CHECK(dumped(route, ptx,
                 "--kernel 'add<__" + type + "2>' --block 1 --dump 3=- " + buffer + buffer +
                     buffer) == "3 -8");
  }
  for (const std::string type : {"__half2", "short2", "uchar2", "float2"}) {
    INFO(type);
    const auto metrics = simulated(
        route, ptx,
        "--kernel 'swap<" + type + ">' --grid 1 --block 32 --arg 'float2[32]'")["metrics"];
    CHECK(metrics["global.load.requests"] == 1);
    CHECK(metrics["global.store.requests"] == 1);
  }
}

TEST_CASE("An nvcc that has no headers gives way to clang") {
  const ScratchFolder folder;
  folder.write(
      "bin/nvcc",
      "#!/bin/sh\necho 'fatal error: cuda_runtime.h: No such file or directory'; exit 1\n");
  const std::string command = "chmod +x bin/nvcc; " + clang_alone().before + "gpusim trace '" +
                              program_at("cases/host_api.cu") +
                              "' --grid 1 --block 1 --arg 'float[1]' --dump 1=- -o t.gtrace";
  CHECK(
      run_in(folder, command + " --compiler nvcc").err.find("cannot compile even an empty file") !=
      std::string::npos);
  CHECK(run_in(folder, "rm -f t.gtrace; " + command).out == "1\n");
}

TEST_CASE("clang's PTX goes through the assembler, with the math library and newer instructions") {
  if (!has_machine_code_tools()) {
    WARN("Skipped: it needs ptxas and nvdisasm");
    return;
  }
  const ScratchFolder folder;
  const std::string path = folder.write("k.cu", R"(__global__ void k(int* out, float x) {
  cudaGridDependencySynchronize();
  double sine, cosine;
  sincos(1e6 * x, &sine, &cosine);
  const double results[] = {expf(x), pow(double(x), 2.5), erfinvf(x / 4), sine, ldexpf(x, 3)};
  for (double result : results) *out++ = lround(1000 * result);
})");
  for (const std::string options : {"--code sass", "--code sass --arch sm_90", "--code ptx"}) {
    CHECK(dumped({"", " --compiler clang " + options}, path,
                 "--block 1 --arg 'int[5]' --arg 2 --dump 1=-") == "7389 5657 477 -656 16000");
  }
}

}  // namespace
}  // namespace gpusim
