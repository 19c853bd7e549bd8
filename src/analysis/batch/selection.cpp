#include "gpusim/selection.hpp"

#include <fmt/core.h>

#include <set>

#include "base/kernel_name.hpp"
#include "base/suggest.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim {
namespace {

/// Marks the kernels that pass a test, and says whether any did.
template <typename Test>
bool mark(const std::vector<KernelInfo>& kernels, std::vector<bool>& chosen, Test test) {
  bool any = false;
  for (std::size_t place = 0; place < kernels.size(); ++place) {
    if (test(kernels[place])) {
      chosen[place] = true;
      any = true;
    }
  }
  return any;
}

void mark_range(const std::vector<KernelInfo>& kernels, std::string_view range,
                std::vector<bool>& chosen) {
  const auto ends = parse_number_range(range);
  if (!ends) {
    throw InputError(quote(range) + " is no launch number or range, such as 3, 2-5 or 40-");
  }
  const auto in_range = [&](const KernelInfo& kernel) {
    return kernel.number >= ends->first && kernel.number <= ends->second;
  };
  if (!mark(kernels, chosen, in_range)) {
    throw InputError(fmt::format("no kernel has the number {}; the trace has {}, from {} to {}",
                                 quote(range), count_of(kernels.size(), "kernel"),
                                 kernels.front().number, kernels.back().number));
  }
}

void mark_name(const std::vector<KernelInfo>& kernels, const std::string& name,
               std::vector<bool>& chosen) {
  const auto is_called = [&](const KernelInfo& kernel) {
    return kernel.name == name || base_kernel_name(kernel.name) == name;
  };
  const auto has_it = [&](const KernelInfo& kernel) {
    return contains_ignoring_case(demangle(kernel.name), name) ||
           contains_ignoring_case(short_kernel_name(kernel.name), name);
  };
  if (mark(kernels, chosen, is_called) || mark(kernels, chosen, has_it)) {
    return;
  }
  std::set<std::string> names;
  for (const KernelInfo& kernel : kernels) {
    names.insert(base_kernel_name(kernel.name));
  }
  throw InputError(fmt::format("no kernel has {} in its name{}; 'gpusim info' lists them",
                               quote(name), did_you_mean(name, {names.begin(), names.end()})));
}

}  // namespace

std::vector<std::size_t> select_kernels(const std::vector<KernelInfo>& kernels,
                                        const std::vector<std::string>& choices) {
  if (kernels.empty()) {
    throw InputError("the trace has no kernel");
  }
  std::vector<bool> chosen(kernels.size(), choices.empty());
  for (const std::string& choice : choices) {
    const std::string numbers = choice.substr(choice.starts_with('#') ? 1 : 0);
    if (numbers.find_first_not_of("0123456789,- ") != std::string::npos) {
      mark_name(kernels, choice, chosen);
      continue;
    }
    for (const std::string_view range : split(numbers, ',')) {
      mark_range(kernels, range, chosen);
    }
  }
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < kernels.size(); ++place) {
    if (chosen[place]) {
      places.push_back(place);
    }
  }
  return places;
}

}  // namespace gpusim
