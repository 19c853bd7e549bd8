// Inputs that are very large, or that only claim to be. docs/limits.md states the limits.

#include <dlfcn.h>
#include <lzma.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "cli/pitfalls/samples.hpp"
#include "trace/native/record_codec.hpp"
#include "trace/native/sections.hpp"

namespace gpusim::samples {
namespace {

constexpr long kKiBPerMiB = 1024;

/// AddressSanitizer pads every allocation, which adds a fifth to the memory of many small ones.
double sanitizer_padding() {
  return dlsym(RTLD_DEFAULT, "__asan_init") == nullptr ? 1.0 : 1.2;
}

/// The most that gpusim held, in KiB, in a run that must end with this status.
long peak_memory(const Workspace& workspace, const std::string& arguments, int wanted = 0) {
  // A process's peak starts at the size of the one that forked it, which would hide any growth
  // below this test's own size. So a small shell forks gpusim, and leaves it to be adopted here.
  REQUIRE(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
  // Huge pages would round each peak up by a varying number of megabytes.
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  // AddressSanitizer would otherwise keep what has been freed.
  const std::string process = workspace.output_of(
      "shell=$$; { while kill -0 $shell; do sleep 0.01; done\n"
      "ASAN_OPTIONS=quarantine_size_mb=0 exec gpusim " +
      arguments + " 2>errors; } &>/dev/null & echo $!");
  int status = 0;
  rusage usage{};
  REQUIRE(wait4(std::stoi(process), &status, 0, &usage) > 0);
  REQUIRE(prctl(PR_SET_CHILD_SUBREAPER, 0) == 0);
  CAPTURE(arguments, workspace.folder().read("errors"));
  CHECK((WIFEXITED(status) && WEXITSTATUS(status) == wanted));
  return usage.ru_maxrss;
}

/// How much more memory, in KiB, the second trace takes than the first.
long growth(const std::string& small, const std::string& large) {
  const Workspace workspace;
  workspace.folder().write("small", small);
  workspace.folder().write("large", large);
  const std::string options = " --csv /dev/null" + kSmallGpu;
  return peak_memory(workspace, "run large" + options) -
         peak_memory(workspace, "run small" + options);
}

std::string xz_of(const std::string& text) {
  std::vector<std::uint8_t> packed(lzma_stream_buffer_bound(text.size()));
  std::size_t size = 0;
  REQUIRE(lzma_easy_buffer_encode(1, LZMA_CHECK_CRC32, nullptr,
                                  reinterpret_cast<const std::uint8_t*>(text.data()), text.size(),
                                  packed.data(), &size, packed.size()) == LZMA_OK);
  return {packed.data(), packed.data() + size};
}

// Scattered addresses take 256 bytes an instruction in memory, and over 100 in a file.
const std::string kScatteredLoads = "load shared (lane+i)*(gid*i^i>>3)*2654435761>>7&0x7ffffffc";

TEST_CASE("Memory stays flat along one very long warp") {
  CHECK(growth(kScatteredLoads + " repeat 50000", kScatteredLoads + " repeat 300000") <
        8 * kKiBPerMiB);
}

TEST_CASE("Memory stays flat through a large grid") {
  const std::string body = " block 64\n" + kScatteredLoads + " repeat 10";
  CHECK(growth("kernel grid 2500" + body, "kernel grid 15000" + body) < 8 * kKiBPerMiB);
}

TEST_CASE("Each of 20,000 small kernels costs under 1 KiB") {
  const std::string kernel = "kernel small\nload 0x100 independent\n";
  const long kib = growth(repeated(kernel, 2000), repeated(kernel, 20000));
  CHECK(static_cast<double>(kib) < 18000 * sanitizer_padding());
}

TEST_CASE("A small file that unpacks to an enormous one is refused in little memory") {
  const Workspace workspace;
  std::string cause;
  SECTION("xz") {
    // Streams may follow each other, which spares this test the packing of 16 GiB.
    workspace.folder().write("bomb", repeated(xz_of(std::string(8 << 20, '\n')), 2048));
    cause = "over 5,000 times as many";
  }
  SECTION("zstd, in the events of a native trace") {
    SectionWriter writer(File::create(workspace.folder().path() / "bomb"), 1);
    const ByteBuffer events = encode_record(std::vector(50000, Event{.kind = Event::Kind::Memset}));
    for (int section = 0; section < 500; ++section) {
      writer.write_section(SectionKind::Events, events);
    }
    writer.end_section(writer.begin_section(), SectionKind::End);
    writer.close();
    cause = "too large";
  }
  CHECK(peak_memory(workspace, "info bomb", 2) < 256 * kKiBPerMiB);
  CHECK_THAT(workspace.folder().read("errors"), contains(cause));
}

TEST_CASE("Input that never ends is refused") {
  const auto [command, cause] = GENERATE(table<std::string, std::string>({
      {"run /dev/zero", "neither text nor"},
      {"run <(yes | tr -d '\\n')", "over 4 MiB"},
      {"run app.txt --config /dev/zero", "not UTF-8"},
      {"validate app.txt --against /dev/zero", "over 4 MiB"},
      {"calibrate --from /dev/zero -o gpu.toml", "over 4 MiB"},
      {"run zero.ptx" + kPtxLaunch, "must be a regular file"},
      {"run spin.ptx" + kPtxLaunch + "=file:/dev/zero", "not a regular file"},
      {"run <(echo repeat 2; yes exit)", "no 'end' within 262,144 lines"},
  }));
  const Workspace workspace;
  workspace.folder().write("app.txt", "load 0x100\n");
  workspace.folder().write("spin.ptx", kPtx);
  CHECK_THAT(workspace.refusal_of("ln -s /dev/zero zero.ptx; gpusim " + command), contains(cause));
}

TEST_CASE("Counts and nesting past their limits are refused") {
  const std::string ptx = kPtx.substr(0, kPtx.rfind('}'));
  std::string loops;
  for (int depth = 0; depth < 300; ++depth) {
    const std::string label = "L" + std::to_string(depth);
    loops = label + ": add.u32 %r, %r, 1;\n" + loops + "@%p bra " + label + ";\n";
  }
  const auto [command, content, cause] =
      GENERATE_COPY(table<std::string, std::string, std::string>({
          {"info input", "kernel grid 2000000000,60000\ncompute", "may have 1e+10"},
          {"run input", "kernel grid 50000000 block 4096\nload gid*gid*4", "cannot fit on an SM"},
          {"info input", "load " + repeated("(", 9999), "nested over 32"},
          {"info input", "load 1" + repeated("+1", 9999), "over 1000 operands"},
          {"info input", repeated("repeat 1\n", 99), "nested 16 deep"},
          {"convert input -o out/", "kernel grid 2000000000\nblock 0\nexit", "with no instruction"},
          {"config show input", "a = " + repeated("[", 99999), "nested"},
          {"config show input", repeated("a.", 99999) + "a = 1", "dots"},
          {"config show input", "{\"a\":" + repeated("[", 99999), "must be a result"},
          {"explain shared --index \"$(<input)\"", repeated("(", 9999), "nested over 64"},
          {"run input.ptx" + kPtxLaunch, ptx + repeated("{", 99999), "nested over 256"},
          {"run input.ptx --code ptx" + kPtxLaunch, ptx + loops + "}", "loops are nested over 256"},
      }));
  const Workspace workspace;
  workspace.folder().write("input", content);
  workspace.folder().write("input.ptx", content);
  CHECK_THAT(workspace.refusal_of("gpusim " + command), contains(cause));
}

}  // namespace
}  // namespace gpusim::samples
