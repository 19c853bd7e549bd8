#include "emulate/machine/thread_space.hpp"

#include <fmt/core.h>

#include "base/host_instructions.hpp"
#include "base/text.hpp"

namespace gpusim::ptx {
namespace {

using sass::Access;
using sass::Name;
using sass::Row;

constexpr Word kWarpsInAnSm = 64;

/// How far past an end an access may reach. The assembler makes a 16-bit atomic of a whole word's,
/// and may widen the last loads of a shared array and drop what it did not need.
Word granule_of(const Access& access, Space space) {
  if (access.kind == Access::Kind::Write) {
    return 1;
  }
  return space == Space::Shared ? access.bytes : std::min(access.bytes, 4U);
}

AccessKind kind_of(const Access& access) {
  static_assert(static_cast<int>(Access::Kind::Update) == static_cast<int>(AccessKind::Update));
  return static_cast<AccessKind>(access.kind);
}

}  // namespace

ThreadSpace::ThreadSpace(const MachineLaunch& launch, unsigned warp)
    : launch_(launch), warp_(warp) {
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const Dim3 index = coordinates_in(launch.geometry.block, warp * kWarpSize + lane);
    thread_index_[0][lane] = index.x;
    thread_index_[1][lane] = index.y;
    thread_index_[2][lane] = index.z;
  }
  stacks_.resize(Word{launch.image.stack_bytes()} * kWarpSize);
  stack_floor_ = launch.image.stack_bytes();
}

void ThreadSpace::start() {
  block_index_ = coordinates_in(launch_.geometry.grid, launch_.block.turn.block);
  cycles = 0;
  const Word size = launch_.image.stack_bytes();
  for (unsigned lane = 0; lane < kWarpSize && stack_floor_ < size; ++lane) {
    std::fill_n(stacks_.data.get() + lane * size + stack_floor_, size - stack_floor_, 0);
  }
  stack_floor_ = size;
}

std::optional<Word> ThreadSpace::read_time(Name name) const {
  if (name == Name("SR_CLOCKLO") || name == Name("SR_CLOCKHI")) {
    return launch_.block.read_clock(cycles) >> (name == Name("SR_CLOCKHI") ? 32 : 0);
  }
  if (name == Name("SR_GLOBALTIMERLO") || name == Name("SR_GLOBALTIMERHI")) {
    return launch_.block.read_timer(cycles) >> (name == Name("SR_GLOBALTIMERHI") ? 32 : 0);
  }
  return std::nullopt;
}

Row ThreadSpace::special_register(Name name) {
  constexpr std::array<Name, 3> kThreadIndex{"SR_TID.X", "SR_TID.Y", "SR_TID.Z"};
  if (const auto* axis = std::ranges::find(kThreadIndex, name); axis != kThreadIndex.end()) {
    return thread_index_[axis - kThreadIndex.begin()];
  }
  if (const std::optional<Word> time = read_time(name)) {
    return sass::Warp::broadcast(static_cast<std::uint32_t>(*time));
  }
  struct Scalar {
    Name name;
    Word value;
  };
  const auto scalars = std::to_array<Scalar>({
      {"SR_CTAID.X", block_index_.x},
      {"SR_CTAID.Y", block_index_.y},
      {"SR_CTAID.Z", block_index_.z},
      {"SR_CgaCtaId", launch_.block.rank},
      {"SR_CgaSize", cluster_blocks_},
      {"SR_SWINHI", window_of(Space::Shared) >> 32},
      {"SR_SMEMSZ", launch_.image.shared_bytes(launch_.geometry.dynamic_shared_bytes) +
                        Image::kSystemSharedBytes},
      {"SR_VIRTCFG", kWarpsInAnSm << 8},
      {"SR_VIRTID", Word{warp_} << 8},
      {"SR_VIRTUALSMID", launch_.block.sm()},
  });
  const auto* found = std::ranges::find(scalars, name, &Scalar::name);
  if (found == scalars.end()) {
    throw Fault(0, "reads a special register that gpusim does not model", Fault::Kind::Unsupported);
  }
  return sass::Warp::broadcast(static_cast<std::uint32_t>(found->value));
}

void ThreadSpace::clear_records() {
  record_count_ = 0;
  for (AccessRecord& record : records_) {
    record.mask = record.shared = record.local = record.constant = record.cluster = 0;
  }
}

/// Above its offset, a shared address has the rank of the block that owns it.
Space ThreadSpace::space_of(Address generic) const {
  const Space space = ptx::space_of(generic);
  const bool is_remote = space == Space::Shared && launch_.geometry.cluster &&
                         (generic - window_of(space)) >> kRankShift != launch_.block.rank;
  return is_remote ? Space::Cluster : space;
}

ThreadSpace::Extent ThreadSpace::extent_at(Space space, Address address, unsigned lane) const {
  if (space == Space::Shared) {
    return {launch_.block.shared().data(), launch_.shared_start, launch_.block.shared().size()};
  }
  if (space == Space::Local) {
    const Word size = launch_.image.stack_bytes();
    return {stacks_.data.get() + lane * size, 0, size};
  }
  if (space == Space::Constant) {
    const sass::ConstantBanks& banks = launch_.image.banks();
    const Word bank = address / kConstantBankBytes % banks.size();
    const Address start = bank * kConstantBankBytes;
    // Writes are refused before they get here.
    return {const_cast<std::uint8_t*>(banks[bank].data()), start, banks[bank].size(), start};
  }
  Buffer* buffer = launch_.memory.global.nearest(address);
  return buffer == nullptr ? Extent{}
                           : Extent{buffer->data.get(), buffer->start, buffer->size,
                                    buffer->traced_start, buffer};
}

/// The usual case, in which a whole warp stays within one buffer, needs no branch for each lane.
bool ThreadSpace::locate_together(const Access& access, sass::LanePointers& pointers,
                                  AccessRecord& record) const {
  const Extent extent = extent_at(access.space, access.addresses[0], 0);
  const Address last = extent.size - access.bytes;
  Word signs = last;
  Word all_bits = 0;
  for (const Address address : access.addresses) {
    const Address offset = address - extent.start;
    signs |= offset | (last - offset);
    all_bits |= address;
  }
  if (signs >> 63 != 0 || (all_bits & (access.bytes - 1)) != 0) {
    return false;
  }
  LaneArray offsets;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    offsets[lane] = access.addresses[lane] - extent.start;
    record.addresses[lane] = extent.traced_start + offsets[lane];
    pointers[lane] = extent.data + offsets[lane];
  }
  if (extent.buffer != nullptr && launch_.block.is_overlaid(*extent.buffer, kind_of(access))) {
    launch_.block.turn.overlay->locate(*extent.buffer, offsets, access.bytes, kind_of(access),
                                       pointers);
  }
  return true;
}

std::uint8_t* ThreadSpace::locate_lane(const Access& access, unsigned lane, AccessRecord& record) {
  Space space = access.space;
  Address address = access.addresses[lane];
  if (space == Space::None) {
    space = space_of(address);
    if (space == Space::Cluster) {
      record.cluster |= LaneMask{1} << lane;
      record.addresses[lane] = window().any(static_cast<std::uint32_t>(address));
      return cluster_bytes(record.addresses[lane], access.bytes, kind_of(access), lane);
    }
    address -= window_of(space) + (space == Space::Shared ? launch_.block.rank << kRankShift : 0);
    if (space == Space::Constant && access.kind != Access::Kind::Read) {
      throw Fault(lane, "writes to constant memory");
    }
    record.shared |= LaneMask{space == Space::Shared} << lane;
    record.local |= LaneMask{space == Space::Local} << lane;
    record.constant |= LaneMask{space == Space::Constant} << lane;
  }
  const Extent extent = extent_at(space, address, lane);
  const Address offset = address - extent.start;
  const unsigned used = access.used_bytes != nullptr ? (*access.used_bytes)[lane] : access.bytes;
  const Word size = round_up(extent.size, granule_of(access, space));
  if (offset >= extent.size || size - offset < used || (address & (access.bytes - 1)) != 0) {
    return stray({lane, kind_of(access), used, space, address, extent.buffer}, extent,
                 record.addresses[lane]);
  }
  record.addresses[lane] = extent.traced_start + offset;
  if (space == Space::Local) {
    stack_floor_ = std::min(stack_floor_, offset);
  }
  return extent.buffer != nullptr
             ? launch_.block.global_bytes(*extent.buffer, offset, used, kind_of(access))
             : extent.data + offset;
}

std::uint8_t* ThreadSpace::stray(StrayAccess access, const Extent& extent, Address& traced) const {
  const Buffer whole{
      .start = extent.start, .size = extent.size, .traced_start = extent.traced_start};
  if (access.space != Space::Global) {
    const auto offset = static_cast<std::int32_t>(access.address - extent.start);
    if (access.space == Space::Local && offset < 0) {
      throw Fault(access.lane, "overflows its stack, or reaches below an array on it",
                  Fault::Kind::IllegalAddress);
    }
    access.address = extent.start + offset;
    access.owner = &whole;
    access.description = access.space == Space::Local    ? "its local memory"
                         : access.space == Space::Shared ? "its block's shared memory"
                                                         : "constant memory";
  }
  traced = access.traced_address();
  return launch_.block.stray(access, warp_, launch_.location_of(place));
}

sass::LanePointers ThreadSpace::locate(const Access& access) {
  if (access.space != Space::Shared || cluster_blocks_ == 1) {
    return locate_in_spaces(access);
  }
  Access without_ranks = access;
  std::ranges::transform(access.addresses, without_ranks.addresses.begin(), offset_of);
  return locate_in_spaces(without_ranks);
}

sass::LanePointers ThreadSpace::locate_in_spaces(const Access& access) {
  AccessRecord& record = records_[record_count_++ % records_.size()];
  record.mask = access.lanes;
  last_space_ = access.space;
  last_kind_ = kind_of(access);
  last_bytes_ = access.bytes;
  sass::LanePointers pointers;
  const bool in_one_space = access.space != Space::None && access.space != Space::Local;
  if (access.lanes != kAllLanes || !in_one_space ||
      !run_optimized([&] { return locate_together(access, pointers, record); })) {
    for (const unsigned lane : SetBits(access.lanes)) {
      pointers[lane] = locate_lane(access, lane, record);
    }
  }
  return pointers;
}

/// An asynchronous copy, which has two records and lands at some later time, is left out.
void ThreadSpace::check_races() const {
  const AccessRecord& record = records_[0];
  const LaneMask lanes = last_space_ == Space::Shared ? record.mask : record.shared;
  if (record_count_ == 1 && lanes != 0) {
    launch_.block.races.observe(
        {warp_, launch_.location_of(place), last_kind_, last_bytes_, lanes, record.addresses});
  }
}

Word ThreadSpace::read_generic(unsigned lane, Address address, unsigned bytes) {
  Access access{.bytes = bytes};
  access.addresses[lane] = address;
  AccessRecord unused;
  return load_word(locate_lane(access, lane, unused), bytes);
}

std::uint8_t* ThreadSpace::cluster_bytes(Address address, unsigned bytes, AccessKind kind,
                                         unsigned lane) {
  const unsigned rank = rank_of(address, launch_.block.rank);
  if (rank >= cluster_blocks_) {
    throw Fault(lane,
                fmt::format("{} the shared memory of the block of rank {}, but its cluster has {}",
                            verb_of(kind), rank, count_of(cluster_blocks_, "block")),
                Fault::Kind::IllegalAddress);
  }
  BlockState& owner = *launch_.block.cluster.blocks[rank];
  if (owner.has_ended) {
    launch_.block.warn(
        {Finding::Kind::EndedBlock,
         {launch_.location_of(place), static_cast<std::uint16_t>(warp_ * kWarpSize + lane)},
         {},
         rank});
  }
  const Word offset = offset_of(address);
  if (offset + bytes <= owner.shared().size() && (offset & (bytes - 1)) == 0) {
    return &owner.shared()[offset];
  }
  Address unused = 0;
  return stray({lane, kind, bytes, Space::Shared, launch_.shared_start + offset},
               extent_at(Space::Shared, 0, lane), unused);
}

std::uint8_t* ThreadSpace::global_bytes(Address address, unsigned bytes, AccessKind kind,
                                        unsigned lane) {
  const Extent extent = extent_at(Space::Global, address, lane);
  const Word offset = address - extent.start;
  if (offset < extent.size && extent.size - offset >= bytes) {
    return launch_.block.global_bytes(*extent.buffer, offset, bytes, kind);
  }
  Address unused = 0;
  return stray({lane, kind, bytes, Space::Global, address, extent.buffer}, extent, unused);
}

Address ThreadSpace::traced_global(Address address) const {
  const Extent extent = extent_at(Space::Global, address, 0);
  return address - extent.start + extent.traced_start;
}

}  // namespace gpusim::ptx
