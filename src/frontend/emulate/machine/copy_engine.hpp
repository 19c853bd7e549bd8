#pragma once

#include <vector>

#include "emulate/machine/thread_space.hpp"
#include "executor/hopper_arguments.hpp"
#include "isa/tensor_descriptor.hpp"

namespace gpusim::ptx {

/// Moves the bytes of one TMA copy, and counts them at its mbarriers. That happens as the copy is
/// issued, which a correct program cannot tell from later. Anything here may throw Fault.
class CopyEngine {
 public:
  CopyEngine(ThreadSpace& space, const sass::Op& op, unsigned lane,
             const sass::BulkCopyArguments& arguments);

  void run();
  /// With the global addresses that a trace has.
  TracedCopy traced() const;

 private:
  using Bytes = std::span<std::uint8_t>;

  TensorDescriptor read_descriptor(Address generic) const;
  void check_tensor_copy(const TensorMap& map) const;
  alu::Type reduced_type() const;

  void load_tile();
  void store_tile();
  void deliver(ClusterAddress to, ClusterAddress mbarrier);
  void collect();
  std::uint8_t* shared_piece(ClusterAddress start, std::uint32_t offset, AccessKind kind) const;
  void read_global(Address from, Bytes to) const;
  void write_global(Address to, Bytes from) const;
  void put(std::uint8_t* to, Bytes from) const;

  ThreadSpace& space_;
  const sass::Op& op_;
  const unsigned lane_;
  const BulkCopy copy_;
  const std::optional<TensorDescriptor> tensor_;
  const bool reduces_;
  std::vector<std::uint8_t> staged_;  ///< Row after row, unswizzled.
};

}  // namespace gpusim::ptx
