#include "report/launch_names.hpp"

#include "base/kernel_name.hpp"
#include "base/text.hpp"

namespace gpusim {

void LaunchNames::add(const KernelResult& result) {
  const KernelInfo& kernel = result.kernel;
  const auto [name, is_new] = names_.try_emplace(kernel.name);
  if (is_new) {
    name->second = printable(short_kernel_name(kernel.name));
  }
  launches_.emplace_back(name);
}

}  // namespace gpusim
