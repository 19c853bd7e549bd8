#include "device/sampling/warp_paces.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace gpusim {
namespace {

using ByPart = WarpPaces::ByPart;

ByPart mean_of(std::span<const ByPart> warps) {
  ByPart mean(warps.front().size());
  for (const ByPart& warp : warps) {
    for (std::size_t part = 0; part < mean.size(); ++part) {
      mean[part] += warp[part] / static_cast<double>(warps.size());
    }
  }
  return mean;
}

ByPart difference_of(ByPart progress, const ByPart& mean) {
  std::ranges::transform(progress, mean, progress.begin(), std::minus());
  return progress;
}

}  // namespace

WarpPaces::WarpPaces(std::span<const ByPart> warps, std::span<const std::size_t> sms) {
  const ByPart of_all = mean_of(warps);
  std::vector<ByPart> between;
  std::vector<ByPart> within;
  for (std::size_t first = 0, end = 0; first < warps.size(); first = end) {
    while (end < warps.size() && sms[end] == sms[first]) {
      ++end;
    }
    const ByPart of_sm = mean_of(warps.subspan(first, end - first));
    for (const ByPart& warp : warps.subspan(first, end - first)) {
      between.push_back(difference_of(of_sm, of_all));
      within.push_back(difference_of(warp, of_sm));
    }
  }
  mean_ = std::reduce(of_all.begin(), of_all.end());
  between_sms_ = spread_of(between);
  within_sms_ = spread_of(within);
}

/// Parts that are far apart share only what lasts. Over n parts, the variance is B + nW + n^2 L, so
/// that of the whole and that of one part then give the walk W.
WarpPaces::Spread WarpPaces::spread_of(std::span<const ByPart> differences) {
  const std::size_t parts = differences.front().size();
  const std::size_t far = (parts + 1) / 2;
  const auto count = static_cast<double>(parts);
  const auto far_pairs = static_cast<double>((parts - far) * (parts - far + 1)) / 2;
  Spread spread;
  double of_whole = 0;
  double of_part = 0;
  double lasting = 0;
  for (const ByPart& warp : differences) {
    spread.differences.push_back(std::reduce(warp.begin(), warp.end()));
    of_whole += spread.differences.back() * spread.differences.back();
    for (std::size_t part = 0; part < parts; ++part) {
      of_part += warp[part] * warp[part] / count;
      for (std::size_t later = part + far; later < parts; ++later) {
        lasting += warp[part] * warp[later] / far_pairs;
      }
    }
  }
  if (of_whole > 0) {
    lasting = std::max(0.0, lasting);
    const double walking = (of_whole - of_part - (count * count - 1) * lasting) / (count - 1);
    spread.lasting = std::min(1.0, count * count * lasting / of_whole);
    spread.walking = std::clamp(count * walking / of_whole, 0.0, 1 - spread.lasting);
  }
  return spread;
}

double WarpPaces::Spread::scale_over(double windows) const {
  return std::sqrt(lasting + walking / std::max(1.0, windows));
}

std::vector<double> WarpPaces::over(double windows) const {
  constexpr double kStarved = 0.05;
  const double between = between_sms_.scale_over(windows);
  const double within = within_sms_.scale_over(windows);
  std::vector<double> paces;
  for (std::size_t warp = 0; warp < within_sms_.differences.size(); ++warp) {
    const double of_sm = between_sms_.differences[warp];
    const double own = within_sms_.differences[warp];
    const bool is_starved = mean_ + of_sm + own <= kStarved * mean_;
    paces.push_back(is_starved ? 0 : std::max(0.0, mean_ + between * of_sm + within * own));
  }
  return paces;
}

}  // namespace gpusim
