#include "support/listing.hpp"

#include <array>
#include <random>

#include "isa/lanes.hpp"
#include "isa/opcodes.hpp"
#include "trace/kernel_walk.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim {
namespace {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  template <typename Number = std::uint32_t>
  Number below(std::uint64_t limit) {
    return static_cast<Number>(engine_() % limit);
  }
  bool one_in(unsigned count) { return below(count) == 0; }

 private:
  std::mt19937_64 engine_;
};

ListedSet listed_set(const LaneAddresses& addresses) {
  ListedSet set{.mask = addresses.mask};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    set.addresses[lane] = (set.mask >> lane) % 2 == 1 ? addresses[lane] : 0;
  }
  return set;
}

LaneMask random_mask(Dice& dice) {
  const std::array<LaneMask, 8> masks{kAllLanes,
                                      kAllLanes,
                                      kAllLanes,
                                      0,
                                      0xffff,
                                      0x80000001,
                                      1U << dice.below(32),
                                      static_cast<LaneMask>(dice.bits())};
  return masks[dice.below(masks.size())];
}

ListedSet random_set(Dice& dice, LaneMask mask) {
  const Address base = dice.bits() >> dice.below(64);
  const unsigned pattern = dice.below(5);
  const unsigned spread = dice.below(64);
  const Address stride = dice.below<Address>(9) * 4 - 8;
  LaneArray offsets{};
  for (Address lane = 0; lane < kWarpSize; ++lane) {
    const std::array<Address, 5> choices{lane * stride, lane / 8 * 4096 + lane % 8 * stride,
                                         (lane ^ 5) * 16, dice.bits() >> spread,
                                         lane * 64 + dice.below<Address>(8) * 4};
    offsets[lane] = choices[pattern];
  }
  return listed_set({.mask = mask, .base = base, .offsets = &offsets});
}

Instruction random_instruction(Dice& dice) {
  constexpr std::array kOpcodes{"IADD3",
                                "FFMA",
                                "LDG.E.64",
                                "STG.E",
                                "LDS.128",
                                "STS.U8",
                                "LDL",
                                "ATOMG.E.ADD.STRONG.GPU",
                                "RED.E.ADD.F64",
                                "LDSM.16.M88.2",
                                "LDC",
                                "LDGSTS.E.BYPASS.128",
                                "TEX",
                                "BAR.ARV",
                                "DEPBAR.LE",
                                "LD.E",
                                "BRA"};
  Instruction instruction = decode_opcode(kOpcodes[dice.below(kOpcodes.size())]);
  instruction.pc = dice.below(4096) * 16;
  instruction.text = dice.one_in(2) ? "@P0 OP R1, \"c[0x0]\" # \\ ;" : "";
  for (auto* operands : {&instruction.destinations, &instruction.sources}) {
    while (dice.one_in(2) && operands->size() < 4) {
      operands->push_back({static_cast<Register>(dice.below(kRegisterCount / 2 - 2) * 2),
                           static_cast<std::uint8_t>(1 + dice.below(4)),
                           dice.below<std::uint8_t>(3), dice.one_in(3)});
    }
  }
  if (dice.one_in(2)) {
    instruction.control = {dice.below<std::uint8_t>(16), dice.one_in(2),
                           dice.below<std::uint8_t>(6), ControlFields::kNoCounter,
                           dice.below<std::uint8_t>(64)};
  }
  if (dice.one_in(4)) {
    instruction.constant_address = dice.below(1 << 18);
  }
  if (instruction.operation == Operation::Barrier) {
    instruction.barrier = {dice.below<std::uint8_t>(16), dice.one_in(2), dice.below(4) * 32};
  }
  if (instruction.operation == Operation::WaitGroup) {
    instruction.pending_groups = dice.below<std::uint8_t>(4);
  }
  if (instruction.operation == Operation::Load) {
    instruction.address_sets = dice.one_in(4) ? 0 : 1;
    instruction.space = instruction.opcode == "LD.E" ? Space::Shared : instruction.space;
  }
  instruction.source_line = dice.below(100);
  instruction.source_file = dice.below(2);
  return instruction;
}

void add_random_warp(Dice& dice, WarpId warp, Listing& listing) {
  const std::size_t code_size = listing.code.instructions.size();
  Listed next{.warp = warp, .mask = kAllLanes};
  for (unsigned left = dice.below(dice.one_in(12) ? 1200 : 12); left > 0; --left) {
    next.instruction = static_cast<std::uint32_t>(
        (dice.one_in(4) ? dice.bits() : next.instruction + 1) % code_size);
    next.mask = dice.one_in(3) ? random_mask(dice) : next.mask;
    next.sets.resize(listing.code.instructions[next.instruction].address_sets);
    for (ListedSet& set : next.sets) {
      set = random_set(dice, dice.one_in(5) ? next.mask & random_mask(dice) : next.mask);
    }
    listing.executions.push_back(next);
  }
}

}  // namespace

Listing list_kernel(const TraceFile& trace, std::size_t index) {
  const KernelReader kernel = trace.open_kernel(index);
  Listing listing{kernel.info(), kernel.code(), {}};
  for_each_execution(kernel, [&](const Execution& execution) {
    Listed& listed = listing.executions.emplace_back(
        Listed{execution.warp, execution.instruction, execution.mask, {}});
    for (const LaneAddresses& set : execution.address_sets) {
      listed.sets.push_back(listed_set(set));
    }
  });
  return listing;
}

void write_kernel(TraceWriter& trace, const Listing& listing, AppendOrder order) {
  KernelWriter kernel(trace, listing.info, order);
  kernel.code() = listing.code;
  for (const Listed& listed : listing.executions) {
    std::vector<LaneAddresses> sets;
    sets.reserve(listed.sets.size());
    for (const ListedSet& set : listed.sets) {
      sets.push_back({.mask = set.mask, .offsets = &set.addresses});
    }
    kernel.append(listed.warp, listed.instruction, listed.mask, sets);
  }
  kernel.finish();
}

ListedSet strided_set(LaneMask mask, Address base, Address stride) {
  const LaneArray offsets = strided_offsets(stride);
  return listed_set({.mask = mask, .base = base, .offsets = &offsets});
}

Listing random_listing(std::uint64_t seed) {
  Dice dice(seed);
  Listing listing;
  listing.info = {.name = "k<int, \"a # b\">",
                  .number = 1 + dice.below<std::uint64_t>(9),
                  .grid = {1 + dice.below(3), 1 + dice.below(2), 1 + dice.below(2)},
                  .block = {32, 1 + dice.below(3), 1},
                  .registers_per_thread = dice.below(255),
                  .shared_bytes = dice.below(9999),
                  .architecture = dice.below(2) * 90,
                  .stream = dice.bits()};
  listing.code.source_files = {"a b.cu", "\xc3\xa9.cuh"};
  for (unsigned left = 1 + dice.below(90); left > 0; --left) {
    listing.code.instructions.push_back(random_instruction(dice));
  }
  for (std::uint64_t block = 0; block < listing.info.grid.volume(); block += 1 + dice.below(2)) {
    for (std::uint32_t warp = 0; warp < listing.info.block.y; ++warp) {
      add_random_warp(dice, {block, warp}, listing);
    }
  }
  return listing;
}

std::string text_of(const std::vector<Note>& notes) {
  std::string text;
  for (const Note& note : notes) {
    text += note.text + "\n";
  }
  return text;
}

}  // namespace gpusim
