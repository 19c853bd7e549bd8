#include "survey/untimed_execution.hpp"

#include <algorithm>

#include "sm/service.hpp"

namespace gpusim {

UntimedExecution::UntimedExecution(const KernelReader& kernel, const GpuConfig& gpu)
    : kernel_(kernel), gpu_(gpu), patterns_(banks_of(gpu.shared), gpu.shared.perfect) {
  code_.reserve(kernel.code().instructions.size());
  for (const Instruction& instruction : kernel.code().instructions) {
    code_.push_back(decode(instruction, gpu));
  }
}

TouchedLines UntimedExecution::execute(WarpStream& stream, Counts<InstructionCount>& counts,
                                       Counts<MachineCount>& machine) {
  const Decoded& decoded = code_[stream.instruction()];
  ++counts[InstructionCount::Executions];
  counts[InstructionCount::ActiveLanes] += count_bits(stream.mask());
  for (unsigned set = 0; set < decoded.address_sets; ++set) {
    slots_[set] = stream.next_slot();
    sets_[set] = stream.read_addresses(lanes_[set]);
  }
  if (stream.mask() == 0) {
    return {};
  }
  if (decoded.route == Route::Memory) {
    return access_memory(decoded, counts);
  }
  if (decoded.route == Route::Shared || decoded.route == Route::Constant) {
    access_on_chip(decoded, counts);
  }
  return is_async(decoded.route) ? execute_async(stream.instruction(), counts, machine)
                                 : TouchedLines{};
}

TouchedLines UntimedExecution::access_memory(const Decoded& decoded,
                                             Counts<InstructionCount>& counts) {
  const bool has_addresses = decoded.address_sets > 0;
  counts[InstructionCount::Requests] += has_addresses && sets_[0].mask == 0 ? 0 : 1;
  if (decoded.address_sets > 1) {
    return copy_to_shared(decoded, counts);
  }
  return has_addresses ? coalesce(decoded, sets_[0], counts) : TouchedLines{};
}

/// Local memory lies wherever the warp is placed, so it is counted and not reported.
TouchedLines UntimedExecution::coalesce(const Decoded& decoded, const LaneAddresses& addresses,
                                        Counts<InstructionCount>& counts) {
  const auto [footprint, shift, banks] =
      decoded.local ? patterns_.local(addresses, decoded.bytes, decoded.coalescing)
                    : patterns_.global(addresses, decoded.bytes, decoded.coalescing);
  counts[InstructionCount::Sectors] += footprint.sectors;
  counts[InstructionCount::IdealSectors] += footprint.ideal_sectors;
  if (decoded.local) {
    return {};
  }
  const bool evict_first = decoded.cache_policy == CachePolicy::EvictFirst;
  return {footprint.lines, shift, decoded.request,
          evict_first ? L2Hint::EvictFirst : L2Hint::Normal};
}

/// cp.async reads its source again for each pass that bank conflicts at its destination need.
TouchedLines UntimedExecution::copy_to_shared(const Decoded& decoded,
                                              Counts<InstructionCount>& counts) {
  auto [source, destination] = sets_;
  const BankCost cost = patterns_.shared(destination, decoded.bytes, BankAccess::Store);
  counts[InstructionCount::Wavefronts] += cost.wavefronts;
  counts[InstructionCount::IdealWavefronts] += cost.ideal_wavefronts;
  if (cost.conflicts() == 0) {
    return coalesce(decoded, source, counts);
  }
  lines_.clear();
  while (destination.mask != 0) {
    const LaneMask pass = first_copy_pass(destination, decoded.bytes, gpu_.shared.banks);
    source.mask = sets_[0].mask & pass;
    const TouchedLines touched = coalesce(decoded, source, counts);
    for (const LineAccess& access : touched.lines) {
      lines_.emplace_back(access).line = touched.line_of(access);
    }
    destination.mask &= ~pass;
  }
  return {.lines = lines_, .kind = decoded.request};
}

void UntimedExecution::access_on_chip(const Decoded& decoded, Counts<InstructionCount>& counts) {
  if (decoded.address_sets == 0) {
    count_request(counts, 1, 1);
  } else if (decoded.route == Route::Shared) {
    const BankCost cost = patterns_.shared(sets_[0], decoded.bytes, decoded.bank_access);
    count_request(counts, cost.wavefronts, cost.ideal_wavefronts);
  } else {
    const unsigned distinct = count_bits(patterns_.constant(sets_[0]));
    count_request(counts, gpu_.constant.cache.perfect ? 1 : std::max(1U, distinct), 1);
  }
}

}  // namespace gpusim
