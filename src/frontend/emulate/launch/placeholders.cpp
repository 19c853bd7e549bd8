#include "emulate/launch/placeholders.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/text.hpp"

namespace gpusim::ptx {
namespace {

/// How the names of the toolkit's headers start, of those that come with its samples, and of
/// PyTorch's.
constexpr std::string_view kHeaderPrefixes =
    "cuda cub/ thrust/ cooperative_groups/ cublas cufft curand cusolver cusparse cudnn cutensor "
    "cupti cufile cuComplex.h nccl npp nvToolsExt nvtx3/ nvml nvrtc nvjpeg nvfunctional mma.h sm_ "
    "crt/ device_ driver_ texture_ surface_ channel_descriptor.h common_functions.h host_defines.h "
    "host_config.h library_types.h helper_functions.h helper_string.h cutil torch/ ATen/ c10/ "
    "pybind11/";
/// A capital or an underscore follows each of these in the names of a library.
constexpr std::string_view kNamePrefixes =
    "cuda make_cuda cu CUDA CU cublas CUBLAS cufft CUFFT curand CURAND cusolver CUSOLVER cusparse "
    "CUSPARSE cudnn CUDNN cutensor CUTENSOR nccl nvtx NVTX nvml NVML nvrtc NVRTC";
/// The names that follow no such rule.
constexpr std::string_view kOtherTypes =
    "CUresult CUdevice CUcontext CUmodule CUfunction CUstream CUevent CUdeviceptr cufftHandle "
    "cufftResult cufftType cudaDataType";

bool is_listed(std::string_view list, std::string_view name) {
  return std::ranges::count(split_words(list), name) > 0;
}

bool is_toolkit_header(std::string_view name) {
  const auto starts = [name](std::string_view prefix) { return name.starts_with(prefix); };
  return name.find("..") == std::string_view::npos && !name.ends_with('/') &&
         name != "cuda_runtime.h" && std::ranges::any_of(split_words(kHeaderPrefixes), starts);
}

bool is_toolkit_name(std::string_view name) {
  const auto starts = [name](std::string_view prefix) {
    const char next = name.size() > prefix.size() ? name[prefix.size()] : ' ';
    return name.starts_with(prefix) && (next == '_' || (next >= 'A' && next <= 'Z'));
  };
  return is_listed(kOtherTypes, name) || std::ranges::any_of(split_words(kNamePrefixes), starts);
}

/// How clang, gcc or nvcc words an error: the text before the name, and the text after it.
struct Wording {
  std::string_view before;
  std::string_view after;
};

using Wordings = std::initializer_list<Wording>;

std::vector<std::string> names_in(std::string_view errors, Wordings wordings) {
  std::vector<std::string> names;
  for (const std::string_view line : split(errors, '\n')) {
    for (const auto& [before, after] : wordings) {
      if (const std::size_t place = line.find(before); place != std::string_view::npos) {
        const std::string_view rest = line.substr(place + before.size());
        if (const std::size_t end = rest.find(after); end != std::string_view::npos) {
          names.emplace_back(rest.substr(0, end));
        }
      }
    }
  }
  return names;
}

bool mentions(std::string_view name, std::string_view words) {
  return std::ranges::any_of(split_words(words), [name](std::string_view word) {
    return name.find(word) != std::string_view::npos;
  });
}

}  // namespace

bool Placeholders::learn_from(std::string_view errors) {
  bool learned = false;
  for (const std::string& header :
       names_in(errors, {{"error: '", "' file not found"}, {"error: ", ": No such file"}})) {
    learned = (is_toolkit_header(header) && headers_.insert(header).second) || learned;
  }
  if (!has_stand_ins_ && headers_.empty()) {
    return learned;
  }
  const auto learn = [&](Wordings wordings, bool of_types) {
    for (const std::string& name : names_in(errors, wordings)) {
      const bool is_type = of_types || name.ends_with("_t") || is_listed(kOtherTypes, name);
      learned = (is_toolkit_name(name) && is_type_.emplace(name, is_type).second) || learned;
    }
  };
  learn({{"unknown type name '", "'"}, {"error: '", "' does not name a type"}}, true);
  learn({{"undeclared identifier '", "'"},
         {"identifier \"", "\" is undefined"},
         {"error: '", "' was not declared"}},
        false);
  return learned;
}

std::string Placeholders::declarations() const {
  std::string text = is_type_.empty() ? "" : "#include <gpusim_placeholder.h>\n";
  // A status may label a case of a switch, so each is a constant of its own, past the runtime's.
  unsigned status = 1000;
  for (const auto& [name, is_type] : is_type_) {
    if (is_type) {
      const bool is_status = mentions(name, "Status Result result Return");
      text += fmt::format("using {} = {};\n", name, is_status ? "int" : "__gpusim_placeholder");
    } else if (mentions(name, "SUCCESS Success _STATUS_ _ERROR_ cudaError")) {
      text += fmt::format("constexpr auto {} = cudaError_t({});\n", name, status++);
    } else if (name.ends_with("String") && !name.starts_with("cuGet")) {
      text += fmt::format("#define {} __gpusim_placeholder_text\n", name);
    } else {
      text += fmt::format("static __gpusim_placeholder {0}(\"{0}\", {1});\n", name,
                          name.starts_with("nvtx") || name.starts_with("NVTX"));
    }
  }
  return text;
}

}  // namespace gpusim::ptx
