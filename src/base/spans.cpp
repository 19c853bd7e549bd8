#include "base/spans.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>
#include <utility>

namespace gpusim {
namespace {

template <typename Item>
using LeastFirst = std::priority_queue<Item, std::vector<Item>, std::greater<>>;

double shared_length(const TimeSpan& a, const TimeSpan& b) {
  const double start = std::max(a.start, b.start);
  const double end = std::min(a.end, b.end);
  return is_clearly_after(end, start) ? end - start : 0;
}

}  // namespace

Cover::Cover(std::span<const TimeSpan> spans, std::size_t depth) {
  std::vector<double> starts;
  std::vector<double> ends;
  for (const TimeSpan& span : spans) {
    starts.push_back(span.start);
    ends.push_back(span.end);
  }
  std::ranges::sort(starts);
  std::ranges::sort(ends);
  // From the nth start on, `depth` spans are open until all but `depth - 1` of those n have ended.
  for (std::size_t last = depth - 1; last < starts.size(); ++last) {
    const TimeSpan deep{starts[last], ends[last + 1 - depth]};
    if (!is_clearly_after(deep.end, deep.start)) {
      continue;
    }
    if (spans_.empty() || is_clearly_after(deep.start, spans_.back().end)) {
      spans_.push_back(deep);
    } else {
      spans_.back().end = deep.end;
    }
  }
  for (const TimeSpan& span : spans_) {
    length_before_.push_back(length_before_.back() + span.length());
  }
}

double Cover::length_within(const TimeSpan& span) const {
  const std::size_t first =
      std::ranges::upper_bound(spans_, span.start, {}, &TimeSpan::end) - spans_.begin();
  const std::size_t end =
      std::ranges::lower_bound(spans_, span.end, {}, &TimeSpan::start) - spans_.begin();
  if (end <= first) {
    return 0;
  }
  const double head = shared_length(spans_[first], span);
  if (end == first + 1) {
    return head;
  }
  const double middle = length_before_[end - 1] - length_before_[first + 1];
  return head + middle + shared_length(spans_[end - 1], span);
}

double Cover::length_within(const Cover& other) const {
  double length = 0;
  for (const TimeSpan& span : other.spans_) {
    length += length_within(span);
  }
  return length;
}

double time_counted_again(std::span<const TimeSpan> spans) {
  double again = 0;
  double covered_until = 0;
  for (const std::size_t place : order_by_start(spans)) {
    again += shared_length(spans[place], {0, covered_until});
    covered_until = std::max(covered_until, spans[place].end);
  }
  return again;
}

std::vector<std::size_t> assign_lanes(std::span<const TimeSpan> spans) {
  std::vector<std::size_t> lanes(spans.size());
  LeastFirst<std::pair<double, std::size_t>> busy;  // Each lane in use, after its span's end.
  LeastFirst<std::size_t> vacant;
  for (const std::size_t place : order_by_start(spans)) {
    for (; !busy.empty() && !is_clearly_after(busy.top().first, spans[place].start); busy.pop()) {
      vacant.push(busy.top().second);
    }
    if (vacant.empty()) {
      vacant.push(busy.size());
    }
    lanes[place] = vacant.top();
    vacant.pop();
    busy.emplace(spans[place].end, lanes[place]);
  }
  return lanes;
}

std::vector<std::size_t> order_by_start(std::span<const TimeSpan> spans) {
  std::vector<std::size_t> order(spans.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, {}, [spans](std::size_t place) { return spans[place].start; });
  return order;
}

}  // namespace gpusim
