#include "base/kernel_name.hpp"
#include "base/text.hpp"
#include "support/catch.hpp"

namespace gpusim {
namespace {

/// f(P<int, int>, P<that, that>, ...): each of `steps` parameters is twice as long as the last.
std::string doubling_name(unsigned steps) {
  std::string name = "_Z1f1PIiiE";
  for (unsigned step = 0; step < steps; ++step) {
    const std::string previous = {'S', "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[step], '_'};
    name.append("S_I").append(previous).append(previous).append("E");
  }
  return name;
}

TEST_CASE("a kernel's name is demangled and shortened") {
  const std::string name = "_ZN3lib5scaleIfLi4EEEvPT_";
  CHECK(demangle(name) == "void lib::scale<float, 4>(float*)");
  CHECK(short_kernel_name(name) == "scale<float, 4>");
  CHECK(base_kernel_name(name) == "scale");
  CHECK(demangle("f") == "f");
  CHECK(demangle("_Z9f") == "_Z9f");
}

TEST_CASE("a name with many references is demangled, unless it would be enormous") {
  CHECK(demangle(doubling_name(1)) == "f(P<int, int>, P<P<int, int>, P<int, int> >)");
  CHECK(demangle(doubling_name(8)).starts_with("f(P<int, int>, P<P<int, int>, P<int, int> >, P<"));
  for (const unsigned steps : {14U, 36U}) {
    CHECK(demangle(doubling_name(steps)) == doubling_name(steps));
  }
}

TEST_CASE("template parameters and packs cannot make a name enormous either") {
  // Each level is a type local to f<the level below>(T, T, T, T).
  const auto nested = [](unsigned levels) {
    std::string type = "i";
    for (unsigned level = 0; level < levels; ++level) {
      type = "Z1fI" + type + "EvT_T_T_T_E1A";
    }
    return "_Z1g" + type;
  };
  CHECK(demangle(nested(3)).starts_with("g(f<f<f<int>(int, int, int, int)::A>(f<int>(int, "));
  CHECK(demangle(nested(20)) == nested(20));

  // The demangler would search the whole of this pattern for a pack before it printed anything.
  const std::string expansion = "_Z1fDp1PIS_IiiE" + doubling_name(36).substr(10) + "E";
  CHECK(demangle(expansion) == expansion);
  CHECK(demangle("_Z1fIJicEEvDpPT_DpRS0_DpOS0_") ==
        "void f<int, char>(int*, char*, int&, char&, int&&, char&&)");
}

}  // namespace
}  // namespace gpusim
