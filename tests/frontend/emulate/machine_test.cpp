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

TEST_CASE("A cluster is refused, and a driver's value that is missing is named") {
  if (skips_machine_code()) {
    return;
  }
  const ScratchFolder folder;
  CHECK_THAT(dumped(machine_code(), folder.write("k.ptx", ptx_kernel(".reqnctapercluster 2", "")),
                    "--block 1 --arg 0"),
             contains("cluster is not executed"));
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
                          ".reg .pred z; setp.eq.u64 z, a, 0; @z ret;\n.shared .b64 m; "
                          "mbarrier.init.shared.b64 [m], 1;"));
  CHECK(dumped(machine_code(), path, "--block 1 --arg 0").empty());
  CHECK_THAT(dumped(machine_code(), path, "--block 1 --arg 8"),
             contains("k.ptx:7:") && contains("SYNCS") && contains("cannot execute"));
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
