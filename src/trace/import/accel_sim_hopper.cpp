#include "trace/import/accel_sim_hopper.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "isa/matrix_descriptor.hpp"
#include "isa/mbarrier_opcodes.hpp"
#include "isa/opcode_parts.hpp"
#include "isa/opcodes.hpp"
#include "trace/import/accel_sim_copies.hpp"
#include "trace/missing_arguments.hpp"

namespace gpusim {
namespace {

/// The first two modifiers of a copy with no map are the spaces of its destination and its source.
BulkCopy::Kind kind_of_copy(const std::string& opcode) {
  using enum BulkCopy::Kind;
  const bool reduces = is_one_of(opcode, "UTMAREDG UBLKRED");
  if (is_one_of(opcode, "UTMAPF UBLKPF")) {
    return Prefetch;
  }
  if (opcode.find(".S.S") != std::string::npos) {
    return reduces ? ClusterReduce : ClusterStore;
  }
  if (is_one_of(opcode, "UTMALDG") || opcode.starts_with("UBLKCP.S")) {
    return Load;
  }
  return reduces ? Reduce : Store;
}

}  // namespace

RegisterValues read_register_values(Tokens& tokens) {
  constexpr std::size_t kMostValues = 16;
  RegisterValues values;
  const bool has_values = tokens.take("Val");
  while (has_values && !tokens.empty() && values.size() < kMostValues) {
    LaneArray& lanes = values.emplace_back();
    if (tokens.take("1")) {
      lanes.fill(tokens.hex("a register's value"));
    } else if (tokens.take("32")) {
      std::ranges::generate(lanes, [&] { return tokens.hex("a register's value in each lane"); });
    } else {
      tokens.expected("a count of 1 or 32 values");
    }
  }
  return values;
}

void HopperArguments::append_copy(const HopperLine& line, Tokens& tokens) {
  if (line.mask == 0) {
    append_without_arguments(line);
    return;
  }
  const ListedCopy listed = read_listed_copy(tokens, line.fields.width);
  BulkCopy pattern{.kind = kind_of_copy(line.fields.instruction.opcode)};
  const bool between_blocks = pattern.kind >= BulkCopy::Kind::ClusterStore;
  if (pattern.kind == BulkCopy::Kind::Load || between_blocks) {
    pattern.multicast = listed.multicast;
    pattern.mbarrier = listed.multicast != 0 ? offset_of(listed.mbarrier)
                                             : from_ranked_address(listed.mbarrier, line.rank);
    // The line has no shared address for the data, which goes to the mbarrier's block.
    const ClusterAddress destination = pattern.mbarrier - offset_of(pattern.mbarrier);
    pattern.shared = between_blocks ? 0 : destination;
    pattern.address = between_blocks ? destination : 0;
    pattern.bytes = between_blocks ? listed.bytes : 0;
  }
  if (!between_blocks && listed.stretches.empty() && listed.bytes > 0) {
    append_without_arguments(line);
    return;
  }
  std::vector<BulkCopy> copies =
      between_blocks ? std::vector<BulkCopy>() : fit_copies(listed, pattern, kernel_);
  if (copies.empty()) {
    copies.push_back(pattern);
  }
  has_copies_ = true;
  split_copies_ += copies.size() > 1 ? 1 : 0;
  for (const BulkCopy& copy : copies) {
    LaneArray lanes;
    const LaneAddresses set = pack(copy, lanes);
    kernel_.append(line.warp, line.place, line.mask, {&set, 1});
  }
}

void HopperArguments::append_product(const HopperLine& line) {
  if (line.mask == 0 || !line.fields.commits) {
    append_without_arguments(line);
    return;
  }
  constexpr std::uint64_t kAssumed = k_major_descriptor(0, 128).encoded();
  WarpgroupMma product{.commits = *line.fields.commits};
  // An empty group is committed by a product of nothing, which has no result.
  if (!line.fields.instruction.destinations.empty()) {
    product.b = kAssumed;
    product.a = line.fields.general_sources > 1 ? std::nullopt : std::optional(kAssumed);
  }
  has_products_ = true;
  LaneArray lanes;
  const LaneAddresses set = pack(product, lanes);
  kernel_.append(line.warp, line.place, line.mask, {&set, 1});
}

void HopperArguments::append_mbarrier(const HopperLine& line, const LaneAddresses& addresses,
                                      const RegisterValues& values) {
  const sass::Parts opcode(line.fields.instruction.opcode);
  const bool needs_value = !opcode.has("A1T0 A0T1 CCTL LDGSTSBAR");
  if (addresses.mask == 0 || (needs_value && values.empty())) {
    append_without_arguments(line);
    return;
  }
  // Only an arrival that returns nothing can be at another block's mbarrier.
  const bool may_be_remote = opcode.has("RED");
  std::array<LaneArray, 2> lanes{};
  for (const unsigned lane : SetBits(addresses.mask)) {
    const auto operand = static_cast<std::uint32_t>(needs_value ? values.back()[lane] : 0);
    lanes[0][lane] = may_be_remote ? from_ranked_address(addresses[lane], line.rank)
                                   : offset_of(addresses[lane]);
    lanes[1][lane] = pack(sass::mbarrier_action_of(opcode, operand));
  }
  append_lanes(line, lanes);
  if (opcode.has("EXCH") && values.back()[lowest_bit(addresses.mask)] >> 63 != 0) {
    // It starts in phase 1, as if all of phase 0 had arrived.
    const std::uint32_t count = unpack_mbarrier_action(lanes[1][lowest_bit(line.mask)]).count;
    lanes[1].fill(pack(MbarrierAction{MbarrierAction::Kind::Arrive, count}));
    HopperLine arrival = line;
    arrival.mask &= -arrival.mask;
    append_lanes(arrival, lanes);
  }
}

/// The address of st.async is a pair of registers, whose upper one is the mbarrier's.
void HopperArguments::append_store(const HopperLine& line, const LaneAddresses& addresses) {
  if (addresses.mask == 0 || addresses[lowest_bit(addresses.mask)] >> 32 == 0) {
    append_without_arguments(line);
    return;
  }
  std::array<LaneArray, 2> lanes{};
  for (const unsigned lane : SetBits(addresses.mask)) {
    lanes[0][lane] = from_ranked_address(addresses[lane], line.rank);
    lanes[1][lane] = from_ranked_address(addresses[lane] >> 32, line.rank);
  }
  append_lanes(line, lanes);
}

void HopperArguments::append_lanes(const HopperLine& line, const std::array<LaneArray, 2>& lanes) {
  const std::array<LaneAddresses, 2> sets{
      {{.mask = line.mask, .offsets = lanes.data()}, {.mask = line.mask, .offsets = &lanes[1]}}};
  kernel_.append(line.warp, line.place, line.mask, sets);
}

void HopperArguments::append_without_arguments(const HopperLine& line) {
  const Instruction& instruction = line.fields.instruction;
  if (line.mask != 0) {
    lacking_.emplace(mnemonic_of(instruction.opcode));
  }
  const std::array<LaneAddresses, 2> empty{};
  kernel_.append(line.warp, line.place, 0, std::span(empty).first(instruction.address_sets));
}

void HopperArguments::add_notes() {
  std::vector<Note>& notes = kernel_.info().notes;
  if (!lacking_.empty()) {
    notes.push_back(missing_arguments_note(lacking_));
  }
  if (has_copies_) {
    notes.push_back({.text = "The trace has TMA copies as lists of addresses. They are fitted to "
                             "tiles, with no L2 promotion and no L2 hints."});
  }
  if (split_copies_ > 0) {
    notes.push_back(
        {.text = fmt::format(
             "For {} the list is not one regular tile, so several copies move its bytes.",
             count_of(split_copies_, "TMA instruction"))});
  }
  if (has_products_) {
    notes.push_back({.text = "The trace lacks wgmma's descriptors; its operands are taken to be "
                             "swizzled, with no bank conflict."});
  }
}

}  // namespace gpusim
