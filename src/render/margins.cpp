#include "render/margins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/kernel_name.hpp"
#include "base/text.hpp"
#include "render/figures.hpp"

namespace gpusim {
namespace {

/// A wider margin, as of a figure near 0, says less than its interval's ends do.
constexpr double kWidestMarginPercent = 50;

/// How far the farther end of the interval is from the value.
double reach_of(const Figure& figure) {
  return std::max(figure.value - figure.low(), figure.high() - figure.value);
}

double margin_percent(const Figure& figure) {
  return reach_of(figure) == 0 ? 0 : 100 * reach_of(figure) / std::abs(figure.value);
}

/// Rounds up, so that a margin is never understated.
std::string format_margin(double margin) {
  constexpr double kRoundingError = 1e-9;
  const int decimals = margin < 10 ? 1 : 0;
  const double scale = std::pow(10, decimals);
  const double steps = std::abs(std::ceil(margin * scale - kRoundingError));
  return fmt::format("{:.{}f}", steps / scale, decimals);
}

std::string plus_or_minus(double percent, const Style& style) {
  return (style.unicode ? "±" : "+/-") + format_margin(percent) + "%";
}

std::string simulated_share(std::uint64_t simulated, std::uint64_t all) {
  const double percent =
      all == 0 ? 100 : 100 * static_cast<double>(simulated) / static_cast<double>(all);
  return percent > 0 && percent < 10 ? fmt::format("{:.2g}%", percent) : format_percent(percent);
}

std::string describe_methods(const SamplingTotals& totals) {
  std::vector<std::string> parts;
  for (const auto& [count, what] :
       {std::pair{totals.reused, "reused"}, std::pair{totals.part, "cut short"},
        std::pair{totals.full, "in full"}}) {
    if (count > 0) {
      parts.push_back(with_thousands(count) + " " + what);
    }
  }
  return join(parts, ", ");
}

}  // namespace

std::string marked(const Figure& figure, const FigureFormat& format) {
  return (figure.is_estimate() ? "~" : "") + format(figure.value);
}

std::string with_range(const Figure& figure, const FigureFormat& format) {
  if (!figure.is_estimate()) {
    return format(figure.value);
  }
  return fmt::format("{} ({} {})", marked(figure, format), format(figure.low()),
                     std::isinf(figure.high()) ? "or more" : "to " + format(figure.high()));
}

std::string with_margin(const Figure& figure, const FigureFormat& format, const Style& style) {
  return figure.is_estimate() && margin_percent(figure) <= kWidestMarginPercent
             ? marked(figure, format) + " " + plus_or_minus(margin_percent(figure), style)
             : with_range(figure, format);
}

std::string Margins::amount(const Figure& figure, const FigureFormat& format) {
  if (margin_percent(figure) > kWidestMarginPercent) {
    if (const std::string text = with_range(figure, format);
        std::ranges::find(too_wide_, text) == too_wide_.end()) {
      too_wide_.push_back(text);
    }
  } else if (figure.is_estimate() && figure.value != 0) {
    widest_percent_ = std::max(widest_percent_.value_or(0), margin_percent(figure));
  }
  return marked(figure, format);
}

std::string Margins::percent(const Figure& percent) {
  if (percent.is_estimate()) {
    widest_points_ = std::max(widest_points_.value_or(0), reach_of(percent));
  }
  return marked(percent, format_percent);
}

std::string Margins::speedup(const std::optional<Figure>& speedup) {
  return speedup ? amount(*speedup, format_speedup) + doubt_mark(may_be_no_change(*speedup))
                 : format_speedup(std::nullopt);
}

std::string Margins::change(const Figure& a, const Figure& b, const std::string& text) {
  if (!a.is_estimate() && !b.is_estimate()) {
    return text;
  }
  return "~" + text + doubt_mark(cannot_tell_apart(a, b));
}

std::string Margins::doubt_mark(bool is_doubtful) {
  has_doubts_ = has_doubts_ || is_doubtful;
  return is_doubtful ? "?" : "";
}

std::string Margins::describe_widest(const Style& style) const {
  std::vector<std::string> parts;
  if (widest_percent_) {
    parts.push_back(plus_or_minus(*widest_percent_, style));
  }
  if (widest_points_) {
    parts.push_back(format_margin(*widest_points_) + " points for percentages");
  }
  return parts.empty() ? "" : "Margins: up to " + join(parts, ", and ") + ". ";
}

std::string Margins::describe_too_wide() const {
  constexpr std::size_t kMostListed = 3;
  std::vector<std::string> listed = too_wide_;
  if (listed.size() > kMostListed) {
    listed.resize(kMostListed + 1);
    listed.back() = fmt::format("and {} more in --json", too_wide_.size() - kMostListed);
  }
  return listed.empty() ? "" : "Wide: " + join(listed, ", ") + ". ";
}

std::string Margins::footnote(const Style& style, std::size_t width) const {
  const std::string text = describe_widest(style) + describe_too_wide() +
                           (has_doubts_ ? "A ? cannot be told from no change." : "");
  return text.empty() ? "" : wrap("", text, width);
}

std::string describe(const SamplingTotals& totals) {
  constexpr std::size_t kLongestName = 40;
  std::string text =
      fmt::format("{} of the warp instructions were simulated. Launches: {}.",
                  simulated_share(totals.simulated_instructions, totals.instructions),
                  describe_methods(totals));
  if (const std::optional<SamplingTotals::Launch>& launch = totals.costliest_full) {
    text += fmt::format(" The costliest in full is #{} {}{}{}.", launch->number,
                        fit(printable(base_kernel_name(launch->name)), kLongestName),
                        launch->reason.empty() ? "" : ": ", printable(launch->reason));
  }
  return text;
}

std::string describe(const Sampling& sampling, const KernelInfo& kernel) {
  switch (sampling.method) {
    case Sampling::Method::Part:
      return fmt::format(
          "cut short: {} of its warp instructions were simulated",
          simulated_share(sampling.simulated_instructions, kernel.warp_instructions));
    case Sampling::Method::Reused:
      return fmt::format("reused: it matches launch {}", sampling.like);
    case Sampling::Method::Full:
      break;
  }
  return "simulated in full" + (sampling.reason.empty() ? "" : ": " + printable(sampling.reason));
}

std::string_view name_of(Sampling::Method method) {
  return std::array{"full", "part", "reused"}.at(static_cast<std::size_t>(method));
}

}  // namespace gpusim
