#include "survey/replay.hpp"

#include <algorithm>
#include <utility>

#include "base/digest.hpp"
#include "rules/gpcs.hpp"

namespace gpusim {
namespace {

/// Warps take turns, so that none gets far ahead of the others.
constexpr std::uint64_t kMostTurns = 32;
constexpr std::uint64_t kShortestTurn = 64;
constexpr std::size_t kRecentReads = 4096;
constexpr std::size_t kBatch = 32;

}  // namespace

Replay::Replay(const KernelReader& kernel, const GpuConfig& gpu, Sink sink)
    : kernel_(kernel),
      gpu_(gpu),
      sink_(std::move(sink)),
      walker_(kernel),
      execution_(kernel, gpu),
      recent_reads_(kRecentReads) {
  for (std::uint32_t sm = 0; sm < gpu.sm.count; ++sm) {
    partitions_.push_back(partition_of(sm, gpu));
  }
}

void Replay::run(std::span<const Leg> legs) {
  std::uint64_t longest = 0;
  for (const Leg& leg : legs) {
    walker_.walk_to(*leg.stream, leg.from);
    longest = std::max(longest, leg.to - leg.from);
  }
  const std::uint64_t turns = std::clamp<std::uint64_t>(longest / kShortestTurn, 1, kMostTurns);
  for (std::uint64_t turn = 1; turn <= turns; ++turn) {
    for (const Leg& leg : legs) {
      run_until(leg, leg.from + (leg.to - leg.from) * turn / turns);
    }
  }
  flush();
}

void Replay::flush() {
  sink_(batch_);
  batch_.clear();
}

void Replay::run_wave(std::uint64_t first_block, std::uint64_t end_block, std::uint64_t from,
                      std::uint64_t to) {
  const unsigned warps = warps_per_block(kernel_.info());
  streams_.resize(std::max(streams_.size(), (end_block - first_block) * warps));
  std::vector<Leg> legs;
  for (std::uint64_t block = first_block; block < end_block; ++block) {
    for (unsigned warp = 0; warp < warps; ++warp) {
      WarpStream& stream = streams_[legs.size()];
      walker_.reader().open_warp(block, warp, stream);
      legs.push_back({&stream, from, to, likely_sm(block)});
    }
  }
  run(legs);
}

/// The block scheduler spreads a small grid evenly, and deals a large one in rounds.
std::uint16_t Replay::likely_sm(std::uint64_t block) const {
  const std::uint64_t sms = gpu_.sm.count;
  const std::uint64_t lone = count_lone_sms(gpu_);
  const std::uint64_t blocks = kernel_.block_count();
  const bool is_spread = blocks < sms && block >= lone;
  return static_cast<std::uint16_t>(
      is_spread ? lone + (block - lone) * (sms - lone) / (blocks - lone) : block % sms);
}

void Replay::run_until(const Leg& leg, std::uint64_t position) {
  WarpStream& stream = *leg.stream;
  for (; !stream.done() && stream.position() < position; stream.advance(walker_.reader())) {
    if (execution_.decoded(stream.instruction()).address_sets > 0) {
      send(execution_.execute(stream, ignored_counts_, ignored_machine_), leg.sm);
    }
  }
}

void Replay::send(const TouchedLines& touched, std::uint16_t sm) {
  for (const LineAccess& access : touched.lines) {
    const Line line = touched.line_of(access);
    if (!changes_data(touched.kind)) {
      const std::uint64_t key = mix(line, partitions_[sm] << kSectorsPerLine | access.sectors);
      if (std::exchange(recent_reads_[(key >> 32) % kRecentReads], key) == key) {
        continue;
      }
    }
    batch_.push_back({.line = line,
                      .bytes = access.bytes,
                      .instruction = kNoInstruction,
                      .sender = sm,
                      .kind = touched.kind,
                      .sectors = access.sectors,
                      .evict_last = touched.hint == L2Hint::EvictLast,
                      .evict_first = touched.hint == L2Hint::EvictFirst});
    if (batch_.size() == kBatch) {
      flush();
    }
  }
}

}  // namespace gpusim
