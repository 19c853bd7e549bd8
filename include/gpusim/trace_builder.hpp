#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "gpusim/kernel_info.hpp"
#include "gpusim/trace.hpp"

namespace gpusim {

/// An address for each lane of a warp. Shared and local addresses are offsets.
using WarpAddresses = std::array<std::uint64_t, 32>;

/// Lane 0 at `base`, and each further lane `stride` bytes on.
WarpAddresses strided_addresses(std::uint64_t base, std::int64_t stride);

/// A number that a line's expressions use by its name.
struct LineValue {
  LineValue(std::string_view its_name, std::integral auto number)
      : name(its_name), value(static_cast<std::int64_t>(number)) {}

  std::string_view name;
  std::int64_t value;
};

/// Records what one warp executes.
///
/// An instruction is a line of the text format without its addresses, lanes or repeats, such as
/// "load shared bytes 8 dst value" or "FFMA src value,sum dst sum". It waits only for the registers
/// that it names. Equal lines are one instruction of the kernel's code; "pc N" tells two apart.
///
/// Bit i of `lanes` is lane i. Lanes past the end of the block never take part.
class WarpBuilder {
 public:
  static constexpr std::uint32_t kEveryLane = 0xffffffff;

  /// The block's linear index in the grid, x fastest.
  std::uint64_t block() const { return block_; }
  /// The warp's index in its block.
  std::uint32_t warp() const { return warp_; }
  /// The block's rank in its cluster.
  std::uint32_t rank() const;
  /// Lane 0's linear index among all the threads of the grid.
  std::uint64_t first_thread() const;

  // Each throws InputError if the line is malformed, or takes another number of addresses.
  void run(std::string_view instruction, std::uint32_t lanes = kEveryLane);
  void access(std::string_view instruction, const WarpAddresses& addresses,
              std::uint32_t lanes = kEveryLane);
  /// For "cp.async".
  void copy(std::string_view instruction, const WarpAddresses& global, const WarpAddresses& shared,
            std::uint32_t lanes = kEveryLane);

  /// A whole line of the text format, with its arguments, lanes and repeats: this is how TMA
  /// copies, mbarriers, wgmma and distributed shared memory are written. Its expressions may use
  /// `values`, as in execute("mbarrier.wait full phase k", {{"full", 64}, {"k", 3}}). A line is
  /// read once, so give it the same names each time. Throws InputError for a mistake in either.
  void execute(std::string_view line, std::initializer_list<LineValue> values = {});

 private:
  friend class TraceBuilder;
  class Kernel;

  WarpBuilder(Kernel& kernel, std::uint64_t block, std::uint32_t warp)
      : kernel_(&kernel), block_(block), warp_(warp) {}

  Kernel* kernel_;
  std::uint64_t block_;
  std::uint32_t warp_;
};

class TraceWriter;

/// Makes a trace in code. It goes to a temporary file as it is made, so it may outgrow memory.
class TraceBuilder {
 public:
  TraceBuilder();
  TraceBuilder(const TraceBuilder&) = delete;
  TraceBuilder& operator=(const TraceBuilder&) = delete;
  ~TraceBuilder();

  /// Calls `each_warp` for every warp of the launch, in order. With no registers given, a thread
  /// has 32. Throws InputError for a bad launch; after any exception the kernel is left out.
  void add_kernel(KernelInfo launch, const std::function<void(WarpBuilder&)>& each_warp);
  /// The same for a kernel with tensor maps. Each is a `map` line of the text format without that
  /// word, such as "a 0x10000000 bytes 2 sizes 4096,1024 box 64,64 swizzle 128".
  void add_kernel(KernelInfo launch, const std::vector<std::string>& tensor_maps,
                  const std::function<void(WarpBuilder&)>& each_warp);

  /// The kernels added so far. The builder then starts afresh.
  Trace finish();

 private:
  std::unique_ptr<TraceWriter> writer_;
};

}  // namespace gpusim
