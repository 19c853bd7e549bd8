#include <fmt/core.h>

#include <algorithm>

#include "base/kernel_name.hpp"
#include "base/text.hpp"
#include "gpusim/capture.hpp"
#include "render/figures.hpp"
#include "render/layout.hpp"

namespace gpusim {

std::string launches_as_text(const std::vector<KernelInfo>& launches) {
  // Consecutive launches of one kernel with one shape share a row.
  const auto starts_row = [](const KernelInfo& before, const KernelInfo& next) {
    return next.number != before.number + 1 || next.name != before.name ||
           next.grid != before.grid || next.block != before.block || next.stream != before.stream;
  };
  Table table({{"Launch"}, {"Grid"}, {"Block"}, {"Stream"}, {"Kernel", Table::Align::Shrink}});
  for (auto first = launches.begin(); first != launches.end();) {
    const auto last =
        std::min(std::adjacent_find(first, launches.end(), starts_row), launches.end() - 1);
    table.add_row(
        {std::to_string(first->number) + (last != first ? fmt::format("-{}", last->number) : ""),
         format_shape(first->grid), format_shape(first->block), std::to_string(first->stream),
         printable(short_kernel_name(first->name))});
    first = last + 1;
  }
  return table.render();
}

}  // namespace gpusim
