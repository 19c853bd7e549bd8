// What commands leave behind, when they end well and when they do not.

#include "cli/pitfalls/samples.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim::samples {
namespace {

namespace fs = std::filesystem;

const std::string kSweep = "sweep app.txt --vary sm.count=1,2 --store store";

/// Inputs for every command, and two folders that must end as they began: out/, with one old
/// file, and tmp/.
class Desk : public Workspace {
 public:
  Desk() {
    folder().write("app.txt", "kernel app\nload 0x100 stride 128\n");
    folder().write("app.h100.csv", counters_of("app"));
    folder().write("spin.ptx", kPtx);
    folder().write("out/old", "old");
    fs::create_directory(folder().path() / "tmp");
    fs::copy("traces/h100/latency_l1.gtrace", folder().path() / "real.gtrace");
    fs::copy("kernels/probes/results/h100.csv", folder().path() / "rows.csv");
    fs::copy("tests/frontend/capture/recorded/child", folder().path() / "spool");
  }

  void check_untouched() const {
    CHECK(output_of("find out tmp") == "out\nout/old\ntmp\n");
    CHECK(folder().read("out/old") == "old");
  }
};

/// A native trace that opens at once, and takes far longer to get through than a signal to arrive.
const std::string& endless_trace() {
  static const std::string bytes = [] {
    constexpr std::uint32_t kLength = 500;
    const ScratchFolder folder;
    TraceWriter trace(folder.path() / "trace");
    KernelWriter kernel(trace, {.name = "endless"}, AppendOrder::WarpByWarp);
    kernel.code().instructions.assign(kLength, {.opcode = "FADD"});
    for (int round = 0; round < 400'000; ++round) {
      kernel.append_run({}, 0, kLength, 1);
    }
    kernel.finish();
    trace.finish();
    return folder.read("trace");
  }();
  return bytes;
}

TEST_CASE("Ctrl-C or SIGTERM leaves no unfinished file or folder, and an old file as it was") {
  const auto [signal, command] = GENERATE(table<int, std::string>({
      {SIGINT, "run endless.gtrace --json out/old --html out/new.html --csv out/new.csv"},
      {SIGTERM, "validate endless.gtrace --against endless.csv --json out/old"},
      {SIGINT, "compare endless.gtrace --set sm.count=2 --json out/old"},
      {SIGINT, "sensitivity endless.gtrace --json out/old"},
      {SIGHUP, "info endless.gtrace --json out/old"},
      {SIGINT, "convert endless.gtrace -o out/old --to native"},
      {SIGTERM, "convert endless.gtrace -o out/new.txt"},
      {SIGINT, "convert endless.gtrace -o out/exported/"},
      {SIGINT,
       "trace spin.ptx --code ptx --grid 1 --block 32 --registers 8 --arg 1 --arg 'int[1]' "
       "--max-instructions 9000000000 --dump 2=out/dump.txt -o out/old"},
  }));
  const Desk desk;
  desk.folder().write("endless.gtrace", endless_trace());
  desk.folder().write("endless.csv", counters_of("endless"));
  // A shell's background job would ignore Ctrl-C.
  const Outcome outcome =
      desk.run("TMPDIR=tmp env --default-signal gpusim " + command +
               " &\nuntil ls -A out | grep -q part- || ! kill -0 $!; do sleep 0.01; done\n"
               "kill -" +
               std::to_string(signal) + " $!; wait $!");
  CAPTURE(command, outcome.err);
  CHECK(outcome.status == 128 + signal);
  desk.check_untouched();
}

TEST_CASE("A sweep that is stopped leaves no file, and no folder for its plots") {
  const int signal = GENERATE(SIGINT, SIGTERM, SIGKILL);
  const Desk desk;
  desk.folder().write("endless.gtrace", endless_trace());
  const Outcome outcome = desk.run(
      "TMPDIR=tmp env --default-signal gpusim sweep endless.gtrace --vary sm.count=1,2 "
      "--store store --csv out/old --html out/plots/page.html --svg out/plots 2>log &\n"
      "until grep -qs 'to simulate' log || ! kill -0 $!; do sleep 0.01; done\n"
      "kill -" +
      std::to_string(signal) + " $!; wait $!");
  CAPTURE(desk.folder().read("log"));
  CHECK(outcome.status == 128 + signal);
  desk.check_untouched();
}

TEST_CASE("A signal while another program runs leaves none of the folders made for it") {
  const std::string command =
      GENERATE("capture -o out/old -- nvcc", "calibrate -o out/old --keep-rows out/rows.csv",
               "trace kernel.cu --grid 1 --block 1 -o out/old");
  const Desk desk;
  desk.folder().write("kernel.cu", "");
  for (const std::string tool : {"nvcc", "nvdisasm", "nvidia-smi"}) {
    // Several may run at once, and a later one's parent may be gone. find may fail, as their
    // folders vanish while it reads.
    const std::string script = "#!/bin/sh\nmkdir first || exit\nfind tmp >seen\nkill -TERM $PPID\n";
    fs::permissions(desk.folder().write("bin/" + tool, tool == "nvcc" ? script : "#!/bin/sh\n"),
                    fs::perms::owner_all);
  }
  const Outcome outcome = desk.run(
      "PATH=$PWD/bin:$PATH TMPDIR=$PWD/tmp GPUSIM_TRACER=app.txt gpusim " + command + "; exit $?");
  CAPTURE(command, outcome.err);
  CHECK(outcome.status == 128 + SIGTERM);
  CHECK_THAT(desk.folder().read("seen"), contains("tmp/gpusim-"));
  desk.check_untouched();
}

TEST_CASE("A disk that fills up is a failure, and leaves no part of a file") {
  const std::string command = GENERATE(
      as<std::string>(), "run app.txt --json out/old", "run app.txt --html out/new.html",
      "validate app.txt --html out/old", "compare app.txt --set sm.count=2 --json out/old",
      "sensitivity app.txt --only sms --json out/old", kSweep + " --csv out/old",
      kSweep + " --workload-csv out/old", kSweep + " --json out/old", kSweep + " --html out/old",
      kSweep + " --svg out/new/plots", "convert real.gtrace -o out/old --to native",
      "convert real.gtrace -o out/new.txt", "convert real.gtrace -o out/exported/",
      "explain shared --index threadIdx.x --svg out/old", "calibrate --from rows.csv -o out/old",
      "capture --from-spool spool -o out/old",
      "trace spin.ptx --dump 2=out/dump.txt -o out/old" + kPtxLaunch);
  const Desk desk;
  if (command.starts_with(kSweep)) {
    REQUIRE(desk.run("gpusim " + kSweep).status == 0);  // So that it is not the store that fails.
  }
  // No file may grow past 1 KiB. Messages go through a pipe, which has no such limit.
  const Outcome outcome = desk.run("(ulimit -f 1; TMPDIR=tmp gpusim " + command + ") 2>&1 | cat");
  CAPTURE(command);
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.out, contains("cannot write") && contains("File too large"));
  desk.check_untouched();
}

TEST_CASE("An input is never overwritten, under whatever name") {
  const std::string command = GENERATE(
      as<std::string>(), "run app.txt --html ./app.txt", "run app.txt --csv soft",
      "run app.txt --csv hard", "run quoting.txt --html quoted.cu", "run - --json app.txt <app.txt",
      "run app.txt --config gpu.toml --json gpu.toml",
      "run app.txt --config gpu.toml --json base.toml",
      "explain shared --index 0 --config gpu.toml --svg base.toml",
      "run list --json list/kernel-1.traceg", "info list --json list/kernelslist.g",
      "convert list/kernelslist.g --to text -o list/kernel-1.traceg", "convert list -o list/",
      "compare app.txt list --json list/kernel-1.traceg",
      "compare app.txt --config h100 --config gpu.toml --json base.toml",
      "compare spin.ptx --set sm.count=2 --json spin.ptx" + kPtxLaunch,
      "sensitivity app.txt --json hard", "sensitivity app.txt --config gpu.toml --json base.toml",
      kSweep + " --html soft", kSweep + " --config gpu.toml --csv base.toml",
      kSweep + " --variant other:config=gpu.toml --json base.toml",
      "validate app.txt --json app.h100.csv", "validate app.txt --json suite.toml",
      "validate list --against sample.csv --html list/kernel-1.traceg",
      "calibrate --from rows.csv -o rows.csv", "capture --from-spool spool -o spool/journal.txt",
      "trace spin.ptx -o spin.ptx" + kPtxLaunch,
      "trace spin.ptx -o new.gtrace --dump 2=spin.ptx" + kPtxLaunch,
      "run spin.ptx --config gpu.toml --save-ptx base.toml" + kPtxLaunch,
      "run spin.ptx --config gpu.toml --dump 2=gpu.toml" + kPtxLaunch);
  const Desk desk;
  const ScratchFolder& folder = desk.folder();
  folder.write("base.toml", "sm.count = 2\n");
  folder.write("gpu.toml", "extends = 'base.toml'\n");
  folder.write("quoting.txt", "kernel k\nsource \"quoted.cu\"\nexit\n");
  folder.write("quoted.cu", "return;\n");
  folder.write("suite.toml", "held_out = []\n");
  folder.write("sample.csv", counters_of("sample"));
  folder.write("list/kernelslist.g", "kernel-1.traceg\n");
  folder.write("list/kernel-1.traceg", accel_sim({kAccelSimLoad}));
  const std::string checksums = "find . -type f -exec cksum {} + | sort";
  const std::string before = desk.output_of("ln -s app.txt soft; ln app.txt hard; " + checksums);
  CHECK_THAT(desk.refusal_of("gpusim " + command),
             contains("also an input") || contains("new or empty"));
  CHECK(desk.output_of(checksums) == before);
}

TEST_CASE("No two outputs of a command go to one place, under whatever names") {
  const std::string command = GENERATE(
      as<std::string>(), "run app.txt --json out/new --csv link/new",
      "run app.txt --html - --timeline /dev/stdout", "validate app.txt --json out/a --html out/a",
      "explain shared 0 --svg out/old --html out/../out/old",
      "trace spin.ptx -o out/old --dump 2=link/old" + kPtxLaunch,
      "trace spin.ptx -o out/new --save-ptx out/new" + kPtxLaunch,
      "trace spin.ptx -o - --dump 2=-" + kPtxLaunch,
      "trace spin.ptx -o out/new --dump 2=out/a --dump 2=out/a" + kPtxLaunch,
      "run spin.ptx --json out/new --dump 2=out/new" + kPtxLaunch,
      "run spin.ptx --csv - --save-ptx -" + kPtxLaunch, kSweep + " --csv out/a --json out/a",
      kSweep + " --csv out/new --svg out/new/", kSweep + " --csv store",
      kSweep + " --svg out/plots --csv out/plots/bars-sm.count.svg",
      "calibrate -o out/new --keep-rows out/new",
      "capture -o out/new --keep-spool out/new -- true");
  const Desk desk;
  CHECK_THAT(desk.refusal_of("ln -s out link; gpusim " + command), contains("two outputs"));
  desk.check_untouched();
}

TEST_CASE("Outputs may share a folder, or be thrown away together") {
  const Desk desk;
  desk.output_of("gpusim run app.txt --json /dev/null --csv /dev/null");
  desk.output_of("gpusim " + kSweep + " --svg store --csv store/all.csv 2>&1");
  CHECK_THAT(desk.output_of("ls store"), contains("all.csv") && contains("bars-sm.count.svg"));
}

TEST_CASE("A replaced file keeps its permissions, and a file that the shell opened is added to") {
  CHECK(Desk().output_of("chmod 600 out/old; echo first >log\n"
                         "gpusim info app.txt --json out/old >/dev/null\n"
                         "gpusim convert real.gtrace --to text -o /dev/stdout 2>&1 >>log | cat\n"
                         "stat -c %a out/old; head -2 log") == "600\nfirst\nversion 1\n");
}

}  // namespace
}  // namespace gpusim::samples
