#pragma once

#include <array>

#include "emulate/machine/machine_launch.hpp"
#include "emulate/machine/mbarrier.hpp"
#include "executor/hopper_arguments.hpp"

namespace gpusim::ptx {

/// The emulated GPU as one warp's threads see it: their indices, their stacks, their block's shared
/// memory and the launch's buffers. It checks every access, and keeps its addresses for the trace.
class ThreadSpace final : public sass::Surroundings {
 public:
  ThreadSpace(const MachineLaunch& launch, unsigned warp);

  void start();

  sass::Row special_register(sass::Name name) override;
  sass::LanePointers locate(const sass::Access& access) override;
  Space space_of(Address generic) const override;
  sass::Texels fetch(const sass::TextureFetch& fetch) override;

  /// Forgets the accesses of the last instruction.
  void clear_records();
  std::span<const AccessRecord> records() const { return records_; }
  /// Shows the last instruction's access to the race detector, if it was to shared memory.
  void check_races() const;
  /// Leaves no record.
  Word read_generic(unsigned lane, Address address, unsigned bytes);

  // For Hopper's instructions. These leave no record either, and take up to 16 bytes.
  sass::SharedWindow window() const {
    return {launch_.block.rank, static_cast<std::uint32_t>(launch_.shared_start)};
  }
  std::uint8_t* cluster_bytes(Address address, unsigned bytes, AccessKind kind, unsigned lane);
  Mbarrier mbarrier_at(Address address, unsigned lane) {
    return Mbarrier(cluster_bytes(address, Mbarrier::kBytes, AccessKind::Update, lane));
  }
  std::uint8_t* global_bytes(Address address, unsigned bytes, AccessKind kind, unsigned lane);
  Address traced_global(Address address) const;

  Word cycles = 0;          ///< That the warp has taken, as Pace describes.
  std::uint32_t place = 0;  ///< Of the instruction that is executing, for messages.

 private:
  /// Bytes that lie together both on the host and in a trace.
  struct Extent {
    std::uint8_t* data = nullptr;
    Address start = 0;
    Word size = 0;
    Address traced_start = 0;
    Buffer* buffer = nullptr;  ///< In global memory.
  };

  /// Nothing if the register is not a half of a clock.
  std::optional<Word> read_time(sass::Name name) const;
  Extent extent_at(Space space, Address address, unsigned lane) const;
  sass::LanePointers locate_in_spaces(const sass::Access& access);
  bool locate_together(const sass::Access& access, sass::LanePointers& pointers,
                       AccessRecord& record) const;
  std::uint8_t* locate_lane(const sass::Access& access, unsigned lane, AccessRecord& record);
  std::uint8_t* stray(StrayAccess access, const Extent& extent, Address& traced) const;

  const MachineLaunch& launch_;
  const unsigned warp_;
  const unsigned cluster_blocks_ = launch_.geometry.cluster_blocks();
  Dim3 block_index_;
  std::array<sass::Row, 3> thread_index_{};
  Buffer stacks_;
  Word stack_floor_ = 0;  ///< No lane has touched its stack below this.
  std::array<AccessRecord, 2> records_;
  Space last_space_ = Space::None;
  AccessKind last_kind_ = AccessKind::Read;
  unsigned last_bytes_ = 0;
  unsigned record_count_ = 0;
};

}  // namespace gpusim::ptx
