#include "emulate/machine/copy_engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "emulate/machine/mbarrier.hpp"
#include "executor/semantics.hpp"
#include "isa/alu/floating.hpp"

namespace gpusim::ptx {
namespace {

using Element = TensorDescriptor::Element;

/// The unit of a copy's alignment and of a swizzle.
constexpr unsigned kPieceBytes = 16;
constexpr unsigned kTileAlignment = 128;
constexpr unsigned kDescriptorAlignment = 64;
/// Repeated, this is a NaN in every format.
constexpr Word kFillNaN = 0x7ff7;

/// Calls `visit(address, place, bytes)` for the parts of a range that lie in one piece each.
template <typename Visit>
void for_each_piece(Address start, std::size_t size, Visit visit) {
  for (std::size_t place = 0; place < size;) {
    const auto bytes = static_cast<unsigned>(
        std::min<Word>(size - place, kPieceBytes - (start + place) % kPieceBytes));
    visit(start + place, place, bytes);
    place += bytes;
  }
}

void round_to_tf32(std::span<std::uint8_t> floats) {
  constexpr unsigned kDroppedBits = alu::Single::kBits - alu::TensorFloat::kBits;
  for (std::size_t place = 0; place < floats.size(); place += sizeof(float)) {
    const auto value = alu::as_real<float>(load_word(&floats[place], sizeof(float)));
    store_word(&floats[place], sizeof(float),
               alu::round_to<alu::TensorFloat>(value, alu::Rounding::Nearest) << kDroppedBits);
  }
}

void require_multiple(Word value, unsigned alignment, unsigned lane, std::string_view what,
                      Fault::Kind kind = Fault::Kind::Misaligned) {
  if (value % alignment != 0) {
    throw Fault(lane,
                fmt::format("starts a bulk copy whose {} is misaligned, as it must be a multiple "
                            "of {} bytes",
                            what, alignment),
                kind);
  }
}

}  // namespace

CopyEngine::CopyEngine(ThreadSpace& space, const sass::Op& op, unsigned lane,
                       const sass::BulkCopyArguments& arguments)
    : space_(space),
      op_(op),
      lane_(lane),
      copy_(arguments.copy),
      tensor_(arguments.map_address ? std::optional(read_descriptor(*arguments.map_address))
                                    : std::nullopt),
      reduces_(copy_.kind == BulkCopy::Kind::Reduce || copy_.kind == BulkCopy::Kind::ClusterReduce),
      staged_(tensor_ ? tensor_->map.tile_bytes() : copy_.bytes) {
  if (tensor_) {
    check_tensor_copy(tensor_->map);
  } else {
    require_multiple(copy_.address, kPieceBytes, lane_, "address");
  }
  require_multiple(copy_.shared, tensor_ ? kTileAlignment : kPieceBytes, lane_, "shared address");
}

TensorDescriptor CopyEngine::read_descriptor(Address generic) const {
  if (const Space space = space_of(generic); space == Space::Local || space == Space::Shared) {
    throw Fault(lane_,
                fmt::format("uses a tensor map in {} memory. It must be in global or constant "
                            "memory, or be a 'const __grid_constant__' parameter, which needs nvcc",
                            space == Space::Local ? "local" : "shared"),
                Fault::Kind::IllegalAddress);
  }
  require_multiple(generic, kDescriptorAlignment, lane_, "tensor map");
  TensorDescriptorBytes bytes;
  for (unsigned place = 0; place < bytes.size(); place += sizeof(Word)) {
    store_word(&bytes[place], sizeof(Word),
               space_.read_generic(lane_, generic + place, sizeof(Word)));
  }
  const std::optional<TensorDescriptor> descriptor = decode_tensor_descriptor(bytes);
  if (!descriptor) {
    throw Fault(lane_, "uses a tensor map that is not valid. Did the call that encodes it fail?",
                Fault::Kind::IllegalInstruction);
  }
  return *descriptor;
}

void CopyEngine::check_tensor_copy(const TensorMap& map) const {
  const bool is_im2col = map.mode == TensorMap::Mode::Im2col;
  if (!op_.has(sass::Name(fmt::format("{}D", map.rank))) || op_.has("IM2COL") != is_im2col) {
    throw Fault(lane_,
                fmt::format("starts a copy that does not fit its tensor map, which is {} "
                            "and has {} dimensions",
                            is_im2col ? "im2col" : "tiled", map.rank),
                Fault::Kind::IllegalInstruction);
  }
  require_multiple(Word{map.element_bytes} * copy_.coordinates[0], kPieceBytes, lane_,
                   "first coordinate", Fault::Kind::IllegalInstruction);
}

void CopyEngine::run() {
  switch (copy_.kind) {
    case BulkCopy::Kind::Load:
      tensor_ ? load_tile() : read_global(copy_.address, staged_);
      if (copy_.multicast == 0) {
        deliver(copy_.shared, copy_.mbarrier);
      }
      for (const unsigned rank : SetBits(copy_.multicast)) {
        const unsigned own = space_.window().rank;
        deliver(cluster_address(copy_.shared, rank, own),
                cluster_address(copy_.mbarrier, rank, own));
      }
      break;
    case BulkCopy::Kind::Store:
    case BulkCopy::Kind::Reduce:
      collect();
      tensor_ ? store_tile() : write_global(copy_.address, staged_);
      break;
    case BulkCopy::Kind::ClusterStore:
    case BulkCopy::Kind::ClusterReduce:
      collect();
      deliver(static_cast<ClusterAddress>(copy_.address), copy_.mbarrier);
      break;
    case BulkCopy::Kind::Prefetch:
      break;
  }
}

TracedCopy CopyEngine::traced() const {
  TracedCopy traced{copy_};
  if (tensor_) {
    TensorMap& map = traced.map.emplace(tensor_->map);
    map.address = space_.traced_global(map.address);
  } else if (copy_.kind < BulkCopy::Kind::ClusterStore) {
    traced.copy.address = space_.traced_global(copy_.address);
  }
  return traced;
}

void CopyEngine::load_tile() {
  if (tensor_->fills_with_nan) {
    for (std::size_t place = 0; place < staged_.size(); place += 2) {
      store_word(&staged_[place], 2, kFillNaN);
    }
  }
  Bytes rest = staged_;
  for (TileWalk walk(tensor_->map, copy_.coordinates, copy_.filter_offsets); !walk.done();
       walk.advance(), rest = rest.subspan(tensor_->map.row_bytes())) {
    const TileRow row = walk.row();
    read_global(row.address, rest.subspan(row.skipped, row.bytes));
    if (tensor_->rounds_to_tf32) {
      round_to_tf32(rest.subspan(row.skipped, row.bytes));
    }
  }
}

/// As on a GPU, the last piece of a row is written whole, even past the end of the tensor's row.
void CopyEngine::store_tile() {
  Bytes rest = staged_;
  for (TileWalk walk(tensor_->map, copy_.coordinates); !walk.done();
       walk.advance(), rest = rest.subspan(tensor_->map.row_bytes())) {
    const TileRow row = walk.row();
    write_global(row.address, rest.subspan(row.skipped, round_up(row.bytes, kPieceBytes)));
  }
}

void CopyEngine::deliver(ClusterAddress to, ClusterAddress mbarrier) {
  for (std::uint32_t offset = 0; offset < staged_.size(); offset += kPieceBytes) {
    put(shared_piece(to, offset, AccessKind::Write), Bytes(staged_).subspan(offset, kPieceBytes));
  }
  space_.mbarrier_at(mbarrier, lane_).complete(static_cast<std::uint32_t>(staged_.size()), lane_);
}

void CopyEngine::collect() {
  for (std::uint32_t offset = 0; offset < staged_.size(); offset += kPieceBytes) {
    std::memcpy(&staged_[offset], shared_piece(copy_.shared, offset, AccessKind::Read),
                kPieceBytes);
  }
}

/// Where the piece at `offset` in the staged bytes lies in shared memory. A row that is shorter
/// than the swizzle still takes all of its span.
std::uint8_t* CopyEngine::shared_piece(ClusterAddress start, std::uint32_t offset,
                                       AccessKind kind) const {
  const unsigned swizzle = tensor_ ? tensor_->map.swizzle_bytes : 0;
  if (swizzle != 0 && tensor_->interleave_bytes == 0 && tensor_->map.row_bytes() < swizzle) {
    offset = offset / tensor_->map.row_bytes() * swizzle + offset % tensor_->map.row_bytes();
  }
  return space_.cluster_bytes(swizzled(start + offset, swizzle), kPieceBytes, kind, lane_);
}

void CopyEngine::read_global(Address from, Bytes to) const {
  for_each_piece(from, to.size(), [&](Address address, std::size_t place, unsigned bytes) {
    std::memcpy(&to[place], space_.global_bytes(address, bytes, AccessKind::Read, lane_), bytes);
  });
}

void CopyEngine::write_global(Address to, Bytes from) const {
  const AccessKind kind = reduces_ ? AccessKind::Update : AccessKind::Write;
  for_each_piece(to, from.size(), [&](Address address, std::size_t place, unsigned bytes) {
    put(space_.global_bytes(address, bytes, kind, lane_), from.subspan(place, bytes));
  });
}

Type CopyEngine::reduced_type() const {
  return tensor_ ? type_of(tensor_->element) : op_.type_or({Type::Kind::Unsigned, 32});
}

void CopyEngine::put(std::uint8_t* to, Bytes from) const {
  if (reduces_) {
    const bool flushes = op_.has("FTZ") || (tensor_ && tensor_->element == Element::F32Ftz);
    sass::update_elements(sass::find_update(op_, reduced_type(), flushes), reduced_type(), to,
                          from);
  } else {
    std::ranges::copy(from, to);
  }
}

}  // namespace gpusim::ptx
