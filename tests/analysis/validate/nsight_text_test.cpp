// The text that ncu prints by default, and its summaries.
#include <fmt/core.h>
#include <rapidcheck.h>

#include "base/kernel_name.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "gpusim/validate.hpp"
#include "support/catch.hpp"
#include "support/scratch_folder.hpp"
#include "validate/profile.hpp"

namespace gpusim {
namespace {

const std::string kSectors = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum";

Profile profile_of(const std::string& text) {
  const ScratchFolder folder;
  return read_profile(folder.write("ncu.txt", text));
}

Validation validated(const std::string& trace, const std::string& counters) {
  const ScratchFolder folder;
  const ValidationCase only{.name = "t",
                            .trace = folder.write("t.txt", trace),
                            .counters = folder.write("ncu.txt", counters)};
  return validate({.cases = {only}}, Config::load("h100"), {});
}

TEST_CASE("Default text is read from among the program's output and the profiler's advice") {
  const Profile profile = profile_of(R"(==PROF== Profiling "blur" - 0: 0%....100% - 9 passes
Image (4, 4)x(2, 2), done in 3,5 ms
[7] app@host
  void blur<(bool)1, 2>(float *, int) (2, 3, 1)x(64, 1, 1), Context 1, Stream 7, Device 0, CC 8.9
    Section: GPU Speed Of Light Throughput
    -------------- ------------- ------------
    Metric Name      Metric Unit Metric Value
    -------------- ------------- ------------
    SM Frequency   cycle/nsecond         1.09
    Elapsed Cycles         cycle       12,345
    Duration                  us         5.25
    # SMs                     SM          128
    -------------- ------------- ------------
    OPT   Est. Speedup: 50%
          Duration 2 times the ideal shows a problem.

  old(int, int), 2020-Mar-01 10:00:00, Context 1, Stream 7
    Section: Launch Statistics
    Grid Size                               1,024
    dram__bytes_read.sum         Kbyte       1.50 (0.50; 1.00)
    dram__bytes_write.sum                 (!) n/a
    device__attribute_display_name    NVIDIA RTX 4090
)");
  REQUIRE(profile.kernels.size() == 2);
  const MeasuredKernel& blur = profile.kernels[0];
  CHECK(blur.name == "void blur<(bool)1, 2>(float *, int)");
  CHECK(blur.grid.dimensions == Dim3{2, 3, 1});
  CHECK(blur.block.dimensions == Dim3{64, 1, 1});
  CHECK(blur.metrics.at("cycles").value == 12345);
  CHECK(blur.metrics.at("time_us").value == 5.25);
  const MeasuredKernel& old = profile.kernels[1];
  CHECK(old.name == "old(int, int)");
  CHECK(old.id == "1");
  CHECK(old.grid.volume == 1024U);
  CHECK(old.metrics.size() == 1);
  CHECK(old.metrics.at("dram.read.bytes").value == 1500);
  CHECK(profile.device.architecture == 89);
  CHECK(profile.device.sm_count == 128);
  CHECK(profile.device.name == "NVIDIA RTX 4090");
}

TEST_CASE("A counter's row that is cut off or damaged is an error") {
  const std::string launch = "f (1, 1, 1)x(32, 1, 1), Context 1, Stream 7\n";
  CHECK_THROWS_WITH(profile_of(launch + kSectors + " sector"), contains(":2: this row should end"));
  CHECK_THROWS_WITH(profile_of(launch + kSectors + " sector 1x6"), contains("'1x6' is not a"));
  CHECK_THROWS_WITH(
      profile_of("f (1, 1, 1)x(32, 1, 1), Invocations 2\n" + kSectors + " sector 1 2"),
      contains("a minimum, a maximum and an average"));
}

TEST_CASE("A summary's averages are compared with the mean of its launches") {
  const std::string trace =
      "kernel f grid 1 block 32\nload 0 stride 4\n"
      "kernel g grid 1 block 32\nload 0 stride 8\n"
      "kernel f grid 1 block 32\nload 0 stride 4 repeat 3\n";
  const std::string text = fmt::format(
      "  Device 0, CC 9.0\n    f() (1, 1, 1)x(32, 1, 1), Invocations 2\n {0} sector 4.00 12.00 "
      "8.00\n"
      "  g(), Block Size 32, Grid Size 1, Device 0, 5 invocations\n {0} sector 8.00 8.00 8.00\n",
      kSectors);
  const std::string csv = fmt::format(
      "Kernel Name,Grid Size,Invocations,Metric Name,Metric Unit,Minimum,Maximum,Average\n"
      "f(),7,1,{0},sector,1,1,1\nf(),1,2,{0},sector,4,12,8\ng(),1,5,{0},sector,8,8,8\n",
      kSectors);
  for (const std::string& counters : {text, csv}) {
    const Validation validation = validated(trace, counters);
    REQUIRE(validation.kernels.size() == 2);
    CHECK(validation.kernels[1].label == "t #1 (mean of 2)");
    for (const KernelValidation& kernel : validation.kernels) {
      CHECK(kernel.checks.at(0).simulated == 8);
      CHECK(kernel.checks.at(0).measured == 8);
    }
    CHECK_THAT(validation.warnings.at(0), contains("of 5 launches, of which the trace has 1"));
  }
}

TEST_CASE("Every spelling of an unnamed namespace is dropped from a kernel's name") {
  for (const std::string name :
       {"unnamed>::blur(float *)", "void unnamed>::blur<unnamed>::Box>(float *)",
        "app::<unnamed>::blur", "{anonymous}::blur(float*)", "_ZN3app12_GLOBAL__N_14blurEPf"}) {
    CHECK(base_kernel_name(name) == "blur");
  }
}

TEST_CASE("Text gives back what was written, in any spacing, locale and encoding") {
  CHECK(rc::check([] {
    const auto counts = *rc::gen::nonEmpty(
        rc::gen::container<std::vector<std::uint32_t>>(rc::gen::arbitrary<std::uint32_t>()));
    const std::string gap = *rc::gen::element<std::string>(" ", "     ", "\t");
    const std::string mark = *rc::gen::element<std::string>("", ",", ".", " ", "'");
    const std::string end = *rc::gen::element<std::string>("\n", "\r\n", " \n\n");
    std::string text;
    for (const std::uint32_t count : counts) {
      text += fmt::format(
          "k<1, 2>(int) (1, 1, 1)x(32, 1, 1), Context 1, Stream 7{0}{1}{2}sector{2}{3}{0}", end,
          kSectors, gap, replace_all(with_thousands(count), ",", mark));
    }
    std::string utf16 = "\xff\xfe";
    for (const char letter : text) {
      utf16 += {letter, '\0'};
    }
    const Profile profile = profile_of(*rc::gen::element(text, utf16));
    RC_ASSERT(profile.kernels.size() == counts.size());
    for (std::size_t place = 0; place < counts.size(); ++place) {
      RC_ASSERT(profile.kernels[place].metrics.at("global.load.sectors").value == counts[place]);
    }
  }));
}

}  // namespace
}  // namespace gpusim
