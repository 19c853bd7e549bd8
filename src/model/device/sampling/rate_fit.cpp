#include "device/sampling/rate_fit.hpp"

#include <cmath>
#include <numeric>

namespace gpusim {
namespace {

constexpr std::size_t kFewestToControl = 6;

double dirty_bytes_in(const Figures& totals) {
  using enum MachineCount;
  return count_in(totals, L2WrittenBytes) - count_in(totals, L2OverwrittenBytes) -
         count_in(totals, DramWriteBytes);
}

double dot(const std::vector<double>& one, const std::vector<double>& other) {
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
}

}  // namespace

RateFit::RateFit(std::span<const Figures> marks)
    : marks_(marks),
      instructions_(instructions_in(marks.back()) - instructions_in(marks.front())),
      growth_(dirty_bytes_in(marks.back()) - dirty_bytes_in(marks.front())) {
  for (std::size_t end = 1; end < marks.size(); ++end) {
    shares_.push_back((instructions_in(marks[end]) - instructions_in(marks[end - 1])) /
                      instructions_);
    excess_growths_.push_back(dirty_bytes_in(marks[end]) - dirty_bytes_in(marks[end - 1]) -
                              shares_.back() * growth_);
  }
  growth_squares_ = dot(excess_growths_, excess_growths_);
  time_ = fit_time(/*controlled=*/false);
  if (shares_.size() >= kFewestToControl && growth_squares_ > 0) {
    const TimeFit controlled = fit_time(/*controlled=*/true);
    time_ = controlled.margin < time_.margin ? controlled : time_;
  }
}

RateFit::TimeFit RateFit::fit_time(bool controlled) const {
  TimeFit fit{.is_controlled = controlled};
  double cycles = cycles_in(marks_.back()) - cycles_in(marks_.front());
  for (std::size_t batch = 0; batch < shares_.size(); ++batch) {
    fit.residuals.push_back(cycles_in(marks_[batch + 1]) - cycles_in(marks_[batch]) -
                            shares_[batch] * cycles);
  }
  auto variance_of_sum = static_cast<double>(shares_.size());
  if (controlled) {
    const double slope = dot(fit.residuals, excess_growths_) / growth_squares_;
    for (std::size_t batch = 0; batch < shares_.size(); ++batch) {
      fit.residuals[batch] -= slope * excess_growths_[batch];
    }
    cycles -= slope * growth_;
    variance_of_sum += growth_ * growth_ / growth_squares_;
  }
  const std::size_t samples = shares_.size() - (controlled ? 1 : 0);
  fit.scale = student_t(samples) * std::sqrt(variance_of_sum / static_cast<double>(samples - 1));
  fit.cycles_per_instruction = cycles / instructions_;
  fit.margin = fit.scale * std::sqrt(dot(fit.residuals, fit.residuals)) / std::abs(cycles);
  return fit;
}

double RateFit::drift() const {
  const auto half = static_cast<std::ptrdiff_t>(shares_.size() / 2);
  const double share = std::reduce(shares_.begin(), shares_.begin() + half);
  const double excess = std::reduce(time_.residuals.begin(), time_.residuals.begin() + half);
  return std::abs(excess) / (share * (1 - share) * cycles_per_instruction() * instructions_);
}

Figures RateFit::excess_of(std::size_t batch) const {
  return marks_[batch + 1] - marks_[batch] - (marks_.back() - marks_.front()) * shares_[batch];
}

Figures RateFit::slope() const {
  Figures slope(marks_.front().size());
  for (std::size_t batch = 0; is_controlled() && batch < shares_.size(); ++batch) {
    slope += excess_of(batch) * (excess_growths_[batch] / growth_squares_);
  }
  return slope;
}

Figures RateFit::per_instruction() const {
  return (marks_.back() - marks_.front() - slope() * growth_) / instructions_;
}

Deviations RateFit::deviations() const {
  const Figures by_growth = slope();
  Deviations deviations;
  for (std::size_t batch = 0; batch < shares_.size(); ++batch) {
    deviations.emplace_back((excess_of(batch) - by_growth * excess_growths_[batch]) *
                            (time_.scale / instructions_));
  }
  return deviations;
}

}  // namespace gpusim
