#include "capture/mbarrier_looks.hpp"

#include "capture/retries.hpp"

namespace gpusim::capture {
namespace {

/// How many records may lie between an early look at an mbarrier and the wait that repeats it.
constexpr std::size_t kMostRecordsBeforeRetry = 256;

}  // namespace

MbarrierLooks::MbarrierLooks(const SlicedCode& code, const std::vector<Site>& sites,
                             const HopperWriter& hopper, PendingRecords& pending)
    : code_(code), sites_(sites), hopper_(hopper), pending_(pending), spins_(sites.size()) {
  for (std::uint32_t place = 0; place < sites.size(); ++place) {
    if (code.dataflow[place].is_look) {
      spins_[place] = is_spin(code, sites, place);
      waits_are_recorded_ |= sites[place].is_recorded();
    }
  }
}

std::optional<MbarrierLooks::Match> MbarrierLooks::match(std::uint32_t look, LaneMask lanes,
                                                         const Outcome& guard, LaneMask astray) {
  LaneMask successes = spins_[look] && !waits_are_recorded_ ? guard.taking : 0;
  ended_waits_.clear();
  LaneMask rest = guard.taking | (lanes & ~guard.known);
  while (const Record* record = pending_.next_for(rest)) {
    rest &= ~record->mask;
    if (!ends_wait(*record, look, astray)) {
      continue;
    }
    if ((record->mask & ~lanes) != 0) {
      return std::nullopt;
    }
    ended_waits_.push_back(record);
    successes |= record->mask;
  }
  if (const Record* record = successes == 0 ? later_success(look, guard.taking) : nullptr) {
    ended_waits_.push_back(advanced_wait_ = record);
    successes = record->mask;
  }
  return Match{successes, ended_waits_};
}

bool MbarrierLooks::ends_wait(const Record& record, std::uint32_t look, LaneMask astray) const {
  const bool may_end =
      record.place == look || (spins_[look] && code_.dataflow[record.place].is_look);
  // Lanes whose values are wrong go by the place alone, so that they find their way back.
  return may_end && ((record.place == look && (record.mask & astray) != 0) ||
                     hopper_.has_same_mbarriers(look, record));
}

/// The record of the wait that repeats a look which failed in all of the lanes, if there is one.
const Record* MbarrierLooks::later_success(std::uint32_t look, LaneMask lanes) {
  const auto is_on_same_mbarrier = [&](const Record& record) {
    return record.kind() == record::Kind::Mbarrier && hopper_.has_same_mbarriers(look, record);
  };
  if (advanced_wait_ != nullptr && advanced_wait_->mask == lanes &&
      is_on_same_mbarrier(*advanced_wait_)) {
    return advanced_wait_;
  }
  const Record* record = pending_.find(lanes, kMostRecordsBeforeRetry, is_on_same_mbarrier);
  if (record == nullptr || record->mask != lanes) {
    return nullptr;
  }
  if (!retries_.contains(look)) {
    retries_[look] = retries_of(code_, sites_, look);
  }
  return retries_[look].contains(record->place) ? record : nullptr;
}

}  // namespace gpusim::capture
