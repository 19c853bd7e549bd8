#include "advice/mend.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "isa/opcodes.hpp"
#include "sites/sites.hpp"

namespace gpusim::advice {

double Subject::per_busy_sm(double count) const {
  return count /
         static_cast<double>(std::clamp<std::uint64_t>(kernel.block_count(), 1, gpu.sm.count));
}

std::uint32_t Subject::blocks_per_sm(const KernelInfo& launch) const {
  return needs_of_block(launch, gpu, count_barriers(kernel.code())).most_blocks;
}

std::uint32_t Subject::place_of(const CodeSite& site) const {
  const auto found = std::ranges::find_if(code(), [&site](const Instruction& each) {
    return each.pc == site.pc && accesses_memory(each.operation);
  });
  return found == code().end() ? 0 : static_cast<std::uint32_t>(found - code().begin());
}

double Subject::busiest_use() const {
  // The rate of starting blocks rises with the number of blocks that an SM holds.
  const auto busiest = std::ranges::find_if(
      result.resources, [](const Share& use) { return use.key != "use.block_launch"; });
  return busiest == result.resources.end() ? 0 : busiest->percent;
}

bool belongs_to(const CodeSite& site, const Instruction& instruction) {
  return instruction.pc == site.pc ||
         (site.source_line != 0 && instruction.source_line == site.source_line &&
          mnemonic_of(instruction.opcode) == site.opcode);
}

std::string list_other_sites(const std::vector<CodeSite>& sites) {
  constexpr std::size_t kMostNamed = 3;
  std::vector<std::string> places;
  for (const CodeSite& site : sites) {
    if (const std::string place = location_of(site); std::ranges::count(places, place) == 0) {
      places.push_back(place);
    }
  }
  if (places.size() < 2) {
    return "";
  }
  places.erase(places.begin());
  const std::size_t unnamed = places.size() - std::min(places.size(), kMostNamed);
  places.resize(places.size() - unnamed);
  return " There is more at " + join(places, ", ") +
         (unnamed > 0 ? " and " + count_of(unnamed, "other place") : "") + ".";
}

}  // namespace gpusim::advice
