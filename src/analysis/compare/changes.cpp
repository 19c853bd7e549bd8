#include "compare/changes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "render/figures.hpp"
#include "render/wording.hpp"

namespace gpusim::what_if {
namespace {

/// To be named as a cause, a thing must have moved by this share of the change, or of itself.
constexpr double kLeastCause = 0.1;
constexpr std::string_view kSameWork = "same work";

/// "tile.cu:12", "0x0040" or "5 places".
std::string place_of(const Site& site) {
  if (site.places > 1) {
    return count_of(site.places, "place");
  }
  return site.source_line == 0
             ? format_pc(site.pc)
             : source_of({.source_file = site.source_file, .source_line = site.source_line});
}

/// The share of the kernel's change of time that is this one's; negative if it went the other way.
double share_of_change(const auto& item, const KernelComparison& kernel) {
  return item.change_us() / kernel.change_us();
}

/// An instruction that does other work is a cause; one that only waits longer is a symptom.
std::string describe_changed_work(const KernelComparison& kernel) {
  const auto site = std::ranges::find_if(kernel.sites, [&kernel](const SitePair& pair) {
    return share_of_change(pair, kernel) >= kLeastCause && cause_at(pair) != kSameWork;
  });
  return site == kernel.sites.end()
             ? ""
             : fmt::format("The work of {} changed ({}), and its time by {}. ",
                           describe_site(*site), cause_at(*site),
                           format_time_change(site->change_us()));
}

std::string describe_changed_traffic(const KernelComparison& kernel) {
  const auto bytes_of_side = [&kernel](unsigned side) {
    const Metrics& metrics = kernel.sides[side].totals.metrics;
    return metrics["dram.read.bytes"] + metrics["dram.write.bytes"];
  };
  const double a = bytes_of_side(0);
  const double b = bytes_of_side(1);
  const bool explains =
      (b - a) * kernel.change_us() > 0 && std::abs(b - a) >= kLeastCause * std::max(a, b);
  return explains ? fmt::format("DRAM moves {} instead of {}. ", format_bytes(b), format_bytes(a))
                  : "";
}

}  // namespace

bool differs(double a, double b) {
  return std::abs(b - a) > kLeastShare * std::max(a, b);
}

std::string format_change(double a, double b) {
  if (a == b || a == 0) {
    return a == b ? "same" : "new";
  }
  if (b >= 3 * a) {
    return "x" + (b < 10 * a ? fmt::format("{:.1f}", b / a) : format_count(b / a));
  }
  const double percent = 100 * (b - a) / a;
  const bool fine = std::abs(percent) < 10 || (percent < -99 && b > 0);
  return fmt::format("{:+.{}f}%", percent, fine ? 1 : 0);
}

std::string format_time_change(double microseconds) {
  return (microseconds < 0 ? "-" : "+") + format_time(std::abs(microseconds));
}

Both<double> both_of(const Both<WorkloadTotals>& totals, std::string_view key) {
  return {totals[0].metrics[key], totals[1].metrics[key]};
}

std::string describe_speed(const Both<double>& times_us) {
  const auto [a, b] = times_us;
  if (a == b) {
    return fmt::format("B takes the same time as A, {}.", format_time(a));
  }
  if (!differs(a, b)) {
    return fmt::format("B takes about the same time as A, {} against {}.", format_time(b),
                       format_time(a));
  }
  const double ratio = std::max(a, b) / std::min(a, b);
  const std::string times = fmt::format("{:.{}f} times", ratio, ratio < 10 ? 2 : 1);
  return fmt::format("B {}: {} instead of {}.",
                     b < a ? "is " + times + " as fast as A" : "takes " + times + " as long as A",
                     format_time(b), format_time(a));
}

std::string describe_bottlenecks(const Both<WorkloadTotals>& totals) {
  const std::string& a = totals[0].bottleneck;
  const std::string& b = totals[1].bottleneck;
  if (a.empty() || b.empty()) {
    return "no verdict, since a trace misses some of the work";
  }
  return a == b ? a + ", in both" : fmt::format("{} in A, but {} in B", a, b);
}

std::string describe_site(const SitePair& pair) {
  const Site& site = pair.a ? *pair.a : *pair.b;
  std::string text = site.opcode + " " + place_of(site);
  if (!pair.a || !pair.b || place_of(*pair.a) == place_of(*pair.b)) {
    return text;
  }
  const bool are_lines =
      site.places == 1 && pair.b->places == 1 && pair.b->source_line != 0 && site.source_line != 0;
  return text + " > " + (are_lines ? std::to_string(pair.b->source_line) : place_of(*pair.b));
}

/// The first figure that changed, from the code's own work outwards.
std::string cause_at(const SitePair& pair) {
  if (!pair.a || !pair.b) {
    return pair.a ? "only in A" : "only in B";
  }
  constexpr std::array<std::pair<std::string_view, double Site::*>, 5> kFigures = {
      {{"executed", &Site::instructions},
       {"wavefronts", &Site::wavefronts},
       {"sectors", &Site::sectors},
       {"L2 sectors", &Site::l2_sectors},
       {"DRAM bytes", &Site::dram_bytes}}};
  for (const auto& [name, figure] : kFigures) {
    if (const double a = *pair.a.*figure, b = *pair.b.*figure; differs(a, b)) {
      return fmt::format("{} {}", name, format_change(a, b));
    }
  }
  return std::string(kSameWork);
}

std::string describe_causes(const KernelComparison& kernel) {
  const TimePart& part = *std::ranges::max_element(
      kernel.parts, {}, [&kernel](const TimePart& each) { return share_of_change(each, kernel); });
  return describe_changed_work(kernel) + describe_changed_traffic(kernel) +
         fmt::format("The largest part of the change, {}, is under \"{}\".",
                     format_time_change(part.change_us()), part.label);
}

}  // namespace gpusim::what_if
