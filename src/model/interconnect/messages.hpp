// The messages that pass between the parts of the GPU.
//
// Flow control is by credits. Every request gets exactly one reply, which returns the credit that
// the sender spent on it. A sender's credits thus bound every queue on the way there and back, and
// a reply never waits for room, so full queues cannot deadlock.
#pragma once

#include <cstdint>

#include "policy/request.hpp"
#include "rules/sectors.hpp"

namespace gpusim {

constexpr std::uint32_t kNoInstruction = 0xffffffff;
/// Enough for the largest sm.max_warps.
constexpr unsigned kWarpBits = 12;
constexpr unsigned kWarpMask = (1U << kWarpBits) - 1;

/// Whether the reply brings data back.
constexpr bool returns_data(RequestKind kind) {
  return kind == RequestKind::Read || kind == RequestKind::Atomic;
}

/// From an SM to an L2 slice, or from one slice to another across the link between the partitions.
/// A Prefetch asks the slice to fetch a line and keep it.
struct Request {
  Line line = 0;
  ByteMask bytes;                 ///< The bytes that a write changes.
  std::uint32_t instruction = 0;  ///< The static instruction that its traffic is counted for.
  std::uint32_t id = 0;           ///< Chosen by the sender, and returned in the reply.
  std::uint16_t sender = 0;
  RequestKind kind = RequestKind::Read;
  SectorMask sectors = 0;
  std::uint8_t updates = 0;  ///< How many times an atomic updates a sector, over all its sectors.
  std::uint8_t rounds = 0;   ///< How many times an atomic updates its busiest address.
  std::uint16_t warp : kWarpBits = 0;
  bool floating_point : 1 = false;
  bool evict_first : 1 = false;
  bool prefetch : 1 = false;  ///< No load waits for it yet, whatever its kind.
};

/// From an L2 slice to a DRAM channel.
struct DramRequest {
  Line line = 0;
  std::uint32_t id = 0;
  std::uint16_t sender = 0;
  RequestKind kind = RequestKind::Read;  ///< Read or Write.
  SectorMask sectors = 0;
  // The access that caused it, for the channel's policies.
  std::uint32_t instruction = kNoInstruction;
  std::uint16_t sm = 0;
  std::uint16_t warp : kWarpBits = 0;
  bool prefetch : 1 = false;
};

struct Reply {
  std::uint32_t id = 0;
  RequestKind kind = RequestKind::Read;
  SectorMask sectors = 0;
};

/// From the block scheduler to an SM.
struct BlockStart {
  std::uint64_t ordinal = 0;  ///< Which of the kernel's recorded blocks.
};

/// From an SM to the block scheduler: the credit for a block.
struct BlockEnd {
  std::uint16_t sm = 0;
};

}  // namespace gpusim
