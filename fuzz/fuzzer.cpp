// libFuzzer's entry point. GPUSIM_FUZZ_TARGET names the parser.
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "base/temporary_folder.hpp"
#include "gpusim/error.hpp"
#include "targets.hpp"

namespace {

const gpusim::fuzz::Target& chosen_target() {
  const char* const name = std::getenv("GPUSIM_FUZZ_TARGET");
  for (const gpusim::fuzz::Target& target : gpusim::fuzz::targets()) {
    if (name != nullptr && target.name == name) {
      return target;
    }
  }
  throw std::invalid_argument("GPUSIM_FUZZ_TARGET must name a folder of fuzz/inputs");
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const gpusim::fuzz::Target& target = chosen_target();
  static const gpusim::TemporaryFolder folder;
  const std::filesystem::path input = folder.path() / "input";
  std::filesystem::remove(input);  // Emptying a file instead makes some file systems flush it.
  std::ofstream(input, std::ios::binary)
      .write(reinterpret_cast<const char*>(bytes), static_cast<std::streamsize>(size));
  try {
    target.read(input);
  } catch (const gpusim::InputError&) {
    // A proper refusal.
  }
  return 0;
}
