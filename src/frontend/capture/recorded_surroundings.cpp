#include "capture/recorded_surroundings.hpp"

#include <algorithm>
#include <bit>

#include "base/bits.hpp"
#include "isa/arguments.hpp"

namespace gpusim::capture {
namespace {

bool is_by_index(const sass::TextureFetch& fetch) {
  return fetch.kind == sass::TextureFetch::Kind::Load;
}

double coordinate_of(const sass::TextureFetch& fetch, unsigned axis, unsigned lane) {
  const std::uint32_t bits = fetch.coordinates[axis][lane];
  return is_by_index(fetch) ? static_cast<double>(static_cast<std::int32_t>(bits))
                            : std::bit_cast<float>(bits);
}

}  // namespace

RecordedSurroundings::RecordedSurroundings(const Journal& journal, const Launch& launch,
                                           const sass::ConstantBanks& banks,
                                           std::uint32_t architecture)
    : journal_(journal), launch_(launch), banks_(banks) {
  // On sm_90, the driver puts them here among the words that precede the parameters.
  constexpr std::size_t kWindowsOffset = 0x18;
  const std::span<const std::uint8_t> bank = banks[record::kParameterBank];
  if (architecture == kHopperArchitecture && bank.size() >= kWindowsOffset + sizeof(Windows)) {
    windows_ = {alu::load_word(&bank[kWindowsOffset], sizeof(Address)),
                alu::load_word(&bank[kWindowsOffset + sizeof(Address)], sizeof(Address))};
  }
}

Space RecordedSurroundings::space_of(Address generic) const {
  if (!windows_) {
    throw Fault(0, "asks for windows that were not recorded");
  }
  if ((generic - windows_->local) >> kRankShift == 0) {
    return Space::Local;
  }
  const Address rank = (generic - windows_->shared) >> kRankShift;
  if (rank >= launch_.cluster.volume()) {
    return Space::Global;
  }
  return rank == rank_in(launch_.cluster, block_) ? Space::Shared : Space::Cluster;
}

void RecordedSurroundings::start_warp(WarpId warp) {
  block_ = coordinates_in(launch_.info.grid, warp.block);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const Dim3 thread = coordinates_in(launch_.info.block, warp.warp * kWarpSize + lane);
    threads_[0][lane] = thread.x;
    threads_[1][lane] = thread.y;
    threads_[2][lane] = thread.z;
  }
  frame_.clear();
}

void RecordedSurroundings::start_instruction(const Record* record, LaneMask inputs_known) {
  record_ = record;
  inputs_known_ = inputs_known;
  unknown_ = 0;
}

sass::Row RecordedSurroundings::special_register(sass::Name name) {
  constexpr std::array<sass::Name, 3> kThread{"SR_TID.X", "SR_TID.Y", "SR_TID.Z"};
  constexpr std::array<sass::Name, 3> kBlock{"SR_CTAID.X", "SR_CTAID.Y", "SR_CTAID.Z"};
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (name == kThread[axis]) {
      return threads_[axis];
    }
    if (name == kBlock[axis]) {
      return sass::Warp::broadcast(std::array{block_.x, block_.y, block_.z}[axis]);
    }
  }
  if (name == sass::Name("SR_CgaCtaId")) {
    return sass::Warp::broadcast(rank_in(launch_.cluster, block_));
  }
  if (name == sass::Name("SR_SWINHI") && windows_) {
    return sass::Warp::broadcast(static_cast<std::uint32_t>(windows_->shared >> 32));
  }
  unknown_ = kAllLanes;
  return {};
}

sass::LanePointers RecordedSurroundings::locate(const sass::Access& access) {
  if (access.bytes > kMostValueBytes) {
    throw Fault(0, "reads more than a record holds");
  }
  sass::LanePointers pointers;
  std::ranges::transform(values_, pointers.begin(), [](auto& bytes) { return bytes.data(); });
  if (access.space == Space::Constant) {
    for (const unsigned lane : SetBits(access.lanes)) {
      const std::span<const std::uint8_t> bank =
          banks_[access.addresses[lane] / kConstantBankBytes];
      const auto rest =
          bank.subspan(std::min(access.addresses[lane] % kConstantBankBytes, bank.size()));
      values_[lane] = {};
      std::copy_n(rest.begin(), std::min<std::size_t>(access.bytes, rest.size()), pointers[lane]);
    }
  } else if (record_ != nullptr && access.kind != sass::Access::Kind::Write) {
    unknown_ = access.lanes & ~record_->read_values(access.bytes, values_);
  } else if (access.space == Space::Local) {
    for (const unsigned lane : SetBits(access.lanes)) {
      pointers[lane] = locate_in_frame(access, lane);
    }
  } else {
    unknown_ = access.lanes;
  }
  return pointers;
}

std::uint8_t* RecordedSurroundings::locate_in_frame(const sass::Access& access, unsigned lane) {
  FrameLine& line = frame_[access.addresses[lane] / kMostValueBytes];
  const Address start = access.addresses[lane] % kMostValueBytes / access.bytes * access.bytes;
  const LaneMask own = LaneMask{1} << lane;
  for (LaneMask& known : std::span(line.known).subspan(start, access.bytes)) {
    if (access.kind == sass::Access::Kind::Read) {
      unknown_ |= own & ~known;
    } else {
      known = (known & ~own) | (inputs_known_ & own);
    }
  }
  return &line.bytes[lane][start];
}

sass::Texels RecordedSurroundings::fetch(const sass::TextureFetch& fetch) {
  texels_.lanes = 0;
  for (const unsigned lane : SetBits(fetch.lanes)) {
    const TextureObject* texture = journal_.texture_of(launch_, fetch.handles[lane]);
    if (texture == nullptr || texture->axes[0].size == 0) {
      throw Fault(lane, "fetches from a texture whose layout is not known");
    }
    const std::optional<Address> address = texture->address_at(
        coordinate_of(fetch, 0, lane), coordinate_of(fetch, 1, lane), is_by_index(fetch));
    texels_.lanes |= LaneMask{address.has_value()} << lane;
    texels_.addresses[lane] = address.value_or(0);
    texels_.bytes = texture->texel_bytes;
  }
  return {};
}

}  // namespace gpusim::capture
