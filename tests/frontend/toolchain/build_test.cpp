#include <algorithm>

#include "frontend/toolchain/project.hpp"
#include "toolchain/dependencies.hpp"

namespace gpusim::toolchain {
namespace {

TEST_CASE("A build is reused until something that it was made from changes") {
  if (!has_compiler("clang")) {
    return;
  }
  Project project;
  const std::string source =
      "#include <stdio.h>\n#include \"size.h\"\n#ifndef EXTRA\n#define EXTRA 0\n#endif\n"
      "int main() { printf(\"%d %s\", SIZE + EXTRA, __FILE__); }\n";
  const std::string path = project.folder.write("a/app.c", source);
  const std::string header = project.folder.write("my $include/size.h", "#define SIZE 1\n");
  project.options.flags = {"-I", project.folder.path() / "my $include"};
  CHECK(project.output_of({"a/app.c"}) == "1 " + path);
  CHECK(project.build({"a/app.c"}).inputs == Paths{path, header});
  CHECK_THAT(project.log, contains("needs no compiling"));

  const auto time = std::filesystem::last_write_time(header);
  project.folder.write("my $include/size.h", "#define SIZE 2\n");
  std::filesystem::last_write_time(header, time);
  CHECK(project.output_of({"a/app.c"}) == "2 " + path);

  project.folder.write("a/size.h", "#define SIZE 3\n");  // It hides the other.
  CHECK(project.output_of({"a/app.c"}) == "3 " + path);

  const std::string twin = project.folder.write("b/app.c", source);
  CHECK(project.output_of({"b/app.c"}) == "2 " + twin);
  project.options.flags.emplace_back("-DEXTRA=10");
  CHECK(project.output_of({"b/app.c"}) == "12 " + twin);
}

TEST_CASE(
    "CUDA, C++ and C are built together, and only a real call of a closed library is refused") {
  const std::string compiler = GENERATE("clang", "nvcc");
  if (!has_compiler(compiler)) {
    return;
  }
  INFO(compiler);
  Project project(compiler);
  project.options.flags = {"-lcublas", "-l", "cudart", "-lnvToolsExt", "-lm"};
  project.folder.write("app.cu", R"(
    #include <cublas_v2.h>
    #include <cutensor.h>
    #include <nvToolsExt.h>
    #include <stdio.h>
    extern "C" int in_c();
    void in_cpp();
    int forgets_to_return() { puts("old"); }
    int main(int, char** words) {
      nvtxRangePushA("all");
      cudaThreadSynchronize();
      forgets_to_return();
      in_cpp();
      printf("%d\n", in_c());
      cublasHandle_t handle;
      if (words[1][0] == 'b') cublasCreate(&handle);
      if (words[1][0] == 'p') cudaSetDevice(0);
    })");
  project.folder.write("new.cpp", R"(
    #include <cuda_runtime.h>
    consteval int two() { return 2; }
    void in_cpp() { if (make_int2(1, two()).y == 2) cudaDeviceSynchronize(); })");
  project.folder.write("old.c", "#include <cuda.h>\nin_c() { int new = sizeof 'x'; return new; }");
  const std::vector<std::string> sources{"app.cu", "new.cpp", "old.c"};
  const std::string output = "synchronised\nold\nsynchronised\n4\n";
  CHECK(project.output_of(sources) == output);
  CHECK_THAT(project.output_of(sources, "blas"), contains(output + "refused cublasCreate"));
  CHECK(project.output_of(sources, "plain") == output + "refused cudaSetDevice\n");
}

TEST_CASE("A program that cannot be built is told why") {
  if (!has_compiler("clang")) {
    return;
  }
  Project project;
  const auto refusal = [&](const std::string& name, const std::string& text) -> std::string {
    project.folder.write(name, text);
    try {
      project.build({name});
    } catch (const std::exception& error) {
      return error.what();
    }
    return "it was built";
  };
  CHECK_THAT(refusal("k.c", "void f() {}"),
             contains("no main()") && contains("--grid, --block and an --arg"));
  CHECK_THAT(refusal("a.cpp", "void solve(int);\nint main() { solve(1); }"),
             contains("nothing defines 'solve(int)'"));
  CHECK_THAT(refusal("b.cpp", "consteval int f() { return 1; }\nint main() { return typo; }"),
             contains("b.cpp:2:21: error") && !contains("consteval"));
  CHECK_THAT(refusal("c.c", "#include \"mine.h\"\n"), contains("'mine.h' file not found"));
  CHECK_THAT(refusal("d.cu", std::string("\xFF\xFEi\0n\0t\0", 8)), contains("save it as UTF-8"));
  CHECK_THAT(refusal("input.bin", "data"), contains("arguments go after --"));
  CHECK_THROWS_WITH(project.build({"k.c", "./k.c"}), contains("given twice"));
}

TEST_CASE("A rule for make gives back the paths that it escapes") {
  CHECK(prerequisites_of("a.o : my\\ work/a.cu \\\n  $$x\\#.h\n") ==
        Paths{"my work/a.cu", "$x#.h"});
  CHECK(prerequisites_of("").empty());
}

}  // namespace
}  // namespace gpusim::toolchain
