// `gpusim capture` from end to end. Scripts stand in for the program and the toolkit, and play back
// what the real ones produced on an H100.
#include <filesystem>

#include "support/catch.hpp"
#include "support/run_gpusim.hpp"

namespace gpusim {
namespace {

namespace fs = std::filesystem;

class Machine {
 public:
  Machine() {
    fs::copy("tests/frontend/capture/recorded", folder_.path() / "recorded",
             fs::copy_options::recursive);
    folder_.write("tracer.so", "");
    install("app", R"(cp recorded/child/* "$GPUSIM_SPOOL"; cat "$GPUSIM_SPOOL/request.txt" >>asked
                      echo "loaded $(basename "$CUDA_INJECTION64_PATH") for $*"; eval "$ENDING")");
    install("nvdisasm", "exit 1");
    install("nvidia-smi", "echo 'NVIDIA H100 80GB HBM3, 580.178.04'");
    install("ncu", R"(case "$*" in
                        --import*) cat recorded/child-counters.csv ;;
                        *) echo "$*" >profiled; while [ "$1" != --export ]; do shift; done; touch "$2"
                      esac)");
  }

  void install(const std::string& name, const std::string& script) const {
    fs::permissions(folder_.write("bin/" + name, "#!/bin/bash\n" + script + "\n"),
                    fs::perms::owner_all);
  }

  Outcome run(const std::string& command) const {
    return run_in(folder_,
                  "export PATH=$PWD/bin:$PATH GPUSIM_TRACER=tracer.so TMPDIR=$PWD/tmp\n"
                  "mkdir -p tmp\n" +
                      command);
  }

  std::string read(const std::string& name) const { return folder_.read(name); }
  bool has(const std::string& name) const { return fs::exists(folder_.path() / name); }
  bool is_tidy() const { return fs::is_empty(folder_.path() / "tmp"); }

 private:
  ScratchFolder folder_;
};

bool says(const std::string& text, const std::string& part) {
  UNSCOPED_INFO(text);
  return text.find(part) != std::string::npos;
}

}  // namespace

TEST_CASE("A program is captured, profiled and validated") {
  const Machine machine;
  const Outcome outcome = machine.run("gpusim capture -o a.gtrace --profile -- app -x 'y z'");
  CHECK(outcome.status == 0);
  CHECK(outcome.out == "loaded tracer.so for -x y z\n");
  CHECK(says(outcome.err, "wrote a.gtrace: 3 kernels of 3 launched, 184 warp instructions"));
  CHECK(says(machine.read("profiled"), "--clock-control none"));
  CHECK(says(machine.read("profiled"), "dram__bytes_read.sum"));
  CHECK(says(machine.read("profiled"), "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op"));
  CHECK(machine.is_tidy());
  // The profiler lists the child's launch last, and the saved table has it in the trace's order.
  CHECK(machine.run(R"(grep -o '([123], 1, 1)' a.h100.csv | tr -d '\n')").out ==
        "(1, 1, 1)(2, 1, 1)(3, 1, 1)");
  CHECK(says(machine.run("gpusim validate a.gtrace").out, "3 kernels"));
}

TEST_CASE("A kept spool gives the same trace again, with no toolkit") {
  const Machine machine;
  CHECK(machine.run("gpusim capture -o a.gtrace --keep-spool kept -- app").status == 0);
  CHECK_FALSE(machine.has("profiled"));
  CHECK(machine.run("rm bin/*; gpusim capture -o b.gtrace --from-spool kept").status == 0);
  CHECK(machine.run("cmp a.gtrace b.gtrace").status == 0);
  CHECK(says(machine
                 .run("touch bin/nvdisasm; chmod +x bin/*\n"
                      "gpusim capture -o a.gtrace --keep-spool kept -- true")
                 .err,
             "not empty"));
}

TEST_CASE("Cubins are disassembled, and one that cannot be costs only its launches") {
  const Machine machine;
  machine.install("app", R"(cd recorded; cp small/launch-8.events "$GPUSIM_SPOOL"
    cp staged.cubin "$GPUSIM_SPOOL/"`awk '/^recorded 8/ {print $3}' small/journal.txt`
    grep -E '^(process|(launch|recorded) [18] )' small/journal.txt >"$GPUSIM_SPOOL/journal.txt")");
  machine.install("nvdisasm", "grep -h -v resources $(grep -l text.staged recorded/small/*.sass)");
  const Outcome outcome = machine.run("gpusim capture -o a.gtrace --single-run -- app");
  CHECK(outcome.status == 1);
  CHECK(says(outcome.err, "Launch 1 (copy) is left out"));
  CHECK(says(machine.run("gpusim info a.gtrace").out, "14  1.00 KiB"));
  CHECK_FALSE(machine.has("profiled"));
}

TEST_CASE("The tracer is told what to record while the program waits") {
  const Machine machine;
  machine.install("app", R"(cp recorded/staged.cubin "$GPUSIM_SPOOL/m.cubin"; cd "$GPUSIM_SPOOL"
    flock --nonblock --shared questions.txt echo 'nobody answers'
    for kernel in absent staged; do
      printf 'plan m.cubin ' >>questions.txt; sleep 0.01; echo $kernel >>questions.txt
      timeout 60 bash -c 'until [ -e plan ]; do sleep 0.01; done'; cat plan; rm plan
    done)");
  machine.install("nvdisasm", R"(printf '%s\n' '.section .text.staged' \
    '/*0000*/ LDC R2, c[0x0][0x210] ;' '/*0010*/ LDS R0, [R2] ;' \
    '/*0020*/ ISETP.EQ.AND P0, PT, R0, RZ, PT ;' '/*0030*/ @P0 EXIT ;')");
  CHECK(machine.run("gpusim capture -o a.gtrace -- app").out ==
        "banks 0 0 0\nbanks 548 0 0\nload 1\n");
}

TEST_CASE("Pieces of records are packed while the program runs, and give the same trace") {
  const Machine machine;
  const Outcome outcome = machine.run(R"(gpusim capture -o a.gtrace -- app
    export ENDING='cd "$GPUSIM_SPOOL"; split -d -a1 -b 160 launch-2.events launch-2.events.
      rm launch-2.events; echo "pieces 2 3" >>journal.txt
      flock --nonblock --shared pieces.txt echo "nobody packs"
      printf "launch-2.events.%s\n" 0 2 >>pieces.txt
      timeout 60 bash -c "while ls launch-2.events.[02] &>/dev/null; do sleep 0.01; done"'
    gpusim capture -o b.gtrace --keep-spool kept -- app >said; cmp a.gtrace b.gtrace)");
  CHECK(outcome.status == 0);
  CHECK_FALSE(says(machine.read("said"), "nobody"));
  CHECK(machine.run("cd kept; echo launch-2*").out ==
        "launch-2.events.0.zst launch-2.events.1 launch-2.events.2.zst\n");
}

TEST_CASE("The program's exit status passes through, and a crash keeps the trace") {
  const Machine machine;
  CHECK(machine.run("ENDING='exit 7' gpusim capture -o a.gtrace -- app").status == 7);
  const Outcome crash = machine.run("ENDING='kill -KILL $$' gpusim capture -o b.gtrace -- app");
  CHECK(crash.status == 137);
  CHECK(says(crash.err, "signal 9"));
  CHECK(says(machine.run("gpusim info b.gtrace").out, "3 kernels"));
}

TEST_CASE("Ctrl-C ends only the program, and the trace is still written") {
  const Machine machine;
  const Outcome outcome = machine.run(
      "ENDING='sleep 0.2; kill -INT $PPID $$' env --default-signal=INT "
      "gpusim capture -o a.gtrace -- app");
  CHECK(outcome.status == 130);
  CHECK(says(outcome.err, "wrote a.gtrace: 3 kernels"));
}

TEST_CASE("Launches are listed and chosen") {
  const Machine machine;
  const Outcome list = machine.run("gpusim capture --list --kernel 'a b' --launches 2-3,9- -- app");
  CHECK(says(list.out, "     2     2     64       2  copy\n"));
  CHECK(says(machine.read("asked"), "list 1\n"));
  CHECK(says(machine.read("asked"), "pattern a b\n"));
  CHECK(says(machine.read("asked"), "range 2 3\nrange 9 18446744073709551615\n"));

  const Outcome last =
      machine.run("gpusim capture -o a.gtrace --last-of-each --buffer 1MiB -- app");
  CHECK(last.out == "loaded tracer.so for \n");
  CHECK(says(machine.read("asked"), "buffer 1048576\n"));
  CHECK(says(machine.read("asked"), "nth copy 2\n"));
}

TEST_CASE("Only --profile needs permission to profile") {
  const Machine machine;
  machine.install("ncu", "echo '==ERROR== ERR_NVGPUCTRPERM - no permission'; exit 1");
  const Outcome outcome = machine.run("gpusim capture -o a.gtrace -- app");
  CHECK(outcome.status == 0);
  CHECK(outcome.err.find("warning") == std::string::npos);
  const Outcome profiled = machine.run("gpusim capture -o b.gtrace --profile -- app");
  CHECK(profiled.status == 1);
  CHECK(says(profiled.err, "NVreg_RestrictProfilingToAdminUsers=0"));
  CHECK(machine.has("b.gtrace"));
  CHECK_FALSE(machine.has("b.h100.csv"));
}

TEST_CASE("Counters that cannot be read back do not cost the trace") {
  const Machine machine;
  const Outcome outcome = machine.run(
      "sed -i 's/--import\\*)/--import*demangled*) ;; &/' bin/ncu\n"
      "gpusim capture -o a.gtrace --profile -- app");
  CHECK(outcome.status == 1);
  CHECK(says(outcome.err, "could not print its report's counters"));
  CHECK(says(machine.run("gpusim info a.gtrace").out, "3 kernels"));
}

TEST_CASE("When nothing is captured, the message says why and an earlier trace stays") {
  const Machine machine;
  const Outcome unloaded = machine.run("echo old >a.gtrace; gpusim capture -o a.gtrace -- true");
  CHECK(unloaded.status == 1);
  CHECK(says(unloaded.err, "the tracer was never loaded"));
  CHECK(machine.read("a.gtrace") == "old\n");
  CHECK(says(machine
                 .run("rm bin/nvdisasm; PATH=$(dirname $(which gpusim)) CUDA_HOME=none "
                      "gpusim capture -o a.gtrace -- app")
                 .err,
             "install the CUDA toolkit"));
  if (!fs::exists("/dev/nvidiactl")) {
    machine.install("nvidia-smi", "exit 9");
    CHECK(says(machine.run("gpusim capture --list -- true").err, "no NVIDIA GPU was found"));
  }
  CHECK(machine.is_tidy());
}

TEST_CASE("The program is told where this machine's Sanitizer library is") {
  const Machine machine;
  machine.install("app", R"(echo "${LD_LIBRARY_PATH//$(pwd -P)/.}")");
  machine.install("compute-sanitizer", "exit 1");
  const auto capture = [&](const std::string& variables) {
    return machine.run("unset GPUSIM_SANITIZER_DIR LD_LIBRARY_PATH\n" + variables +
                       " gpusim capture --list -- app");
  };
  CHECK(says(capture("").err, "set GPUSIM_SANITIZER_DIR"));

  machine.run(
      "mkdir compute-sanitizer other; touch {compute-sanitizer,other}/libsanitizer-public.so");
  CHECK(capture("").out == "./compute-sanitizer\n");
  CHECK(capture("LD_LIBRARY_PATH=/own").out == "/own:./compute-sanitizer\n");
  CHECK(capture("GPUSIM_SANITIZER_DIR=other").out == "./other\n");
  CHECK_FALSE(says(capture("").err, "set GPUSIM_SANITIZER_DIR"));
}

TEST_CASE("Bad usage of capture is refused before the program runs") {
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"-o a.gtrace", "no program"},
      {"-- app", "--output"},
      {"-o a.gtrace -- ./absent", "'./absent'"},
      {"-o absent/a.gtrace -- app", "absent/a.gtrace"},
      {"-o - -- app", "needs a file"},
      {"-o bin/app -- bin/app", "also an input"},
      {"-o a.gtrace --kernel '(' -- app", "'('"},
      {"-o a.gtrace --launches 5-3 -- app", "'5-3'"},
      {"-o a.gtrace --launches 0 -- app", "'0'"},
      {"-o a.gtrace --launches 1,,2 -- app", "''"},
      {"-o a.gtrace --buffer 1KiB -- app", "1KiB"},
      {"-o a.gtrace --profile --single-run -- app", "cannot be used together"},
      {"-o a.gtrace --from-spool bin", "journal.txt"}};
  const Machine machine;
  for (const auto& [arguments, complaint] : rows) {
    CAPTURE(arguments);
    const Outcome outcome = machine.run("gpusim capture " + arguments);
    CHECK(outcome.status == 2);
    CHECK(says(outcome.err, complaint));
  }
  CHECK_FALSE(machine.has("asked"));
}

}  // namespace gpusim
