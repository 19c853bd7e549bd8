#include "toolchain/refusals.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace gpusim::toolchain {

bool is_cuda_symbol(std::string_view symbol) {
  constexpr std::string_view kPrefixes =
      "__cuda cuda cu cublas cufft curand cusolver cusparse cudnn cutensor cupti nccl npp nppi "
      "npps "
      "nvrtc nvtx nvml nvjpeg nv nvvm";
  const auto starts = [symbol](std::string_view prefix) {
    const char next = symbol.size() > prefix.size() ? symbol[prefix.size()] : ' ';
    return symbol.starts_with(prefix) && next >= 'A' && next <= 'Z';
  };
  return !symbol.starts_with("__cudaRegisterLinkedBinary") &&
         std::ranges::all_of(symbol, is_word_character) &&
         std::ranges::any_of(split_words(kPrefixes), starts);
}

std::string refusing_source(const Symbols& symbols) {
  std::string text = "extern \"C\" {\nvoid gpusim_refuse(const char*);\n";
  for (const std::string& symbol : symbols) {
    text += fmt::format("__attribute__((weak)) long {}() {{ {} return 0; }}\n", symbol,
                        symbol.starts_with("nvtx") ? "" : "gpusim_refuse(\"" + symbol + "\");");
  }
  return text + "}\n";
}

}  // namespace gpusim::toolchain
