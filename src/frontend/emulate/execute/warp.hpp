// Executes one warp. Lanes that branch apart become separate paths, which take turns by the rank of
// the edge that each waits on, and merge when they wait on the same one. A path also stops in the
// middle of a block at an instruction that needs lanes which are elsewhere, until those come.
#pragma once

#include <list>
#include <optional>
#include <vector>

#include "emulate/execute/launch.hpp"
#include "emulate/grid/block_runner.hpp"

namespace gpusim::ptx {

/// Runs one of the runtime's functions for each lane of the context, whose innermost frame holds
/// the parameters. Throws Fault.
void run_builtin(const Function& function, Context& context);

class Warp final : public WarpExecutor {
 public:
  Warp(std::shared_ptr<Launch> launch, unsigned number);

  void start() override;
  Pause run() override;
  const Arrival& arrival() const override { return arrival_; }
  void release(const Arrival& total) override;
  [[noreturn]] void fail_waiting(const Fault& fault) const override;

 private:
  /// In the order in which paths get their turns.
  enum class State : std::uint8_t { Ready, Yielded, AwaitsPartners, AtBarrier };

  /// One call of a function, by some of the lanes. Calls by other lanes may use the same registers
  /// and the same places in local memory, as each lane has its own.
  struct Frame {
    std::uint32_t function = 0;
    std::size_t first_register = 0;
    std::uint32_t base = 0;  ///< In local memory.
    LaneMask lanes = 0;      ///< That have neither returned nor exited.
    const Op* call = nullptr;
    Frame* caller = nullptr;
    unsigned depth = 0;
    Edge continuation;         ///< In the caller.
    std::uint64_t number = 0;  ///< Later calls have higher ones, and go first.
  };

  struct Path {
    Frame* frame = nullptr;
    Edge edge;
    LaneMask lanes = 0;
    State state = State::Ready;
    std::uint32_t next_op = 0;
    bool has_waited = false;  ///< For the partners of that instruction.
    /// The accesses of the instructions before it. The trace gets a block once it is finished.
    std::vector<AccessRecord> records;
  };

  const Function& function_of(const Frame& frame) const {
    return launch_.program.functions[frame.function];
  }
  const BasicBlock& block_of(const Path& path) const {
    return function_of(*path.frame).blocks[path.edge.block];
  }
  const Op& op_of(const Path& path) const { return block_of(path).ops[path.next_op]; }

  std::optional<Pause> step();
  void add_path(Path path);
  void execute(Path path);
  bool execute_ops(Path& path);
  void count_instructions(const BasicBlock& block, LaneMask lanes);
  void follow(const Path& from, const std::optional<Edge>& edge, LaneMask lanes);
  void arrive();
  void point_at(const Frame& frame);
  void check_races(const Op& op);

  // In warp_calls.cpp.
  void call(const Path& path, const Op& op);
  Frame& enter(Frame frame);
  void leave(Frame& frame, LaneMask lanes);
  void exit(LaneMask lanes);
  void pass(const Frame& frame, LaneMask lanes, bool inwards);
  void size_stacks(const Frame& frame, LaneMask lanes);

  // In warp_partners.cpp.
  LaneMask partners_of(const Op& op, unsigned lane) const;
  bool lacks_partners(const Op& op, LaneMask lanes) const;
  void release_partners();
  LaneMask complete_groups(const Path& path);
  void exchange(std::vector<Path>& paths);

  const std::shared_ptr<Launch> shared_launch_;
  Launch& launch_ = *shared_launch_;
  Context context_;
  WarpId id_;
  LaneMask threads_ = 0;
  LaneMask live_ = 0;  ///< The lanes that have not exited.
  Word instructions_ = 0;
  std::vector<Lanes> registers_;
  std::list<Frame> frames_;
  std::uint64_t calls_ = 0;
  std::vector<Path> paths_;
  Arrival arrival_;
};

}  // namespace gpusim::ptx
