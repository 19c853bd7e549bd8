// Tracing by executing machine code. All of it needs ptxas and nvdisasm.

#include "frontend/emulate/routes.hpp"

namespace gpusim {
namespace {

bool skips_machine_code() {
  if (!has_machine_code_tools()) {
    WARN("Skipped: machine code needs ptxas and nvdisasm");
  }
  return !has_machine_code_tools();
}

/// machine.cu as PTX, and as a cubin for each generation.
const ScratchFolder& compiled() {
  static const ScratchFolder folder;
  static const Outcome outcome = run_in(
      folder, "gpusim trace '" + program_at("machine.cu") +
                  "' --arch sm_80 --kernel bounded --grid 1 --block 1 --arg 'int[1]' --arg 1 -o t "
                  "--save-ptx k.ptx && for n in 80 90; do '" +
                  find_cuda_tool("ptxas").value_or("").string() +
                  "' -arch sm_$n -lineinfo k.ptx -o sm_$n.cubin; done");
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return folder;
}

std::string in_compiled(const std::string& name) {
  return (compiled().path() / name).string();
}

Route machine_code() {
  return {"", " --code sass"};
}

std::string output_of(const std::string& file, const std::string& options) {
  return dumped(machine_code(), in_compiled(file), "--kernel " + options);
}

std::string ptx_kernel(const std::string& directives, const std::string& body) {
  return ".version 8.0\n.target sm_90a\n.address_size 64\n.entry k(.param .u64 p) " + directives +
         " {\n.reg .b64 a; ld.param.u64 a, [p];\n" + body + "\nret; }\n";
}

TEST_CASE("Lanes meet, and warps wait, as the machine code says") {
  if (skips_machine_code()) {
    return;
  }
  const std::string file = GENERATE("sm_80.cubin", "sm_90.cubin");
  INFO(file);
  CHECK(output_of(file, "both_sides --block 4 --arg 'int[4]=iota' --dump 1=-") == "10 100 10 102");
  CHECK(output_of(file, "halves_vote --block 4 --arg 'int[4]=iota' --dump 1=-") == "3 3 8 8");
  CHECK(output_of(file, "spin_lock --block 64 --arg 'int[1]' --arg 'int[1]' --dump 2=-") == "64");
  CHECK_THAT(output_of(file, "waits_and_counts --block 64 --arg 'int[3]' --dump 1=-"),
             Catch::Matchers::EndsWith(" 7"));
  CHECK(output_of(file, "refills --block 1 --arg 'int[3]=9' --dump 1=-") == "9 5 9");
  CHECK_THAT(output_of("sm_90.cubin", "never_meets --block 2 --arg 'int[2]'"),
             contains("machine.cu:") && contains("waits for ever"));
}

TEST_CASE("An indirect branch issues once for each of its targets, as an H100 counts it") {
  if (skips_machine_code()) {
    return;
  }
  const ScratchFolder folder;
  folder.write("k.ptx", ptx_kernel("", R"(
      .reg .b32 t; mov.u32 t, %tid.x; targets: .branchtargets A, B, C, D; brx.idx t, targets;
      A: st.global.u8 [a], 1; ret;
      B: st.global.u16 [a], 2; ret;
      C: st.global.u32 [a], 3; ret;
      D: st.global.u64 [a], 4;)"));
  const std::string threads = GENERATE("1", "2", "4");
  CHECK(run_in(folder, "gpusim trace k.ptx --grid 1 --block " + threads +
                           " --arg 'long[1]' -o t.gtrace && gpusim convert t.gtrace --to accel-sim "
                           "-o a && cat a/*.traceg | grep -c BRX")
            .out == threads + "\n");
}

TEST_CASE("A kernel is launched in its own clusters, or in those of --cluster") {
  if (skips_machine_code()) {
    return;
  }
  const ScratchFolder folder;
  const auto ranks = [&](const std::string& directive, const std::string& options) {
    const std::string path = folder.write("k.ptx", ptx_kernel(directive, R"(
        .reg .b32 r; mov.u32 r, %ctaid.x; mad.wide.u32 a, r, 4, a;
        mov.u32 r, %cluster_ctarank; st.global.u32 [a], r;)"));
    const Outcome outcome = gpusim_by(machine_code(), "trace", path,
                                      "-o t --block 1 --arg 'int[6]' --dump 1=- " + options);
    return outcome.status == 0 ? replace_all(outcome.out, "\n", "") : outcome.err;
  };
  CHECK(ranks(".reqnctapercluster 2", "--grid 6") == "010101");
  CHECK(ranks("", "--grid 6 --cluster 3 -gencode arch=compute_90a,code=sm_90a") == "012012");
  CHECK_THAT(ranks("", "--grid 6 --cluster 4"), contains("do not divide its grid"));
  CHECK_THAT(ranks(".reqnctapercluster 2", "--grid 6 --cluster 3"),
             contains("compiled for (2, 1, 1)"));
}

TEST_CASE("A tensor map can be an argument") {
  if (skips_machine_code()) {
    return;
  }
  const ScratchFolder folder;
  const std::string path = folder.write("k.ptx", R"(.version 8.0
      .target sm_90
      .address_size 64
      .entry k(.param .align 64 .b8 from[128], .param .u64 to) {
        .shared .align 128 .b32 tile[8]; .shared .b64 full; .reg .b64 map, out; .reg .pred p;
        mov.b64 map, from; cvta.param.u64 map, map; ld.param.u64 out, [to];
        mbarrier.init.shared.b64 [full], 1; mbarrier.arrive.expect_tx.shared.b64 _, [full], 32;
        cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes
            [tile], [map, {4, 2}], [full];
        again: mbarrier.try_wait.parity.shared.b64 p, [full], 0; @!p bra again;
        cp.async.bulk.global.shared::cta.bulk_group [out], [tile], 32; })");
  const auto tile = [&](const std::string& map) {
    return dumped(machine_code(), path, "--block 1 --arg '" + map + "' --arg 'int[8]' --dump 2=-");
  };
  CHECK(tile("map+4x2:int[8,3]=iota") == "20 21 22 23 0 0 0 0");
  CHECK_THAT(tile("map+4x1:int[8,3]"), contains("'full'") && contains("it lacks 16 bytes"));
  CHECK_THAT(tile("map+16x2+swizzle32:int[8,3]"), contains("more than the swizzle's 32"));
  CHECK_THAT(tile("map+4:int[8,3]"), contains("write a tensor map as"));
}

TEST_CASE("A driver's value that is missing is named") {
  if (skips_machine_code()) {
    return;
  }
  const ScratchFolder folder;
  const std::string body = ".reg .b32 v; mov.u32 v, %envreg3; st.global.u32 [a], v;";
  CHECK_THAT(simulated(machine_code(), folder.write("k.ptx", ptx_kernel("", body)),
                       "--grid 1 --block 1 --arg 'int[1]'")["notes"]
                 .dump(),
             contains("c[0x0][0x4c]") && contains("is zero here"));
}

TEST_CASE("A loop that reads shared memory again after a barrier is not taken for a wait") {
  if (skips_machine_code()) {
    return;
  }
  const auto kernel = simulated(machine_code(), in_compiled("sm_90.cubin"),
                                "--kernel rereads --grid 1 --block 64 --arg 'float[64]' --arg 500");
  CHECK(kernel["metrics"]["shared.load.wavefronts"] == 1000);
  CHECK(kernel["notes"].empty());
}

TEST_CASE("Variables are loaded with their values and addresses, and can be set") {
  if (skips_machine_code()) {
    return;
  }
  const std::string file = GENERATE("k.ptx", "sm_80.cubin", "sm_90.cubin");
  INFO(file);
  const std::string launch = "variables --block 1 --arg 'float[1]' --arg 'long[1]' --dump 1=- ";
  CHECK(output_of(file, launch) == "32");
  CHECK(output_of(file, launch + "--symbol 'weights=float[]={7}' --symbol 'table=int[4]=iota'") ==
        "16");
  CHECK(output_of(file, launch + "--dump int:table=-") == "32 10 20 30 40");
}

TEST_CASE("A variable can start as the address of another") {
  if (skips_machine_code()) {
    return;
  }
  const ScratchFolder folder;
  const std::string variables =
      ".global .u32 t[3] = {5, 6, 7};\n.global .u64 q = generic(t) + 8;\n";
  const std::string body =
      ".reg .b64 b; .reg .b32 v; ld.global.u64 b, [q]; ld.u32 v, [b]; st.u32 [a], v;";
  const std::string path =
      folder.write("k.ptx", replace_all(ptx_kernel("", body), ".entry", variables + ".entry"));
  CHECK(dumped(machine_code(), path, "--block 1 --arg 'int[1]' --dump 1=-") == "7");
}

TEST_CASE("Only the variables that a kernel reaches are in its trace") {
  if (skips_machine_code()) {
    return;
  }
  const Outcome outcome =
      run_in(compiled(),
             "gpusim trace sm_90.cubin --kernel variables --grid 1 --block 4 --arg 'float[4]' "
             "--arg 'long[1]' -o v.gtrace && gpusim convert v.gtrace --to text -o -");
  CHECK_THAT(outcome.out, contains("name=\"table\"") || contains("name=table"));
  CHECK_THAT(outcome.out, !contains("unused"));
}

TEST_CASE("Whether a texture's integers are scaled comes from the PTX, or else must be said") {
  if (skips_machine_code()) {
    return;
  }
  const auto fetched = [](const std::string& file, const std::string& mode) {
    return output_of(file, "scaled_texel --block 1 --arg 'texture" + mode +
                               ":uchar[]={0,255}' --arg 'float[1]' --dump 2=-");
  };
  CHECK(fetched("k.ptx", "") == "1");
  CHECK(fetched("sm_80.cubin", "+scaled") == "1");
  CHECK_THAT(fetched("sm_90.cubin", ""), contains("'texture+scaled:'"));
}

TEST_CASE("A cubin's launch is checked as its source's is") {
  if (skips_machine_code()) {
    return;
  }
  CHECK(output_of("sm_90.cubin", "bounded --block 1 --arg 'int[1]' --arg -3 --dump 1=-") == "-3");
  CHECK_THAT(output_of("sm_90.cubin", "bounded --block 65 --arg 'int[65]' --arg 1"),
             contains("launch bounds allow 64"));
  CHECK_THAT(output_of("sm_90.cubin", "bounded --block 2 --arg 'int[1]' --arg 1"),
             contains("machine.cu:") && contains("thread (1, 0, 0)") && contains("out of bounds"));
  CHECK_THAT(output_of("sm_90.cubin", "bounded --block 1 --arg 'int[1]'"), contains("2 arguments"));
  CHECK_THAT(output_of("sm_90.cubin", "bonded --block 1"), contains("spin_lock("));
  CHECK_THAT(dumped({"", " --code ptx"}, in_compiled("sm_90.cubin"), "--block 1"),
             contains("has no PTX"));

  const ScratchFolder folder;
  const std::string whole = compiled().read("sm_90.cubin");
  for (const std::string& broken : {std::string(), std::string("text"), whole.substr(0, 4000)}) {
    CHECK_THAT(dumped(machine_code(), folder.write("k.cubin", broken), "--block 1"),
               contains("is not a whole cubin"));
  }
}

TEST_CASE("An instruction with no semantics is named with its line, if a thread reaches it") {
  if (skips_machine_code()) {
    return;
  }
  const ScratchFolder folder;
  const std::string path = folder.write(
      "k.ptx", ptx_kernel("",
                          ".reg .pred z; setp.eq.u64 z, a, 0; @z ret;\n.reg .b32 w; .reg .b64 h; "
                          "mov.u64 h, %clock64; txq.width.b32 w, [h]; st.global.u32 [a], w;"));
  CHECK(dumped(machine_code(), path, "--block 1 --arg 0").empty());
  CHECK_THAT(dumped(machine_code(), path, "--block 1 --arg 8"),
             contains("k.ptx:7:") && contains("TXQ") && contains("cannot execute"));
}

TEST_CASE("PTX is assembled however it was saved") {
  if (skips_machine_code()) {
    return;
  }
  const std::string line_end = GENERATE("\n", "\r\n", "\r");
  const ScratchFolder folder;
  const std::string text = "\xef\xbb\xbf// Größe\n" +
                           ptx_kernel("", ".loc 1 9 0\nst.global.u64 [a+8], a;") +
                           ".file 1 \"größe.cu\"\n";
  CHECK_THAT(dumped(machine_code(), folder.write("k.ptx", replace_all(text, "\n", line_end)),
                    "--block 1 --arg 'long[1]'"),
             contains("größe.cu:9:") && contains("out of bounds"));
}

TEST_CASE("Without machine code the PTX is interpreted, and the result says why") {
  const ScratchFolder folder;
  const std::string path = folder.write("k.ptx", ptx_kernel("", "st.global.u64 [a], a;"));
  const std::string launch = "--grid 1 --block 1 --arg 'long[1]'";
  CHECK_THAT(simulated(clang_alone(), path, launch)["notes"].dump(),
             contains("ptxas is not installed") && contains("micromamba create"));
  CHECK_THAT(gpusim_by(clang_alone(), "run", path, launch + " --code sass").err,
             contains("error: ptxas is not installed"));
  CHECK_THAT(gpusim_by(clang_alone(), "run", path, launch + " --code cuda").err,
             contains("sass or ptx, not 'cuda'"));
  if (skips_machine_code()) {
    return;
  }
  CHECK(simulated({}, path, launch)["notes"].empty());
  CHECK_THAT(simulated({}, path, launch + " --arch sm_75")["notes"].dump(), contains("not sm_75"));
  const std::string newer =
      folder.write("new.ptx", replace_all(folder.read("k.ptx"), "8.0", "99.0"));
  CHECK_THAT(simulated({}, newer, launch)["notes"].dump(), contains("ptxas refuses"));
}

TEST_CASE("A block must have the shape that .reqntid gives, and no more threads than .maxntid") {
  const ScratchFolder folder;
  const std::string required = folder.write("required.ptx", ptx_kernel(".reqntid 16, 2", ""));
  const std::string bounded = folder.write("bounded.ptx", ptx_kernel(".maxntid 16, 2", ""));
  CHECK(dumped({}, required, "--block 16,2 --arg 0").empty());
  CHECK_THAT(dumped({}, required, "--block 32 --arg 0"), contains("exactly '16,2,1'"));
  CHECK_THAT(dumped({}, required, "--block 16 --arg 0"), contains("exactly '16,2,1'"));
  CHECK(dumped({}, bounded, "--block 32 --arg 0").empty());
  CHECK_THAT(dumped({}, bounded, "--block 33 --arg 0"), contains("allow 32"));
}

TEST_CASE("A template's numbers are written without their types") {
  CHECK(dumped(clang_alone(), program_at("machine.cu"),
               "--kernel 'fill<int,256,-6>' --block 1 --arg 'int[1]' --dump 1=-") == "250");
}

}  // namespace
}  // namespace gpusim
