#include "translation/tlb.hpp"

namespace gpusim {
namespace {

constexpr std::uint32_t kWaysInLargeTlb = 16;

}  // namespace

Tlb::Tlb(const TlbLevelConfig& level, std::uint64_t page_size)
    : lines_in_entry_(page_size * level.pages / kLineBytes),
      ways_(level.entries <= SetDirectory::kMaxWays ? level.entries : kWaysInLargeTlb),
      sets_(divide_up(level.entries, ways_)) {
  clear();
}

void Tlb::clear() {
  entries_.reset(sets_, ways_);
  last_slot_ = SetDirectory::kAbsent;
}

Tlb::Lookup Tlb::search(std::uint64_t key) {
  const SetDirectory::Place place = entries_.locate(entries_.set_for(key), key);
  Outcome outcome = Outcome::Hit;
  SetDirectory::Slot slot = entries_.find(place);
  if (slot == SetDirectory::kAbsent) {
    slot = entries_.by_rank(place, ways_ - 1);
    outcome = entries_.occupied(slot) ? Outcome::Miss : Outcome::ColdMiss;
    entries_.assign(place, slot);
  }
  entries_.touch(slot);
  last_first_line_ = key * lines_in_entry_;
  last_slot_ = slot;
  return {outcome, entries_[slot]};
}

}  // namespace gpusim
