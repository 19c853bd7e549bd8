#include "toolchain/call_sites.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "frontend/toolchain/project.hpp"
#include "toolchain/source_code.hpp"

namespace gpusim::toolchain {
namespace {

std::string place_of(const std::string& source, const std::string& text) {
  const std::string before = source.substr(0, source.find(text));
  return "app é.cu:" + std::to_string(std::ranges::count(before, '\n') + 1);
}

TEST_CASE("Allocations are named after their variables, and launches are placed on their lines") {
  const std::string compiler = GENERATE("clang", "nvcc");
  if (!has_compiler(compiler) || !find_cuda_tool("addr2line")) {
    return;
  }
  INFO(compiler);
  const std::string source = read_text("tests/frontend/toolchain/programs/allocations.cu");
  Project project(compiler);
  project.folder.write("my work/app é.cu", "\xEF\xBB\xBF" + replace_all(source, "\n", "\r\n"));
  const std::filesystem::path executable = project.build({"my work/app é.cu"}).executable;

  CallSites sites(executable);
  std::vector<std::string> names;
  std::vector<std::string> launches;
  const std::string output = run_tool({executable}).text;
  for (const std::string_view line : split(trim(output), '\n')) {
    const std::vector<std::string_view> words = split_words(line);
    const auto backtrace =
        transformed(std::span(words).subspan(1), [](auto word) { return *parse_hex(word); });
    if (words[0] == "launch") {
      launches.push_back(sites.where(backtrace));
    } else {
      names.push_back(sites.variable(backtrace).empty() ? "?" : sites.variable(backtrace));
    }
  }

  std::vector<std::string> expected;
  for (const std::string_view line : split(source, '\n')) {
    if (const std::size_t mark = line.find("// expect "); mark != std::string_view::npos) {
      expected.emplace_back(line.substr(mark + 10));
    }
  }
  CHECK(join(names, " ") == join(expected, " "));
  CHECK(launches == std::vector{place_of(source, "plain<<<"), place_of(source, "generic<<<")});
}

TEST_CASE("A file with no debug information loses only the names") {
  const std::vector<std::uint64_t> backtrace{0x1234, 0};
  for (const char* file : {"/bin/sh", "/nowhere", "README.md"}) {
    CallSites sites(file);
    CHECK(sites.where(backtrace).empty());
    CHECK(sites.variable(backtrace).empty());
  }
}

std::string names_in(const std::string& line) {
  return join(transformed(SourceCode("int main() {\n" + line + "\n}").allocations_at(2),
                          &Destination::name),
              " ");
}

TEST_CASE("Thrust's containers are named, and its temporary storage is not") {
  CHECK(names_in("thrust::device_vector<int> d(n);") == "d");
  CHECK(names_in("thrust::device_vector<pair<int, int>> a(n, 1), b = host, c{3};") == "a b c");
  CHECK(names_in("keys.resize(n);") == "keys");
  CHECK(names_in("auto p = thrust::device_malloc<int>(n);") == "p");
  CHECK(names_in("auto v = thrust::device_vector<int>(n);") == "v");
  CHECK(names_in("float* p = pool_allocate(n);") == "p");
  CHECK(names_in("int sum = thrust::reduce(d.begin(), d.end());").empty());
  CHECK(names_in("puts(\"cudaMalloc(&x, 4);\");").empty());
}

TEST_CASE("A source that has been cut short is read safely") {
  const std::string source = read_text("tests/frontend/toolchain/programs/allocations.cu");
  for (std::size_t size = 0; size < source.size(); size += 3) {
    const std::string part = source.substr(0, size);
    const SourceCode code(part);
    const auto last = static_cast<std::uint32_t>(std::ranges::count(part, '\n') + 1);
    CHECK(code.allocations_at(last).size() <= 2);
    CHECK(code.calls_at(last, {"Array", Handover::By::Object}).size() <= 2);
    CHECK(code.calls_at(last + 1, {"make", Handover::By::Result}).size() <= 1);
  }
}

}  // namespace
}  // namespace gpusim::toolchain
