// What a warp's instructions find outside its registers, as a capture recorded it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>

#include "capture/journal.hpp"
#include "capture/launch_records.hpp"
#include "executor/warp.hpp"
#include "gpusim/kernel_info.hpp"
#include "trace/kernel_reader.hpp"

namespace gpusim::capture {

constexpr std::uint32_t kHopperArchitecture = 90;

/// Where the lanes of an instruction that leaves no record read.
struct ComputedAccess {
  LaneMask lanes = 0;  ///< Those that have an address.
  std::uint8_t bytes = 0;
  LaneArray addresses{};
};

class RecordedSurroundings final : public sass::Surroundings {
 public:
  RecordedSurroundings(const Journal& journal, const Launch& launch,
                       const sass::ConstantBanks& banks, std::uint32_t architecture);

  void start_warp(WarpId warp);
  /// Precedes each instruction. `record` is the one that it left, if any, and `inputs_known` are
  /// the lanes for which a store to the stack frame stores a known value.
  void start_instruction(const Record* record, LaneMask inputs_known);
  /// The lanes to which the instruction gave something that was not recorded.
  LaneMask unknown_lanes() const { return unknown_; }
  /// Of the last texture fetch.
  const ComputedAccess& texels() const { return texels_; }

  sass::Row special_register(sass::Name name) override;
  sass::LanePointers locate(const sass::Access& access) override;
  Space space_of(Address generic) const override;
  sass::Texels fetch(const sass::TextureFetch& fetch) override;

 private:
  /// Aligned bytes of each lane's stack, as many as the widest access has.
  struct FrameLine {
    LaneValues bytes{};
    std::array<LaneMask, kMostValueBytes> known{};
  };

  /// Where generic addresses of shared and local memory start.
  struct Windows {
    Address shared = 0;
    Address local = 0;
  };

  std::uint8_t* locate_in_frame(const sass::Access& access, unsigned lane);

  const Journal& journal_;
  const Launch& launch_;
  const sass::ConstantBanks& banks_;
  std::optional<Windows> windows_;
  Dim3 block_;  ///< The warp's, as blockIdx.
  std::array<sass::Row, 3> threads_{};
  std::map<Address, FrameLine> frame_;

  const Record* record_ = nullptr;
  LaneMask inputs_known_ = 0;
  LaneMask unknown_ = 0;
  LaneValues values_{};
  ComputedAccess texels_;
};

}  // namespace gpusim::capture
