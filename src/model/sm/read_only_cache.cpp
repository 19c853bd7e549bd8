#include "sm/read_only_cache.hpp"

#include <algorithm>

namespace gpusim {

void ReadOnlyCache::Level::reset(std::uint64_t lines) {
  const std::uint64_t ways = std::clamp<std::uint64_t>(lines, 1, kWays);
  sets = static_cast<std::uint32_t>(std::max<std::uint64_t>(1, lines / ways));
  ready.reset(sets, static_cast<std::uint32_t>(ways));
}

const Cycle* ReadOnlyCache::Level::find(std::uint64_t line) {
  const SetDirectory::Slot slot = ready.find(locate(line));
  return slot == SetDirectory::kAbsent ? nullptr : &ready[slot];
}

std::uint64_t ReadOnlyCache::Level::insert(std::uint64_t line, Cycle arrival) {
  const SetDirectory::Place place = locate(line);
  const SetDirectory::Slot slot = ready.by_rank(place, ready.ways() - 1);
  const std::uint64_t replaced = ready.occupied(slot) ? ready.key(slot) : kNoLine;
  ready.assign(place, slot);
  ready.touch(slot);
  ready[slot] = arrival;
  return replaced;
}

ReadOnlyCache::ReadOnlyCache(const ReadOnlyCacheConfig& config, unsigned line_bytes,
                             unsigned preloaded_lines)
    : config_(config), line_bytes_(line_bytes), preloaded_lines_(preloaded_lines) {
  reset();
}

void ReadOnlyCache::reset() {
  recent_.fill({});
  misses_ = 0;
  miss_port_ = {};
  inner_.reset(config_.size / line_bytes_);
  outer_.reset(config_.outer_size / config_.fill_size);
}

Cycle ReadOnlyCache::look_up(std::uint64_t line, Cycle now) {
  if (config_.perfect) {
    return 0;
  }
  if (!config_.enabled) {
    ++misses_;
    return miss_port_.reserve(now, config_.miss_interval) + config_.miss_latency;
  }
  const Cycle ready = bring(line, now);
  recent_[line % kRecentCount] = {line, ready};
  for (std::uint32_t ahead = 1; ahead <= config_.prefetch; ++ahead) {
    bring(line + ahead, now);
  }
  return ready;
}

Cycle ReadOnlyCache::bring(std::uint64_t line, Cycle now) {
  if (const Cycle* ready = inner_.find(line)) {
    return *ready;
  }
  ++misses_;
  const Cycle asked = miss_port_.reserve(now, config_.miss_interval);
  Cycle arrival = asked + config_.outer_latency;
  const std::uint64_t outer_line = line * line_bytes_ / config_.fill_size;
  if (const Cycle* ready = outer_.find(outer_line)) {
    arrival = std::max(arrival, *ready);
  } else if (line >= preloaded_lines_) {
    arrival = asked + config_.miss_latency;
    outer_.insert(outer_line, arrival);
  }
  const std::uint64_t replaced = inner_.insert(line, arrival);
  if (recent_[replaced % kRecentCount].line == replaced) {
    recent_[replaced % kRecentCount] = {};
  }
  return arrival;
}

}  // namespace gpusim
