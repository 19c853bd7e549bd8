#include "explain/survey.hpp"

#include <algorithm>

#include "base/bits.hpp"
#include "base/text.hpp"
#include "trace/kernel_walk.hpp"

namespace gpusim::explain {
namespace {

constexpr std::uint64_t kSampledRequests = 256;
/// A sample ends after this many instructions, once it has met every site.
constexpr std::uint64_t kSampledInstructions = 100'000;

/// Of two executions that waste as much, the one with more lanes shows the pattern better.
void keep_worse(TracedSite& site, const WarpAccess& access, const AccessCost& cost,
                const WarpId& warp) {
  if (std::pair(cost.excess(), count_bits(access.mask)) >
      std::pair(site.worst_cost.excess(), count_bits(site.worst.mask))) {
    site.worst = access;
    site.worst_cost = cost;
    site.worst_warp = warp;
  }
}

/// The sites of each instruction of the code, with nothing counted yet.
std::vector<std::vector<TracedSite>> blank_sites(const KernelCode& code,
                                                 const InstructionFilter& chosen) {
  std::vector<std::vector<TracedSite>> sites(code.instructions.size());
  for (std::uint32_t place = 0; place < sites.size(); ++place) {
    const Instruction& instruction = code.instructions[place];
    if (!has_lane_addresses(instruction) || !chosen(instruction)) {
      continue;
    }
    const auto add = [&](unsigned address_set, const WarpAccess& access) {
      const CodeSite site{printable(instruction.opcode), std::string(name_of(access.space)),
                          file_of(instruction, code), instruction.source_line, instruction.pc};
      sites[place].push_back({site, {place}, address_set, access});
    };
    add(0, {.space = instruction.space,
            .kind = bank_access_of(instruction),
            .bytes = instruction.bytes,
            .bypasses_l1 = instruction.cache_policy == CachePolicy::BypassL1,
            .counts_lanes = instruction.counts_lanes});
    if (instruction.address_sets == 2) {
      add(1, {Space::Shared, BankAccess::Store, instruction.bytes});
    }
  }
  return sites;
}

}  // namespace

void TracedSite::add(const TracedSite& other) {
  CodeSite::add(other);
  code_indices.insert(code_indices.end(), other.code_indices.begin(), other.code_indices.end());
  keep_worse(*this, other.worst, other.worst_cost, other.worst_warp);
}

bool has_lane_addresses(const Instruction& instruction) {
  return instruction.address_sets > 0 && accesses_memory(instruction.operation) &&
         instruction.space != Space::Cluster;
}

std::string file_of(const Instruction& instruction, const KernelCode& code) {
  const bool known = instruction.source_file < code.source_files.size();
  return known ? code.source_files[instruction.source_file] : "";
}

WarpAccess with_addresses(const WarpAccess& like, const LaneAddresses& addresses) {
  WarpAccess access{like.space, like.kind,        like.bytes,       addresses.mask,
                    {},         like.bypasses_l1, like.counts_lanes};
  for (const unsigned lane : SetBits(addresses.mask)) {
    access.addresses[lane] = addresses[lane];
  }
  return access;
}

std::vector<TracedSite> find_sites(const KernelReader& kernel, const GpuConfig& gpu,
                                   const InstructionFilter& chosen, Survey survey) {
  std::vector<std::vector<TracedSite>> by_instruction = blank_sites(kernel.code(), chosen);
  std::size_t unmet = 0;
  for (const std::vector<TracedSite>& sites : by_instruction) {
    unmet += sites.size();
  }
  const Hardware hardware = hardware_of(gpu);
  const bool samples = survey == Survey::Sample;
  std::uint64_t walked = unmet == 0 ? kSampledInstructions : 0;
  for (ExecutionCursor cursor(kernel); !cursor.done(); cursor.advance()) {
    if (samples && ++walked > kSampledInstructions && unmet == 0) {
      break;
    }
    for (TracedSite& site : by_instruction[cursor->instruction]) {
      const LaneAddresses& addresses = cursor->address_sets[site.address_set];
      if (cursor->mask == 0 || addresses.mask == 0 ||
          (samples && site.requests == kSampledRequests)) {
        continue;
      }
      const WarpAccess access = with_addresses(site.worst, addresses);
      const AccessCost cost = access.cost(hardware);
      unmet -= site.requests++ == 0 ? 1 : 0;
      (moves_sectors(access.space) ? site.sectors : site.wavefronts) += cost;
      keep_worse(site, access, cost, cursor->warp);
    }
  }
  std::vector<TracedSite> found;
  for (const std::vector<TracedSite>& sites : by_instruction) {
    std::ranges::copy_if(sites, std::back_inserter(found),
                         [](const TracedSite& site) { return site.requests > 0; });
  }
  return found;
}

}  // namespace gpusim::explain
