// `gpusim trace` on a whole program, by every route from source to trace that there are tools for.

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "frontend/emulate/routes.hpp"

namespace gpusim {
namespace {

/// The program is compiled once, and its kernels are launched from that PTX.
class Student {
 public:
  explicit Student(Route by) : route(std::move(by)) {
    std::filesystem::copy("tests/frontend/emulate/programs/student.cu", folder.path());
    const std::string command =
        "gpusim trace student.cu --kernel transpose --grid 32,32 --block 32,8 --arg "
        "'float[1048576]' --arg 'float[1048576]' --arg 1024 -o t.gtrace --save-ptx student.ptx";
    first = run_in(folder, route.before + command + route.options);
  }

  Outcome launch(const std::string& kernel, const std::string& options) const {
    return run_in(folder,
                  "gpusim trace student.ptx --registers 32 -o out.gtrace --grid 1 --kernel '" +
                      kernel + "' " + options +
                      (route.executes_sass() ? " --code sass" : " --code ptx"));
  }

  /// What it writes to standard output, on one line.
  std::string output(const std::string& kernel, const std::string& options) const {
    const Outcome outcome = launch(kernel, options);
    std::vector<std::string> words;
    for (const std::string_view word : split_words(outcome.out)) {
      words.emplace_back(word);
    }
    return outcome.status == 0 ? join(words, " ") : outcome.err;
  }

  std::string error(const std::string& kernel, const std::string& options) const {
    const Outcome outcome = launch(kernel, options);
    return outcome.status == 2 ? outcome.err : "it ended with " + std::to_string(outcome.status);
  }

  /// "student.cu:N:" for the line that holds this text.
  std::string line_of(const std::string& text) const {
    const std::string source = folder.read("student.cu");
    const std::string before = source.substr(0, source.find(text));
    return "student.cu:" + std::to_string(std::ranges::count(before, '\n') + 1) + ":";
  }

  Route route;
  ScratchFolder folder;
  Outcome first;
};

const Student& student(const Route& route = clang_alone()) {
  static std::map<std::string, Student> compiled;
  return compiled.try_emplace(route.options, route).first->second;
}

std::string expected_math(double x) {
  std::vector<std::string> thousandths;
  for (const double result :
       {std::exp(x), std::log(x), std::sin(x), std::cos(100000 * x), std::pow(x, x), std::sqrt(x),
        std::erf(x / 4), 0.75 * std::numbers::pi, std::tanh(x), std::fmod(7 * x, 4), 1 / x,
        std::floor(-x), x - 1, std::round(x), 1.0}) {
    thousandths.push_back(std::to_string(std::lround(1000 * result)));
  }
  return join(thousandths, " ");
}

TEST_CASE("A whole program is traced, and the results say where they come from") {
  const Route route = GENERATE(from_range(routes()));
  const Student& program = student(route);
  INFO(route.options << ": " << program.first.err);
  REQUIRE(program.first.status == 0);
  CHECK((program.first.err.find("is an estimate") != std::string::npos) == route.options.empty());

  const auto report =
      nlohmann::json::parse(run_in(program.folder, "gpusim run t.gtrace --json -").out);
  const auto& metrics = report["kernels"][0]["metrics"];
  CHECK(metrics["global.load.sectors"] == 1048576 / 8);
  CHECK(metrics["global.store.sectors"] == 1048576 / 8);
  CHECK(metrics["shared.load.wavefronts"] == 1048576 / 32);
  const std::string screen = run_in(program.folder, "gpusim run t.gtrace").out;
  CHECK((screen.find("from PTX") == std::string::npos) == route.executes_sass());
  CHECK_THAT(screen, contains("student.cu:"));

  const Outcome wide = run_in(program.folder,
                              "gpusim run student.ptx --kernel wide --grid 1 --block 32 --arg "
                              "'float4[32]' --arg 'float4[32]' --json -");
  CHECK(nlohmann::json::parse(wide.out)["kernels"][0]["metrics"]["global.load.sectors"] == 16);
}

TEST_CASE("Kernels compute what they should") {
  const Route route = GENERATE(from_range(routes()));
  const Student& program = student(route);
  INFO(route.options);
  CHECK(program.output("scale", "--block 3 --arg 'float[4]=iota' --arg -1.5 --dump 1=-") ==
        "-0 -1.5 -3 3");
  CHECK(
      program.output("collatz", "--block 7 --arg 'int[7]' --arg 'uint[1]' --dump 1=- --dump 2=-") ==
      "0 1 7 2 5 8 16 127");
  CHECK(program.output("calls", "--block 6 --arg 'int[6]' --dump 1=-") == "5 8 13 -8 34 55");
  CHECK(program.output("generic", "--block 4 --arg 'int[4]=iota' --arg 'int[4]' --dump 2=-") ==
        "1 21 31 41");
  CHECK(program.output("switches", "--block 6 --arg 'int[12]=iota' --dump 1=-") ==
        "18 27 1 3 -11 99 6 7 8 9 10 11");
  CHECK(program.output("math<float>", "--block 1 --arg 2.5 --arg 'int[15]' --dump 2=-") ==
        expected_math(2.5));
  CHECK(program.output("math<double>", "--block 1 --arg 2.5 --arg 'int[15]' --dump 2=-") ==
        expected_math(2.5));
  CHECK(program.output("halves", "--block 1 --arg 'half[]={0,1.5,3}' --dump 1=-") == "4.75 1.5 3");
  for (const std::string type : {"half", "nv_bfloat16"}) {
    const std::string buffers = "--arg '" + type + "[1]' --arg '" + type + "[]={3,1,2,4,0.5,0.25}'";
    CHECK(program.output("pairs<__" + type + ", __" + type + "2>",
                         "--block 1 --dump 1=- --dump 2=- " + buffers) == "-3 3.5 2 1 0 0.5 0.25");
  }
  CHECK(program.output("splits", "--block 1 --arg 'float[5]=-6.5' --dump 1=-") ==
        "-6.5 -0.8125 24 -0.5 -6");
  CHECK(program.output("tile_sums", "--block 8 --arg 'int[2]' --dump 1=-") == "6 22");
  CHECK(program.output("tallies", "--block 3 --dump stock=- --dump float:totals=-") == "-1 3 1.5");
  CHECK(program.output("warps", "--block 64 --arg 'int[5]' --dump 1=-") == "348 22 7 3840 63");
  CHECK(program.output("few_lanes", "--block 4 --arg 'int[]={1,2,4,8}' --dump 1=-") == "3 2 4 8");
  CHECK(program.output("locks", "--block 96 --arg 'int[1]' --arg 'total=int[1]' --dump total=-") ==
        "96");
  CHECK(program.output("overwrites", "--block 64 --arg 'int[2]' --dump 1=-") == "12 12");
  CHECK_THAT(program.launch("hands_over", "--block 64 --arg 'int[2]'").err,
             contains("may be waiting"));
  CHECK(program.output("hands_over", "--block 64 --arg 'int[2]' --dump 1=-") == "7 8");
  CHECK(program.output("reverse",
                       "--block 64 --shared 12 --arg 'int[3]=iota' --arg 3 --dump 1=-") == "2 1 0");
  CHECK(program.output("weigh",
                       "--block 2 --arg '{short:3,double:0.5,row=float[2]}' --symbol bias=100 "
                       "--symbol 'fixed=int[1]=7' --dump row=-") == "108.5 142.5");
  CHECK(program.output("prints", "--block 2 --arg 2") ==
        "0: 0.00 and 10000000000% 1: 0.25 and 10000000000%");

  const auto sampled = [&](const std::string& modes) {
    return program.output("sample", "--block 3 --arg 'texture" + modes +
                                        ":float[4,2]=iota' --arg 'float[3]' --dump 2=-");
  };
  CHECK(sampled("") == "4 4 5");
  CHECK(sampled("+border") == "0 4 5");
  CHECK(sampled("+wrap+linear") == "6.25 4.25 5.25");
}

TEST_CASE("A thread that goes wrong is named, with its source line") {
  const Route route = GENERATE(from_range(routes()));
  const Student& program = student(route);
  INFO(route.options);
  CHECK_THAT(program.error("scale", "--block 40 --arg 'values=float[33]' --arg 2"),
             contains(program.line_of("*= factor") +
                      " thread (33, 0, 0) of block (0, 0, 0) reads 4 "
                      "bytes at offset 132 of 'values' in global memory: out of bounds"));
  CHECK_THAT(program.error("reverse", "--block 4 --arg 'int[4]' --arg 4"),
             contains(route.executes_sass() ? "its block's shared memory"
                                            : "'staged (sized by --shared)'"));
  CHECK_THAT(program.error("misaligned", "--block 1 --arg 'char[8]'"), contains("misaligned"));
  CHECK_THAT(
      program.error("prints", "--block 3 --arg 2"),
      contains("thread (2, 0, 0) of block (0, 0, 0) fails the assertion 'threadIdx.x < limit'"));
  CHECK_THAT(program.error("endless", "--block 1 --arg 'int[3]' --max-instructions 5000"),
             contains("5,000 warp instructions"));
  CHECK_THAT(program.error("allocates", "--block 1 --arg 0"),
             contains(program.line_of("malloc(4)")) && contains("null pointer"));
  CHECK_THAT(program.error("unsupported", "--block 1 --arg 0"),
             contains(program.line_of("txq.width")) &&
                 contains(route.executes_sass() ? "cannot execute" : "is not supported"));
}

TEST_CASE("A wrong argument list prints the signature") {
  const std::string arguments = GENERATE(
      "", "--arg 'float[4]' --arg 1 --arg 2", "--arg 5 --arg 1",
      "--arg 'float[4]' --arg 'float[4]'", "--arg 'flaot[4]' --arg 1", "--arg 'float[0]' --arg 1",
      "--arg 'float[4' --arg 1", "--arg 'float[4]=iotta' --arg 1", "--arg 'float[4]' --arg 1,5",
      "--arg 'float[4]' --arg 1e99", "--arg 'float[4]={1,2}' --arg 1",
      "--arg 'float[4]=file:none' --arg 1", "--arg 'float[4]=random(2,1)' --arg 1",
      "--arg 'float[1000000000000]' --arg 1", "--arg 'float[4]' --arg double:1");
  CHECK_THAT(student().error("scale", "--block 1 " + arguments),
             contains("The kernel is scale<float>(float*, float)"));
}

TEST_CASE("Other bad requests are refused, and leave no trace") {
  const Student& program = student();
  CHECK_THAT(program.error("transpos", "--block 1"),
             contains("transpose(float const*, float*, int)"));
  CHECK_THAT(program.error("math", "--block 1"), contains("math<double>(double, int*)"));
  CHECK_THAT(program.error("calls", "--block 64,32"), contains("2048 threads"));
  CHECK_THAT(program.error("calls", "--block 8:8"), contains("'8:8'"));
  CHECK_THAT(program.error("prints", "--block 1 --arg 3000000000"), contains("32 signed bits"));
  CHECK_THAT(program.error("prints", "--block 1 --arg 1 --dump 1=-"), contains("not a buffer"));
  CHECK_THAT(program.error("prints", "--block 1 --arg 1 --symbol bais=1"), contains("'bias'"));
  CHECK_THAT(program.error("prints", "--block 1 --arg 1 --symbol 'fixed=int[3]'"),
             contains("only 8"));
  CHECK_THAT(program.error("tallies", "--block 1 --dump totals=-"), contains("'float:totals=-'"));
  CHECK_THAT(program.error("weigh", "--block 1 --arg 'Row[4]'"), contains("takes no buffer"));
  CHECK_THAT(program.error("calls", "--block 1 --arg 'Row[4]'"), contains("array of structures"));

  const ScratchFolder folder;
  folder.write("bad.cu", "__global__ void bad() {\n  oops();\n}\n");
  const std::string command = "gpusim trace bad.cu --grid 1 --block 1 -o ";
  CHECK_THAT(run_in(folder, clang_alone().before + command + "t.gtrace").err,
             contains("bad.cu:2:") && contains("use nvcc"));
  CHECK(!std::filesystem::exists(folder.path() / "t.gtrace"));
  CHECK(run_in(folder, command + "bad.cu").status == 2);
  CHECK_THAT(folder.read("bad.cu"), contains("oops"));
}

TEST_CASE("Buffers come from files and seeds, and go back to files") {
  const Student& program = student();
  program.folder.write("in.csv",
                       "\xef\xbb\xbf"
                       "1, 2\r\n# a comment\r\n3,4e0");
  CHECK(program.launch("scale", "--block 4 --arg 'float[]=file:in.csv' --arg 2 --dump 1=raw")
            .status == 0);
  CHECK(program.output("scale", "--block 1 --arg 'float2[2]=file:raw' --arg 1 --dump 1=-") ==
        "2 4 6 8");

  CHECK_THAT(
      program.error("weigh",
                    "--block 1 --arg '{short:3,double:1,row=float[]=file:raw}' --dump row=raw"),
      contains("also an input"));

  for (const char* text : {"1,,2", "1,\"6,000\"", "1,5;2", "1,#REF!"}) {
    program.folder.write("bad.csv", text);
    CHECK_THAT(program.error("scale", "--block 1 --arg 'float[]=file:bad.csv' --arg 2"),
               contains("bad.csv:1:"));
  }

  const auto random = [&](const std::string& seed) {
    return program.output("switches",
                          "--block 1 --arg 'int[64]=random(100,103)' --dump 1=- " + seed);
  };
  CHECK(random("") == random("--seed 1"));
  CHECK(random("") != random("--seed 2"));
  CHECK_THAT(random(""), contains("100") && contains("102") && !contains("103"));
}

TEST_CASE("run takes source, macros, include folders and templates that are never launched") {
  const ScratchFolder folder;
  folder.write("my headers/index.h", "#define INDEX (threadIdx.x * STRIDE)\n");
  folder.write("größe 1.cu",
               "#include <index.h>\ntemplate <typename T>\n"
               "__global__ void clear(T* values) { values[INDEX] = 0; }\n");
  const Outcome outcome = run_in(
      folder,
      clang_alone().before +
          "gpusim run 'größe 1.cu' --kernel 'clear<double>' -DSTRIDE=2 -I 'my headers' --grid 1 "
          "--block 32 --arg 'double[64]' --json -");
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  CHECK(nlohmann::json::parse(outcome.out)["kernels"][0]["metrics"]["global.store.sectors"] == 16);
  CHECK_THAT(run_in(folder, clang_alone().before +
                                "gpusim run 'größe 1.cu' --kernel 'claer<int>' -DSTRIDE=2 -I 'my "
                                "headers' --grid 1 --block 1")
                 .err,
             contains("cannot instantiate 'claer<int>'"));
}

}  // namespace
}  // namespace gpusim
