#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "device/copy_engine.hpp"
#include "device/program/task.hpp"

namespace gpusim {

/// The copies and memsets that are moving data. Each moves at its own rate, less where they share
/// the host's link or DRAM, so between two events every rate is constant.
///
/// Beside a kernel, a transfer goes to the copy engine a piece at a time, and waits when
/// copy.in_flight bytes are unanswered. With no kernel nothing can hold it up, so it runs on
/// unseen, and the L2 is told of all that it did when a kernel starts or it ends.
class Transfers {
 public:
  using Order = std::function<void(const CopyOrder&)>;

  /// On the host's link, in bytes a cycle.
  struct Rates {
    double since = 0;
    double to_device = 0;
    double to_host = 0;
  };

  Transfers(const GpuConfig& gpu, Order order);

  /// None may be under way.
  void reset() { link_rates_.clear(); }

  // Each of these changes takes effect at the next update().
  /// Without a launch, it makes no requests.
  void start(TaskId task, const Movement& movement, std::optional<LaunchId> launch);
  void piece_done(const PieceDone& piece);
  void set_beside_kernels(bool beside);

  /// When update() must next be called.
  double next_event() const { return next_event_; }
  /// Moves on to `now`, and returns the tasks that have ended.
  std::vector<TaskId> update(double now);

  const std::vector<Rates>& link_rates() const { return link_rates_; }

 private:
  struct Transfer {
    TaskId task = 0;
    Movement movement;
    std::optional<LaunchId> launch;
    double moved = 0;
    std::uint64_t ordered = 0;    ///< From the copy engine.
    std::uint64_t in_flight = 0;  ///< Of those, the bytes that it has yet to report.
    std::uint64_t limit = 0;      ///< How far it may move before the next event.
    double rate = 0;
    double reaches_limit = 0;

    bool ended() const { return moved >= static_cast<double>(movement.bytes) && in_flight == 0; }
  };

  void order_pieces(Transfer& transfer);
  void order_up_to(Transfer& transfer, LaunchId launch, std::uint64_t end, bool bulk);
  double rate_on(Movement::Path path) const;
  void slow_down(Movement::Path path, double wanted, double most);
  void share_bandwidth();
  void note_rates(const Rates& rates);

  const GpuConfig& gpu_;
  TaskClock clock_;
  Order order_;
  std::vector<Transfer> transfers_;
  bool beside_kernels_ = false;
  double updated_ = 0;
  double next_event_;
  std::vector<Rates> link_rates_;
};

}  // namespace gpusim
