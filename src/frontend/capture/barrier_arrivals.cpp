#include "capture/barrier_arrivals.hpp"

#include <utility>

namespace gpusim::capture {

BarrierArrivals::BarrierArrivals(const SlicedCode& code, std::optional<Choices> chosen)
    : code_(code), is_trial_(!chosen), choices_(std::move(chosen).value_or(Choices())) {
  for (std::uint32_t place = 0; place < code.listing.size(); ++place) {
    if (!code.instruction(place).barrier.waits) {
      places_.push_back(place);
    }
  }
}

void BarrierArrivals::start_warp() {
  uses_.emplace_back();
  repeats_.clear();
}

void BarrierArrivals::wait(const Record& record) {
  if (!places_.empty()) {
    const BarrierFields barrier = record.barrier();
    uses_.back().push_back({barrier.number, barrier.threads, true});
  }
}

bool BarrierArrivals::leads_to(std::uint32_t place, const Record& next) {
  is_in_doubt_ = true;
  guessed_before_ = next.position;
  // Going back to an arrival that has been made could loop for ever.
  return !repeats_.contains({next.position, place}) &&
         (is_trial_ || choices_.contains({next.position, place, 0}));
}

std::optional<BarrierFields> BarrierArrivals::arrive(std::uint32_t place, const Record& next,
                                                     BarrierUse use) {
  const Key key{next.position, place, repeats_[{next.position, place}]++};
  is_in_doubt_ |= !use.is_known();
  if (is_trial_) {
    use.has_happened &= next.position != guessed_before_;
    if (!use.is_known()) {
      candidates_.push_back({key, uses_.size() - 1, uses_.back().size()});
    }
  } else if (!use.is_known()) {
    const auto chosen = choices_.find(key);
    if (chosen == choices_.end()) {
      return std::nullopt;
    }
    use = {chosen->second.number, chosen->second.threads};
  }
  uses_.back().push_back(use);
  const BarrierFields& listed = code_.instruction(place).barrier;
  return BarrierFields{use.number.value_or(listed.number), false,
                       use.threads.value_or(listed.threads)};
}

void BarrierArrivals::finish_block() {
  if (std::exchange(is_in_doubt_, false)) {
    ++doubtful_blocks_;
    has_failed_ = has_failed_ || !deduce_arrivals(uses_);
  }
  for (const auto& [key, warp, index] : candidates_) {
    if (const BarrierUse& use = uses_[warp][index]; use.is_known()) {
      choices_[key] = {*use.number, false, *use.threads};
    }
  }
  uses_.clear();
  candidates_.clear();
}

}  // namespace gpusim::capture
