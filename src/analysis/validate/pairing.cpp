#include "validate/pairing.hpp"

#include <algorithm>
#include <list>
#include <map>

#include "base/kernel_name.hpp"
#include "base/text.hpp"

namespace gpusim {
namespace {

using Pairs = std::vector<std::optional<std::size_t>>;

/// With its template arguments, which tell apart two instances of one kernel.
std::string instance_name(const std::string& name) {
  std::string shortened = short_kernel_name(name);
  std::erase(shortened, ' ');
  return shortened;
}

bool same_shape(const KernelInfo& traced, const MeasuredKernel& measured) {
  return measured.grid.allows(traced.grid) && measured.block.allows(traced.block);
}

bool has_ellipsis(const std::string& name) {
  return name.ends_with("..") || name.ends_with("…");
}

/// Whether the measured name is the start of the traced one, followed by an ellipsis.
bool is_cut_short(const std::string& measured, const std::string& traced) {
  if (!has_ellipsis(measured)) {
    return false;
  }
  const std::string start = measured.substr(0, measured.find_last_not_of(".…") + 1);
  return demangle(traced).starts_with(start) ||
         base_kernel_name(traced).starts_with(base_kernel_name(start));
}

/// A trace of some launches, against a profile of them all: the numbers tell which they are.
std::optional<Pairs> pair_by_number(const std::vector<KernelInfo>& traced,
                                    const std::vector<MeasuredKernel>& measured) {
  Pairs pairs;
  for (const KernelInfo& kernel : traced) {
    const std::size_t place = kernel.number - 1;
    if (measured.size() <= traced.size() || place >= measured.size() ||
        (!pairs.empty() && place <= pairs.back()) || measured[place].id != std::to_string(place) ||
        measured[place].invocations ||
        base_kernel_name(measured[place].name) != base_kernel_name(kernel.name) ||
        !same_shape(kernel, measured[place])) {
      return std::nullopt;
    }
    pairs.emplace_back(place);
  }
  return pairs;
}

/// Pairs, in order, the launches still unpaired whose keys are equal and that `accept` allows.
/// A summary's row takes as many launches as it stands for.
template <typename Key, typename Accept>
void pair_by(Key key, Accept accept, const std::vector<KernelInfo>& traced,
             const std::vector<MeasuredKernel>& measured, Pairs& pairs) {
  std::vector<std::uint64_t> taken(measured.size());
  for (const std::optional<std::size_t>& partner : pairs) {
    if (partner) {
      ++taken[*partner];
    }
  }
  const auto is_free = [&](std::size_t place) {
    return taken[place] < measured[place].invocations.value_or(1);
  };
  std::map<std::string, std::list<std::size_t>> free;
  for (std::size_t place = 0; place < measured.size(); ++place) {
    if (is_free(place)) {
      free[key(measured[place].name)].push_back(place);
    }
  }
  for (std::size_t place = 0; place < traced.size(); ++place) {
    if (pairs[place]) {
      continue;
    }
    const KernelInfo& kernel = traced[place];
    std::list<std::size_t>& candidates = free[key(kernel.name)];
    const auto found = std::ranges::find_if(candidates, [&](std::size_t other) {
      return same_shape(kernel, measured[other]) && accept(measured[other].name, kernel.name);
    });
    if (found != candidates.end()) {
      pairs[place] = *found;
      ++taken[*found];
      if (!is_free(*found)) {
        candidates.erase(found);
      }
    }
  }
}

}  // namespace

Pairs pair_kernels(const std::vector<KernelInfo>& traced,
                   const std::vector<MeasuredKernel>& measured) {
  if (std::optional<Pairs> pairs = pair_by_number(traced, measured)) {
    return std::move(*pairs);
  }
  const auto always = [](const std::string&, const std::string&) { return true; };
  Pairs pairs(traced.size());
  pair_by(instance_name, always, traced, measured, pairs);
  pair_by(base_kernel_name, always, traced, measured, pairs);
  if (std::ranges::any_of(measured, has_ellipsis, &MeasuredKernel::name)) {
    pair_by([](const std::string&) { return std::string(); }, is_cut_short, traced, measured,
            pairs);
  }
  return pairs;
}

}  // namespace gpusim
