// Estimates as a person reads them. An exact figure comes out as its format gives it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gpusim/totals.hpp"
#include "render/estimates.hpp"
#include "render/layout.hpp"

namespace gpusim {

using FigureFormat = std::function<std::string(double)>;

/// For text that goes into a page.
constexpr Style kPageStyle{.unicode = true};
/// What a sampled run's header says, with no full stop.
constexpr std::string_view kEstimateLegend =
    "~ marks an estimate, whose interval should hold the exact run's figure nine times in ten";

/// "~37.8 us".
std::string marked(const Figure& figure, const FigureFormat& format);
/// "~1.25x (1.23x to 1.27x)".
std::string with_range(const Figure& figure, const FigureFormat& format);
/// "~37.8 us +/-0.8%". An interval that is too wide for that is given by its ends.
std::string with_margin(const Figure& figure, const FigureFormat& format, const Style& style);

/// Marks the figures of a table or a paragraph, and then sums up their intervals in a line.
class Margins {
 public:
  std::string amount(const Figure& figure, const FigureFormat& format);
  std::string percent(const Figure& percent);
  /// "~1.25x", or "~1.01x?" if it may be 1.
  std::string speedup(const std::optional<Figure>& speedup);
  /// Marks `text`, the change from `a` to `b`, in the same way.
  std::string change(const Figure& a, const Figure& b, const std::string& text);

  /// "Margins: up to +/-2.1%, and 0.4 points for percentages.", as lines. It is empty if no figure
  /// was an estimate.
  std::string footnote(const Style& style, std::size_t width = kScreenWidth) const;

 private:
  std::string describe_widest(const Style& style) const;
  std::string describe_too_wide() const;
  std::string doubt_mark(bool is_doubtful);

  std::optional<double> widest_percent_;
  std::optional<double> widest_points_;
  std::vector<std::string> too_wide_;  ///< Each with its interval's ends.
  bool has_doubts_ = false;
};

/// A table whose cells were marked by `margins`.
struct FigureTable : Table {
  using Table::Table;

  Margins margins;

  std::string with_margins(const Style& style, std::size_t width = kScreenWidth) const {
    return render(style, width) + margins.footnote(style, width);
  }
};

/// How much was simulated, and what was done with the launches: a few sentences.
std::string describe(const SamplingTotals& totals);
/// The same for one launch, with no full stop.
std::string describe(const Sampling& sampling, const KernelInfo& kernel);
/// "full", "part" or "reused".
std::string_view name_of(Sampling::Method method);

}  // namespace gpusim
