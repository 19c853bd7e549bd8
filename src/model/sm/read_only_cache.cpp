#include "sm/read_only_cache.hpp"

#include <algorithm>
#include <utility>

namespace gpusim {

void ReadOnlyCache::Level::reset(std::uint64_t lines, std::uint64_t most_ways) {
  const std::uint64_t ways = std::clamp<std::uint64_t>(lines, 1, most_ways);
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

ReadOnlyCache::ReadOnlyCache(const ReadOnlyCacheConfig& config, std::uint64_t resident_bytes,
                             const ReadOnlyCache* ahead)
    : config_(config),
      line_bits_(lowest_bit(config.line_size)),
      resident_lines_(line_of(resident_bytes)),
      ahead_(ahead) {}

void ReadOnlyCache::reset() {
  recent_ = {};
  miss_port_ = {};
  used_ = false;
}

Cycle ReadOnlyCache::look_up(std::uint64_t line, const Client& client, Cycle now) {
  if (config_.perfect) {
    return 0;
  }
  if (!config_.enabled) {
    ++client.misses;
    return miss_port_.reserve(now, config_.miss_interval) + config_.miss_latency;
  }
  if (!std::exchange(used_, true)) {
    inner_.reset(config_.size / config_.line_size, config_.ways);
    outer_.reset(config_.outer_size / config_.fill_size, config_.ways);
  }
  const Cycle ready = bring(line, client, now);
  recent_.remember(line, ready);
  for (std::uint32_t ahead = 1; ahead <= config_.prefetch; ++ahead) {
    bring(line + ahead, client, now);
  }
  return ready;
}

Cycle ReadOnlyCache::bring(std::uint64_t line, const Client& client, Cycle now) {
  if (const Cycle* ready = inner_.find(line)) {
    return *ready;
  }
  ++client.misses;
  const Cycle path_free = ahead_ != nullptr ? ahead_->miss_port_.free_at() : 0;
  const Cycle asked = miss_port_.reserve(std::max(now, path_free), config_.miss_interval);
  Cycle arrival = asked + config_.outer_latency;
  const std::uint64_t outer_line = line * config_.line_size / config_.fill_size;
  if (const Cycle* ready = outer_.find(outer_line)) {
    arrival = std::max(arrival, *ready);
  } else if (line - first_line_of(client) >= resident_lines_) {
    arrival = asked + config_.miss_latency;
    outer_.insert(outer_line, arrival);
  }
  recent_.forget(inner_.insert(line, arrival));
  return arrival;
}

}  // namespace gpusim
