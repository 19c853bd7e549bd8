#include "trace/import/accel_sim_lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "base/bits.hpp"
#include "base/lists.hpp"
#include "gpusim/error.hpp"
#include "isa/checks.hpp"
#include "isa/opcodes.hpp"
#include "trace/missing_arguments.hpp"

namespace gpusim {
namespace {

/// Up to this tracer version, a line could hold addresses for lanes that its mask leaves out.
constexpr std::uint64_t kLastVersionWithSurplus = 3;

LaneArray absolute(const LaneAddresses& set) {
  LaneArray addresses{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    addresses[lane] = set[lane];
  }
  return addresses;
}

void read_listed(Tokens& tokens, LaneMask mask, LaneArray& addresses) {
  for (const unsigned lane : SetBits(mask)) {
    if (!tokens.rest().starts_with('0') || tokens.rest().size() < 3) {
      tokens.expected("an address for each lane of the mask");
    }
    addresses[lane] = tokens.hex("an address");
  }
}

void read_deltas(Tokens& tokens, LaneMask mask, LaneArray& offsets) {
  Address offset = 0;
  offsets[lowest_bit(mask) % kWarpSize] = 0;
  for (const unsigned lane : SetBits(mask & (mask - 1))) {
    offset += tokens.signed_decimal("a delta for each lane of the mask");
    offsets[lane] = offset;
  }
}

/// A stride counts only the lanes of the mask.
void spread_stride(Address stride, LaneMask mask, LaneArray& offsets) {
  Address offset = 0;
  for (const unsigned lane : SetBits(mask)) {
    offsets[lane] = offset;
    offset += stride;
  }
}

bool lacks_addresses(const Instruction& instruction) {
  return instruction.address_sets == 0 && instruction.space != Space::None &&
         instruction.space != Space::Constant;
}

bool is_ignored_barrier(const Instruction& instruction) {
  return instruction.operation == Operation::Compute && instruction.opcode.starts_with("BAR");
}

bool is_cluster_barrier(const Instruction& instruction) {
  return instruction.opcode.starts_with("UCGABAR");
}

/// The tracer can put these around a spin loop. They are not instructions.
bool is_spin_marker(const Instruction& instruction) {
  return is_one_of(instruction.opcode, "REPLAY_START REPLAY_END");
}

[[noreturn, gnu::noinline]] void leave_to_leader() {
  throw InputError("a follower cannot read this line");
}

}  // namespace

std::unique_ptr<AccelSimLines> AccelSimLines::make_follower() {
  auto follower = std::make_unique<AccelSimLines>(header_, kernel_);
  follower->shared_ = shared_;
  return follower;
}

void AccelSimLines::start_warp_in(ExecutionLog& log) {
  sink_ = ExecutionSink(log);
  run_ = {};
  held_copies_.clear();
}

void AccelSimLines::read(Tokens& tokens, WarpId warp) {
  Site& site = read_site(tokens);
  if (site.is_special) {
    read_special(tokens, site, warp);
    return;
  }
  LaneAddresses set;
  if (site.fields.has_addresses) {
    set = read_addresses(tokens, site.latest_mask);
    read_immediates(tokens);
  }
  if (!held_copies_.empty() && release_copy(site, warp, set)) {
    return;
  }
  const unsigned set_count = site.fields.instruction.address_sets;
  if (set_count == 0) {
    append_plain(site, warp);
  } else if (set_count == 1) {
    append_access(site, warp, set);
  } else {
    held_copies_[warp] = {&site, set.mask, absolute(set)};
  }
}

void AccelSimLines::read_special(Tokens& tokens, Site& site, WarpId warp) {
  if (is_follower()) {
    leave_to_leader();
  }
  const Instruction& instruction = site.fields.instruction;
  if (is_spin_marker(instruction)) {
    return;
  }
  release_copy(site, warp, {});
  if (instruction.operation == Operation::Compute) {
    append_plain(site, warp);  // A copy that lacks its arguments.
    return;
  }
  end_run();
  const auto line = [&] {
    return HopperLine{site.fields, place_of(site, Space::None), warp, rank_.value_or(0),
                      site.latest_mask};
  };
  if (instruction.operation == Operation::BulkCopy) {
    hopper_.append_copy(line(), tokens);
    return;
  }
  const LaneAddresses set =
      site.fields.has_addresses ? read_addresses(tokens, site.latest_mask) : LaneAddresses{};
  site.immediates = read_immediates(tokens);
  const RegisterValues values = read_register_values(tokens);
  if (instruction.operation == Operation::Barrier) {
    append_barrier(site, warp, values);
  } else if (instruction.operation == Operation::WarpgroupMma) {
    hopper_.append_product(line());
  } else if (instruction.operation == Operation::Mbarrier) {
    hopper_.append_mbarrier(line(), set, values);
  } else {
    hopper_.append_store(line(), set);
  }
}

/// The tracer lists the register that holds a barrier's number as its destination, and one that
/// holds its count of threads as a source. An immediate is whichever of the two is left.
void AccelSimLines::append_barrier(Site& site, WarpId warp, const RegisterValues& values) {
  if (site.latest_mask == 0) {
    return;
  }
  const Instruction& barrier = site.fields.instruction;
  const unsigned lane = lowest_bit(site.latest_mask);
  Immediates fields{kBarrierCount, 0};
  if (!values.empty()) {
    fields.first =
        barrier.destinations.empty() ? site.immediates.first : values.front()[lane] % kBarrierCount;
    fields.second = names_register(barrier.sources) ? values.back()[lane] : site.immediates.first;
  }
  const auto [entry, is_new] = site.places_by_barrier.try_emplace({fields.first, fields.second});
  if (is_new) {
    site.immediates = fields;
    entry->second = add_to_code(site, Space::None);
    Instruction& added = kernel_.code().instructions.back();
    append_range(added.sources, std::exchange(added.destinations, {}));
  }
  kernel_.append_run(warp, entry->second, 1, site.latest_mask);
}

void AccelSimLines::flush() {
  end_run();
  for (const auto& [warp, held] : held_copies_) {
    append_copy(warp, held, nullptr);
  }
  held_copies_.clear();
}

void AccelSimLines::finish() {
  flush();
  std::vector<Instruction>& code = kernel_.code().instructions;
  restore_predicates(code);
  settle_barriers();
  hopper_.add_notes();
  const auto note_if = [&](bool applies, Note::Level level, std::string text) {
    if (applies) {
      kernel_.info().notes.push_back({level, std::move(text)});
    }
  };
  note_if(copies_without_destination_ > 0, Note::Level::Assumption,
          fmt::format("The trace has lost the shared addresses of {}; they are taken to be "
                      "consecutive, with no bank conflict.",
                      count_of(copies_without_destination_, "LDGSTS instruction")));
  note_if(!header_.extra_columns.empty(), Note::Level::Assumption,
          fmt::format("These columns were not used: {}.", quote(header_.extra_columns)));
  note_if(std::ranges::any_of(code, is_ignored_barrier), Note::Level::Assumption,
          "The trace lacks the numbers of barriers for part of a block; no warp waits at those.");
  if (const auto found = std::ranges::find_if(code, lacks_addresses); found != code.end()) {
    note_if(true, Note::Level::Incomplete,
            fmt::format("The trace has no addresses for {} at pc {:#x}, so its traffic is missing.",
                        quote(found->opcode), found->pc));
  }
}

/// A barrier is kept only if all that arrive at it are known to.
void AccelSimLines::settle_barriers() {
  std::vector<Instruction>& code = kernel_.code().instructions;
  const bool lacks_numbers = std::ranges::any_of(code, is_ignored_barrier);
  const bool has_whole_clusters = rank_ && !is_incomplete(kernel_.info());
  for (Instruction& instruction : code) {
    if (lacks_numbers && instruction.barrier.threads != 0) {
      instruction.operation = Operation::Compute;
    }
    if (has_whole_clusters && is_cluster_barrier(instruction)) {
      promote_to_hopper_operation(instruction);
    }
  }
}

bool AccelSimLines::Site::take_latest(Tokens& tokens) const {
  return !latest_text.empty() &&
         (ends_line() ? tokens.take_all(latest_text) : tokens.take(latest_text));
}

AccelSimLines::Site& AccelSimLines::read_site(Tokens& tokens) {
  Site* site = previous_ != nullptr ? previous_->successor : nullptr;
  if (site == nullptr || !site->take_latest(tokens)) {
    site = &read_unexpected_site(tokens);
  }
  if (previous_ != nullptr) {
    previous_->successor = site;
  }
  previous_ = site;
  return *site;
}

AccelSimLines::Site& AccelSimLines::read_unexpected_site(Tokens& tokens) {
  const std::string_view line = tokens.rest();
  const std::uint32_t source_line = header_.has_source_lines ? tokens.decimal("a source line") : 0;
  const auto pc = static_cast<std::uint32_t>(tokens.hex("a PC", 8));
  const auto mask = static_cast<LaneMask>(tokens.hex("a mask", 8));
  Site*& site = recent_sites_[pc / 8 % kRecentSites];
  if (site == nullptr || site->pc != pc || site->source_line != source_line ||
      !tokens.take(site->text)) {
    site = &find_site(tokens, pc, source_line);
  }
  // Keeping the text is a waste where the mask changes every time.
  const bool same_mask = std::exchange(site->latest_mask, mask) == mask;
  site->latest_text.clear();
  if (same_mask) {
    site->latest_text = site->ends_line() ? line : tokens.taken_from(line);
  }
  site->immediates = site->ends_line() ? read_immediates(tokens) : Immediates{};
  return *site;
}

AccelSimLines::Site& AccelSimLines::find_site(Tokens& tokens, std::uint32_t pc,
                                              std::uint32_t source_line) {
  for (auto [entry, end] = sites_.equal_range(pc); entry != end; ++entry) {
    if (entry->second.source_line == source_line && tokens.take(entry->second.text)) {
      return entry->second;
    }
  }
  const std::string_view start = tokens.rest();
  Site site{.pc = pc, .source_line = source_line, .fields = read_accel_sim_fields(tokens)};
  site.text = tokens.taken_from(start);
  Instruction& instruction = site.fields.instruction;
  const bool is_promoted = header_.has_arguments() && !is_cluster_barrier(instruction) &&
                           promote_to_hopper_operation(instruction);
  site.is_special = (is_promoted && instruction.address_sets > 0) || site.fields.is_bulk_copy ||
                    is_spin_marker(instruction) ||
                    (header_.has_arguments() && instruction.operation == Operation::Barrier &&
                     (!instruction.destinations.empty() || names_register(instruction.sources)));
  site.is_generic = is_generic_access(instruction.opcode) || !instruction.opcode_known;
  site.addressing_lanes = addressing_lanes(instruction.opcode);
  return sites_.emplace(pc, std::move(site))->second;
}

LaneAddresses AccelSimLines::read_addresses(Tokens& tokens, LaneMask mask) {
  const unsigned mode = tokens.decimal("an address mode of 0, 1 or 2", 2);
  if (mode == 0) {
    read_listed(tokens, mask, listed_);
    return {.mask = mask, .offsets = &listed_};
  }
  const Address base = tokens.hex("an address");
  if (mode == 2) {
    read_deltas(tokens, mask, listed_);
    return {.mask = mask, .base = base, .offsets = &listed_};
  }
  const Address stride = tokens.signed_decimal("a stride");
  if (mask != kAllLanes) {
    spread_stride(stride, mask, listed_);
    return {.mask = mask, .base = base, .offsets = &listed_};
  }
  LaneArray& offsets = strided_[scramble(stride) >> (64 - kStridedBits)];
  if (offsets[1] != stride) {
    offsets = strided_offsets(stride);
  }
  return {.mask = mask, .base = base, .offsets = &offsets};
}

Immediates AccelSimLines::read_immediates(Tokens& tokens) const {
  return tokens.empty() || tokens.rest() == "0" ? Immediates{} : read_unusual_immediates(tokens);
}

Immediates AccelSimLines::read_unusual_immediates(Tokens& tokens) const {
  if (!header_.extra_columns.empty()) {
    return {header_.immediates > 0 ? tokens.signed_decimal("an immediate") : 0,
            header_.immediates > 1 ? tokens.signed_decimal("an immediate") : 0};
  }
  if (header_.version <= kLastVersionWithSurplus && header_.immediates == 0) {
    while (!tokens.empty()) {
      if (to_lower(tokens.rest().substr(0, 2)) == "0x") {
        tokens.hex("an address");
      } else {
        tokens.signed_decimal("a delta");
      }
    }
    return {};
  }
  const auto ends = [&] {
    Tokens next = tokens;
    return next.empty() || next.take("NoVal") || next.take("Val");
  };
  Immediates immediates{tokens.signed_decimal("an immediate")};
  if (!ends()) {
    immediates.second = tokens.signed_decimal("an immediate");
    if (!ends()) {
      tokens.expected("the end of the line");
    }
  }
  return immediates;
}

std::uint32_t AccelSimLines::place_of(Site& site, Space space) {
  std::optional<std::uint32_t>& place = site.places[static_cast<std::size_t>(space)];
  return place ? *place : place.emplace(find_place(site, space));
}

std::uint32_t AccelSimLines::find_place(const Site& site, Space space) {
  const std::tuple key(site.pc, site.source_line, site.text, space);
  const std::scoped_lock lock(shared_->mutex);
  if (is_follower()) {
    const auto found = shared_->places.find(key);
    if (found == shared_->places.end()) {
      leave_to_leader();
    }
    return found->second;
  }
  const std::uint32_t place = add_to_code(site, space);
  // A wgmma's flag is optional, so which site a line is of can depend on the lines before it.
  if (!mnemonic_of(site.fields.instruction.opcode).ends_with("GMMA")) {
    shared_->places.emplace(key, place);
  }
  return place;
}

std::uint32_t AccelSimLines::add_to_code(const Site& site, Space space) {
  Instruction instruction = site.fields.instruction;
  instruction.pc = site.pc;
  instruction.source_line = site.source_line;
  instruction.space = space;
  if (instruction_fault(instruction)) {
    instruction.space = site.fields.instruction.space;  // An atomic cannot reach local memory.
  }
  apply_immediates(instruction, site.immediates, header_.info);
  if (instruction.operation == Operation::WarpgroupMma) {
    // Its groups order the accumulator, which a register scoreboard must not do as well.
    std::erase_if(instruction.sources, [](const Operand& each) { return each.slot == 2; });
    instruction.destinations.clear();
  }
  return kernel_.add_instruction(std::move(instruction));
}

void AccelSimLines::append_plain(Site& site, WarpId warp) {
  const Instruction& instruction = site.fields.instruction;
  const std::uint32_t place = place_of(site, instruction.space);
  if (place != run_.first + run_.count || site.latest_mask != run_.mask || warp != run_.warp) {
    end_run();
    run_ = {warp, place, 0, site.latest_mask};
  }
  ++run_.count;
  if (instruction.operation == Operation::Exit) {
    exited_threads_ += count_bits(site.latest_mask);
  }
}

void AccelSimLines::end_run() {
  if (run_.count > 0) {
    sink_.append_run(run_.warp, run_.first, run_.count, run_.mask);
    run_.count = 0;
  }
}

void AccelSimLines::append_access(Site& site, WarpId warp, LaneAddresses set) {
  end_run();
  const LaneMask mask = set.mask;
  set.mask &= site.addressing_lanes;
  Space space = site.fields.instruction.space;
  if (set.mask != 0) {
    const Address first = set[std::countr_zero(set.mask)];
    if (site.is_generic && header_.in_cluster_window(first) &&
        append_cluster_access(site, warp, set)) {
      return;
    }
    space = site.is_generic ? header_.space_of_generic(first) : space;
    set.base -= header_.window_of(first, space);
  }
  sink_.append(warp, place_of(site, space), mask, {&set, 1});
}

bool AccelSimLines::append_cluster_access(Site& site, WarpId warp, const LaneAddresses& set) {
  if (is_follower()) {
    leave_to_leader();
  }
  if (!rank_) {
    return false;
  }
  LaneArray addresses{};
  for (const unsigned lane : SetBits(set.mask)) {
    addresses[lane] = from_ranked_address(set[lane], *rank_);
    highest_peer_ = std::max(highest_peer_, rank_of(addresses[lane], 0));
  }
  if (std::ranges::max(addresses) < kWindowBytes) {
    return false;
  }
  const LaneAddresses placed{.mask = set.mask, .offsets = &addresses};
  kernel_.append(warp, place_of(site, Space::Cluster), set.mask, {&placed, 1});
  return true;
}

bool AccelSimLines::release_copy(const Site& site, WarpId warp, const LaneAddresses& set) {
  const auto held = held_copies_.extract(warp);
  if (!held) {
    return false;
  }
  const HeldCopy& first = held.mapped();
  if (first.site != &site) {
    append_copy(warp, first, nullptr);
    return false;
  }
  append_copy(warp, {first.site, set.mask, absolute(set)}, &first.addresses);
  return true;
}

void AccelSimLines::append_copy(WarpId warp, const HeldCopy& source, const LaneArray* destination) {
  end_run();
  const LaneArray consecutive = strided_offsets(source.site->fields.instruction.bytes);
  std::array<LaneAddresses, 2> sets{{{.mask = source.mask, .offsets = &source.addresses},
                                     {.mask = source.mask, .offsets = &consecutive}}};
  // A lane that fills its destination with zeros has no source.
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    sets[0].mask &= source.addresses[lane] == 0 ? ~(1U << lane) : kAllLanes;
  }
  if (source.mask != 0 && destination != nullptr) {
    sets[1].offsets = destination;
    sets[1].base -= header_.window_of(sets[1][std::countr_zero(source.mask)], Space::Shared);
  } else if (source.mask != 0) {
    if (is_follower()) {
      leave_to_leader();
    }
    ++copies_without_destination_;
  }
  sink_.append(warp, place_of(*source.site, Space::Global), source.mask, sets);
}

}  // namespace gpusim
