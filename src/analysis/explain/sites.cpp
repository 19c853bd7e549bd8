#include "explain/sites.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/bits.hpp"
#include "sm/decoded_kernel.hpp"
#include "trace/kernel_walk.hpp"

namespace gpusim::explain {
namespace {

constexpr std::uint64_t kSampledRequests = 256;
/// A sample ends after this many instructions, once it has met every site.
constexpr std::uint64_t kSampledInstructions = 100'000;

/// Of two executions that waste as much, the one with more lanes shows the pattern better.
void keep_worse(Site& site, const WarpAccess& access, const Cost& cost, const WarpId& warp) {
  if (std::pair(cost.excess(), count_bits(access.mask)) >
      std::pair(site.worst_cost.excess(), count_bits(site.worst.mask))) {
    site.worst = access;
    site.worst_cost = cost;
    site.worst_warp = warp;
  }
}

/// The sites of each instruction of the code, with nothing counted yet.
std::vector<std::vector<Site>> blank_sites(const KernelCode& code, const GpuConfig& gpu,
                                           const InstructionFilter& chosen) {
  const DecodedKernel decoded(code, gpu);
  std::vector<std::vector<Site>> sites(code.instructions.size());
  for (std::uint32_t place = 0; place < sites.size(); ++place) {
    const Instruction& instruction = code.instructions[place];
    if (instruction.address_sets == 0 || instruction.bytes == 0 || !chosen(instruction)) {
      continue;
    }
    const BankAccess kind = decoded.instructions()[place].bank_access;
    sites[place].push_back(
        {.instructions = {place},
         .worst = {.space = instruction.space,
                   .kind = kind,
                   .bytes = instruction.bytes,
                   .bypasses_l1 = instruction.cache_policy == CachePolicy::BypassL1}});
    if (instruction.address_sets == 2) {
      sites[place].push_back({.instructions = {place},
                              .address_set = 1,
                              .worst = {Space::Shared, BankAccess::Store, instruction.bytes}});
    }
  }
  return sites;
}

}  // namespace

WarpAccess with_addresses(const WarpAccess& like, const LaneAddresses& addresses) {
  WarpAccess access{like.space, like.kind, like.bytes, addresses.mask, {}, like.bypasses_l1};
  for (const unsigned lane : SetBits(addresses.mask)) {
    access.addresses[lane] = addresses[lane];
  }
  return access;
}

std::vector<Site> find_sites(const KernelReader& kernel, const GpuConfig& gpu,
                             const InstructionFilter& chosen, Survey survey) {
  std::vector<std::vector<Site>> by_instruction = blank_sites(kernel.code(), gpu, chosen);
  std::size_t unmet = 0;
  for (const std::vector<Site>& sites : by_instruction) {
    unmet += sites.size();
  }
  const Hardware hardware = hardware_of(gpu);
  const bool samples = survey == Survey::Sample;
  std::uint64_t walked = unmet == 0 ? kSampledInstructions : 0;
  for (ExecutionCursor cursor(kernel); !cursor.done(); cursor.advance()) {
    if (samples && ++walked > kSampledInstructions && unmet == 0) {
      break;
    }
    for (Site& site : by_instruction[cursor->instruction]) {
      const LaneAddresses& addresses = cursor->address_sets[site.address_set];
      if (cursor->mask == 0 || addresses.mask == 0 ||
          (samples && site.requests == kSampledRequests)) {
        continue;
      }
      const WarpAccess access = with_addresses(site.worst, addresses);
      const Cost cost = access.cost(hardware);
      unmet -= site.requests++ == 0 ? 1 : 0;
      site.total += cost;
      keep_worse(site, access, cost, cursor->warp);
    }
  }
  std::vector<Site> found;
  for (const std::vector<Site>& sites : by_instruction) {
    std::ranges::copy_if(sites, std::back_inserter(found),
                         [](const Site& site) { return site.requests > 0; });
  }
  return found;
}

std::vector<Site> merge_by_line(const std::vector<Site>& sites, const KernelCode& code) {
  using Key = std::tuple<std::uint32_t, std::uint32_t, std::uint32_t, std::string_view, Space>;
  std::map<Key, std::size_t> places;
  std::vector<Site> merged;
  for (const Site& site : sites) {
    const Instruction& instruction = code.instructions[site.instructions.front()];
    const Key key(instruction.source_file, instruction.source_line,
                  instruction.source_line == 0 ? instruction.pc : 0, instruction.opcode,
                  site.worst.space);
    const auto [entry, is_new] = places.emplace(key, merged.size());
    if (is_new) {
      merged.push_back(site);
      continue;
    }
    Site& whole = merged[entry->second];
    whole.instructions.push_back(site.instructions.front());
    whole.requests += site.requests;
    whole.total += site.total;
    keep_worse(whole, site.worst, site.worst_cost, site.worst_warp);
  }
  return merged;
}

}  // namespace gpusim::explain
