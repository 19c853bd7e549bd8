// Traces that are odd, saved carelessly or broken.

#include "cli/pitfalls/samples.hpp"

namespace gpusim::samples {
namespace {

class OneTrace : public Workspace {
 public:
  explicit OneTrace(const std::string& content) { folder().write("input", content); }

  std::string summary() const { return words_of(output_of("gpusim run input" + kSmallGpu)); }
  Json metrics() const {
    return Json::parse(run("gpusim run input --json -" + kSmallGpu).out)["kernels"][0]["metrics"];
  }

 private:
  static std::string words_of(const std::string& wrapped) {
    const auto words = split_words(wrapped);
    return join({words.begin(), words.end()}, " ");
  }
};

TEST_CASE("An opcode and an SM version that are new run, with one warning") {
  const std::string novel = "0010 ffffffff 1 R5 QUANTUM.X 1 R4 0 0";
  const OneTrace trace(accel_sim({kAccelSimLoad, novel, novel, novel}, 250));
  const std::string summary = trace.summary();
  CHECK_THAT(summary, contains("'QUANTUM.X' is unknown. It ran 3 times, and is timed as integer"));
  CHECK(summary.find("is unknown") == summary.rfind("is unknown"));
  CHECK(trace.metrics()["instructions"] == 4);
}

TEST_CASE("A trace from one GPU runs on another's config, with a note") {
  CHECK_THAT(OneTrace(accel_sim({kAccelSimLoad}, 70)).summary(), contains("compiled for sm_70"));
  CHECK_THAT(OneTrace(accel_sim({kAccelSimLoad}, 90)).summary(), !contains("compiled for"));
}

TEST_CASE("Empty masks, warps and blocks, odd addresses and a missing EXIT all run") {
  const Json metrics = OneTrace(accel_sim({
                                    "0000 00000000 1 R4 LDG.E 1 R2 4 1 0x0 0 0",
                                    "0010 00000000 0 STG.E 2 R2 R4 4 0 0",
                                    "0020 00000000 1 R6 LDS 1 R2 4 0 0",
                                    "0030 ffffffff 1 R5 LDC 0 0 0",
                                    "0040 00000001 1 R8 LDG.E.64 1 R2 8 0 0x701d 0",
                                }))
                           .metrics();
  CHECK(metrics["instructions"] == 5);
  CHECK(metrics["global.load.sectors"] == 2);  // The one lane straddles two.
  CHECK(metrics["l2.read.sectors"] == 2);
  CHECK(metrics["global.store.sectors"] == 0);
  CHECK(metrics["l2.write.sectors"] == 0);
  CHECK(metrics["shared.load.wavefronts"] == 0);
}

TEST_CASE(
    "A reader of any register of a wide result waits, though the trace names only the first") {
  const std::string producer = GENERATE("0000 ffffffff 1 R8 LDG.E.128 1 R2 16 1 0x7a00 16 0",
                                        "0000 ffffffff 1 R8 LDSM.16.M88.4 1 R2 16 1 0x0 16 0",
                                        "0000 ffffffff 1 R8 HMMA.16816.F32 3 R0 R4 R16 0 0");
  CAPTURE(producer);
  const auto cycles = [&producer](const std::string& source) -> int {
    const std::string next = "0020 ffffffff 1 R30 MUFU.RCP 1 R30 0 0";
    const std::string reader = "0010 ffffffff 1 R30 MUFU.RCP 1 " + source + " 0 0";
    return OneTrace(accel_sim({producer, reader, next, next})).metrics()["cycles"];
  };
  const int after_last = cycles("R11");
  CHECK(after_last == cycles("R8"));
  CHECK(after_last > cycles("R12"));
}

TEST_CASE("A file saved on Windows, in a folder with spaces and accents, gives the same result") {
  const std::string clean =
      GENERATE(as<std::string>(), "kernel k\nload 0x7a00 stride 8\n", "R 0x7a00\nW 0x7b00\n",
               "address,op\n0x7a00,R\n0x7b00,W\n", accel_sim({kAccelSimLoad}), kNvbit);
  CAPTURE(clean);
  const auto lines = split(trim(clean), '\n');
  const OneTrace trace(clean);
  trace.folder().write("mes données/été 1",
                       "\xef\xbb\xbf" + join({lines.begin(), lines.end()}, " \t\r\n\r\n"));
  trace.folder().write("mes données/petit gpu.toml",
                       "\xef\xbb\xbf[sm]\r\n\tcount = 2 \r\n\r\n[l2]\r\nsize = 1280 KB");
  const Json saved = trace.json_of("cd mes* && gpusim run 'été 1' --config 'petit gpu.toml'");
  CHECK(saved["kernels"][0]["metrics"] == trace.metrics());
  CHECK(saved["kernels"][0]["metrics"]["global.load.sectors"] > 0);
}

TEST_CASE("A launch's shape and size may be typed as gpusim prints them") {
  const Workspace workspace;
  workspace.folder().write("spin.ptx", kPtx);
  const Json kernel = workspace.json_of(
      "gpusim run spin.ptx --grid 2x3 --block 8,4 --shared 48KiB --registers 8 --arg 0 "
      "--arg 'int[1]'" +
      kSmallGpu)["kernels"][0];
  CHECK(kernel["grid"] == Json{2, 3, 1});
  CHECK(kernel["block"] == Json{8, 4, 1});
  CHECK(kernel["shared_bytes"] == 48 * 1024);
}

TEST_CASE("A broken trace gets status 2 with its file, line and cause, and no result") {
  const std::string whole = accel_sim({kAccelSimLoad, kAccelSimLoad});
  const auto [content, message] = GENERATE_COPY(table<std::string, std::string>({
      {whole.substr(0, whole.rfind("0x7a00")), "input:13: the line is cut off"},
      {whole.substr(0, whole.rfind("#BEGIN_TB")), "cut off"},
      {kNvbit + kNvbit.substr(0, kNvbit.size() - 20), "input:2: "},
      {"repeat 2\nload 0\n", "input:1: this 'repeat' has no 'end'"},
      {accel_sim({"0000 ffffffff 1 R4 LDG.E 1 R2 4 1 0x7O00 4 0"}), "'0x7O00'"},
      {"load 0x100\nload 0x2OO\n", "input:2: '0x2OO'"},
      {"R 0x100\nR 0x2OO\n", "input:2: expected a decimal or 0x address, not '0x2OO'"},
      {"kernel-1.traceg\n", "input:1: the kernel file 'kernel-1.traceg' is missing"},
      {"MemcpyHtoD,0x7000,64\n", "input: the trace has no kernel"},
      {"", "input: the trace has no kernel"},
      {"version 4\nload 0\n", "input:1: the text has version 4"},
      {std::string("\x89GTRACE\n\5\0\0\0", 12), "input: the trace has format version 5"},
      {std::string("\x89GTRACE\n\1\0\0\0KE", 14), "input: the trace is cut off"},
  }));
  const OneTrace trace(content);
  for (const std::string command : {"run input --json out", "convert input -o out.gtrace"}) {
    CHECK_THAT(trace.refusal_of("gpusim " + command), contains(message));
  }
  CHECK(trace.output_of("ls -A") == "input\n");
}

TEST_CASE("Every load at address 0 gets a warning") {
  const std::string at_zero = "0000 ffffffff 1 R4 LDG.E 1 R2 4 1 0x0 0 0";
  CHECK_THAT(OneTrace(accel_sim({at_zero, at_zero})).summary(), contains("the trace looks broken"));
  CHECK_THAT(OneTrace(accel_sim({at_zero, kAccelSimLoad})).summary(), !contains("broken"));
}

TEST_CASE("A block that cannot fit names the resource, the need and the limit") {
  const auto [launch, need, limit] = GENERATE(table<std::string, std::string, std::string>({
      {"block 1024 registers 72", "73728 registers", "65536"},
      {"shared 228KiB", "234496 bytes of shared memory", "233472"},
      {"block 4096 registers 8", "128 warps", "64"},
  }));
  CHECK_THAT(OneTrace("kernel big " + launch + "\ncompute\n").refusal_of("gpusim run input"),
             contains("big") && contains(need) && contains(limit));
}

TEST_CASE("Barriers that cannot complete stop the run, and each warp's wait is named") {
  const OneTrace trace(
      "kernel stuck grid 3 block 64\ncompute\n"
      "block 2 warp 0\nbarrier 1 pc 0x100\nblock 2 warp 1\nbarrier 2 pc 0x200\n");
  const Outcome outcome = trace.run("gpusim run input" + kSmallGpu);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, contains("block (2,0,0)") &&
                              contains("warp 0 at PC 0x0100 waits at barrier 1") &&
                              contains("warp 1 at PC 0x0200 waits at barrier 2"));
}

}  // namespace
}  // namespace gpusim::samples
