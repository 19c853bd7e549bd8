#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "trace/kernel_reader.hpp"

namespace gpusim {

/// One instruction, as one warp executes it. Its addresses are valid until the next one is read.
struct Execution {
  WarpId warp;
  std::uint32_t instruction = 0;
  LaneMask mask = 0;
  std::span<const LaneAddresses> address_sets;
};

/// Reads a whole kernel, one warp after another: for converting and describing, not simulating.
class ExecutionCursor {
 public:
  explicit ExecutionCursor(const KernelReader& kernel);
  ExecutionCursor(const ExecutionCursor&) = delete;
  ExecutionCursor& operator=(const ExecutionCursor&) = delete;

  bool done() const { return warp_ == streams_.size(); }
  const Execution& operator*() const { return execution_; }
  const Execution* operator->() const { return &execution_; }
  void advance();

 private:
  /// Moves on to the first warp that has an instruction left, and reads it.
  void settle();

  const std::vector<Instruction>& code_;
  std::uint64_t block_count_;
  BlockReader reader_;
  std::vector<WarpStream> streams_;
  std::vector<WarpStream*> stream_pointers_;
  std::uint64_t next_ordinal_ = 0;
  std::uint32_t warp_;
  Execution execution_;
  std::array<LaneAddresses, 2> sets_;
  std::array<LaneArray, 2> scratch_{};
};

/// Throws InputError if the arguments of an execution of that instruction are out of range.
void check_arguments(const KernelReader& kernel, std::uint32_t place,
                     std::span<const LaneAddresses> sets, std::optional<WarpId> warp = {});

void for_each_execution(const KernelReader& kernel, const auto& visit) {
  for (ExecutionCursor cursor(kernel); !cursor.done(); cursor.advance()) {
    visit(*cursor);
  }
}

}  // namespace gpusim
