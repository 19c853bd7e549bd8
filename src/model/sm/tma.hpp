#pragma once

#include <algorithm>
#include <cstdint>

#include "base/pool.hpp"
#include "base/ring.hpp"
#include "isa/arguments.hpp"
#include "sm/l1_cache.hpp"

namespace gpusim {

/// The tensor memory accelerator (TMA), which moves bulk copies while the SM's warps go on. It
/// takes them in order, and cuts each row of a tile into pieces of up to a line. Its requests share
/// the SM's ports with the L1's, but are never cached there, and it has a port of its own into
/// shared memory.
class Tma {
 public:
  struct Copy {
    BulkCopy arguments;
    const TensorMap* map = nullptr;
    std::uint32_t bytes = 0;
    AccessOrigin origin;
    Cycle earliest = 0;  ///< When the unit can start on it.

    // The unit's own.
    std::uint32_t pending = 1;   ///< Replies to come, and one more until every piece has been sent.
    std::uint32_t unshared = 0;  ///< Bytes of a multicast that the other blocks have yet to get.
    Cycle shared_done = 0;       ///< When all of its pieces so far have been moved.
  };
  using CopyId = Pool<Copy>::Id;

  class Listener {
   public:
    virtual ~Listener() = default;

    /// So many more bytes of a multicast load have come.
    virtual void multicast(const Copy& copy, std::uint32_t bytes, Cycle now) = 0;
    /// Sends a piece to another block. Its reply must lead to piece_done().
    virtual void send_to_block(const Copy& copy, CopyId id, std::uint32_t bytes, Cycle now) = 0;
    /// A load's data is in shared memory, or a store's has left it, from `when`.
    virtual void copied(const Copy& copy, Cycle when, Cycle now) = 0;
  };

  Tma(const GpuConfig& gpu, const L1Cache::Wiring& wiring, L1Cache& l1, Listener& listener);

  void reset();
  void push(const Copy& copy);
  std::size_t queued() const { return queue_.size(); }
  /// The reply to a read or to a piece for another block has come.
  void piece_done(CopyId id, std::uint32_t bytes_read, Cycle now);

  void step(Cycle now) {
    if (has_turn(now)) {
      move_pieces(now);
    }
  }
  /// The next cycle in which step() may have something to do, unless a reply comes first.
  Cycle wake() const;
  /// Data for shared memory has come, from the L2 or by another SM's multicast. Returns when it has
  /// been written.
  Cycle write_shared(Account& account, std::uint32_t bytes, Cycle now);
  Time busy(const Account& account) const {
    return std::max(busy_.read(account), shared_port_busy_.read(account));
  }
  void list_working_set(WorkingSet& memory) const;

 private:
  /// What is left of the row that is being cut.
  struct Row {
    ByteRange inside;
    std::uint32_t outside = 0;  ///< Bytes out of the tensor's bounds.
  };

  bool has_turn(Cycle now) const { return !queue_.empty() && kSmClock.cycle_of(free_at_) <= now; }
  void move_pieces(Cycle now);
  void start_copy();
  void next_row();
  bool move_piece(CopyId id, Cycle now);
  ByteRange next_piece() const;
  bool send_piece(CopyId id, const ByteRange& piece, Cycle now);
  Request request_of_copy(CopyId id) const;
  void aim_request(const ByteRange& piece);
  void count_piece(const Copy& copy, const ByteRange& piece) const;
  void receive(Copy& copy, std::uint32_t bytes, Cycle now);
  Time piece_time(const Copy& copy, const ByteRange& piece) const;
  [[gnu::noinline]] void end_copy(Cycle now);
  void release(CopyId id, Cycle now);
  [[gnu::noinline]] void finish(CopyId id, Cycle now);
  void occupy(const Copy& copy, Time start, Time duration);
  Account& account_of(const Copy& copy) const { return wiring_.sm.account(copy.origin.launch); }

  const GpuConfig& gpu_;
  L1Cache::Wiring wiring_;
  L1Cache& l1_;
  Listener& listener_;
  const Time piece_ticks_;
  const Time line_write_ticks_;  ///< On the port into shared memory.
  Meter busy_ = wiring_.sm.group().add_meters();
  Meter shared_port_busy_ = wiring_.sm.group().add_meters();

  Pool<Copy> copies_;
  Ring<CopyId> queue_;
  // Of the first copy in the queue.
  TileWalk walk_;
  Row row_;
  Request request_;  ///< For its next piece.

  Port shared_port_;
  Time free_at_ = 0;
  Time copy_start_ = 0;
  std::uint32_t outstanding_ = 0;
  std::uint32_t zero_reads_ = 0;
  bool stalled_ = false;
};

}  // namespace gpusim
