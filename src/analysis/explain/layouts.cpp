#include "explain/layouts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "explain/snippet.hpp"
#include "gpusim/error.hpp"
#include "isa/matrix_descriptor.hpp"
#include "isa/product_sides.hpp"

namespace gpusim {
namespace explain {
namespace {

constexpr unsigned kChunkBytes = kCoreMatrixRowBytes;
constexpr unsigned kWidestSwizzle = 128;
/// One wgmma takes this many bytes along K.
constexpr unsigned kStepBytes = 32;
constexpr unsigned kMostBoxRows = 256;

/// A tile in shared memory is cut into boxes as wide as its swizzle, and each box is one TMA copy.
class Tile {
 public:
  Tile(const TileQuestion& question, const Snippet::Matrix& matrix)
      : is_k_major_(!question.mn_major),
        start_(question.offset),
        element_bytes_(matrix.element_bytes) {
    check_extents(matrix);
    rows_ = static_cast<unsigned>(matrix.rows);
    row_bytes_ = static_cast<unsigned>(matrix.columns) * element_bytes_;
    swizzle_ = question.swizzle.value_or(widest_swizzle());
    check_swizzle(swizzle_);
    if (row_bytes_ % width() != 0) {
      throw InputError(fmt::format(
          "a swizzle of {0} bytes needs rows of a multiple of {0} bytes, and these have {1}",
          swizzle_, row_bytes_));
    }
    if (start_ % alignment() != 0) {
      throw InputError(fmt::format("such a tile starts at a multiple of {} bytes, not at {}",
                                   alignment(), start_));
    }
  }

  unsigned swizzle() const { return swizzle_; }
  unsigned rows() const { return rows_; }
  unsigned row_bytes() const { return row_bytes_; }
  unsigned width() const { return swizzle_ == 0 ? kChunkBytes : swizzle_; }
  unsigned alignment() const { return kCoreMatrixRows * width(); }
  unsigned box_count() const { return row_bytes_ / width(); }
  unsigned box_bytes() const { return rows_ * width(); }

  /// That of the first wgmma. Two steps lead from one group of 8 rows to the next, and from one
  /// box to the next; the layout decides which is called the leading one.
  MatrixDescriptor descriptor() const {
    const auto swizzle = static_cast<std::uint8_t>(swizzle_);
    if (is_k_major_ && swizzle_ != 0) {
      return k_major_descriptor(start_, swizzle);
    }
    return !is_k_major_ && swizzle_ == 0
               ? MatrixDescriptor{start_, alignment(), box_bytes(), swizzle}
               : MatrixDescriptor{start_, box_bytes(), alignment(), swizzle};
  }

  /// Before the swizzle.
  std::uint32_t offset_of(unsigned row, unsigned byte) const {
    return start_ + byte / width() * box_bytes() + row * width() + byte % width();
  }

  /// A descriptor for each wgmma along K.
  std::vector<MatrixDescriptor> steps() const {
    std::vector<MatrixDescriptor> steps;
    const unsigned k_bytes = is_k_major_ ? row_bytes_ : rows_ * element_bytes_;
    for (unsigned byte = 0; byte < k_bytes; byte += kStepBytes) {
      steps.push_back(descriptor());
      steps.back().start = is_k_major_ ? offset_of(0, byte) : offset_of(byte / element_bytes_, 0);
    }
    return steps;
  }

 private:
  void check_extents(const Snippet::Matrix& matrix) const {
    if (element_bytes_ > kWordBytes || (!is_k_major_ && element_bytes_ != 2)) {
      throw InputError(fmt::format(
          "wgmma reads {}, and these have {}",
          is_k_major_ ? "elements of 1, 2 or 4 bytes" : "an MN-major tile only of 2-byte elements",
          count_of(element_bytes_, "byte")));
    }
    const unsigned row_step = is_k_major_ ? kCoreMatrixRows : kStepBytes / element_bytes_;
    const unsigned column_step = (is_k_major_ ? kStepBytes : kChunkBytes) / element_bytes_;
    if (matrix.rows % row_step != 0 || matrix.rows > kMostBoxRows ||
        matrix.columns % column_step != 0) {
      throw InputError(fmt::format(
          "such a tile has up to {} rows in multiples of {}, and columns in multiples of {}; this "
          "is {} by {}",
          kMostBoxRows, row_step, column_step, matrix.rows, matrix.columns));
    }
    if (matrix.columns > MatrixDescriptor::kReach ||
        start_ + matrix.rows * matrix.columns * element_bytes_ > MatrixDescriptor::kReach) {
      throw InputError("the tile ends past the 256 KiB that a descriptor can reach");
    }
  }

  unsigned widest_swizzle() const {
    const unsigned widest = std::min(kWidestSwizzle, row_bytes_ & -row_bytes_);
    return widest > kChunkBytes ? widest : 0;
  }

  bool is_k_major_;
  std::uint32_t start_;
  unsigned element_bytes_;
  unsigned rows_ = 0;
  unsigned row_bytes_ = 0;
  unsigned swizzle_ = 0;
};

LayoutPicture draw_tile(const Tile& tile, unsigned element_bytes, const Hardware& hardware) {
  LayoutPicture picture{
      "row", "columns",
      "A cell is 16 bytes, and gives their banks. The pattern repeats every 8 rows."};
  const unsigned shown_bytes = std::min(tile.row_bytes(), kWidestSwizzle);
  for (unsigned byte = 0; byte < shown_bytes; byte += kChunkBytes) {
    picture.column_labels.push_back(
        fmt::format("{}-{}", byte / element_bytes, (byte + kChunkBytes) / element_bytes - 1));
  }
  for (unsigned row = 0; row < kCoreMatrixRows; ++row) {
    LayoutPicture::Row& drawn = picture.rows.emplace_back(LayoutPicture::Row{std::to_string(row)});
    for (unsigned byte = 0; byte < shown_bytes; byte += kChunkBytes) {
      const unsigned word = swizzled(tile.offset_of(row, byte), tile.swizzle()) / kWordBytes;
      const unsigned bank = word % hardware.banks.count;
      drawn.cells.push_back(
          {fmt::format("{}-{}", bank, (word + 3) % hardware.banks.count), bank / 4});
    }
  }
  return picture;
}

/// Of one column of 16 bytes in 8 rows, which is a core matrix, and one matrix of ldmatrix.
std::uint64_t wavefronts_of_column(const Hardware& hardware, const auto& address_of_row) {
  WarpAccess access{Space::Shared, BankAccess::Matrix, kChunkBytes, first_lanes(kCoreMatrixRows)};
  for (unsigned row = 0; row < kCoreMatrixRows; ++row) {
    access.addresses[row] = address_of_row(row);
  }
  return access.cost(hardware).taken;
}

std::string describe_offsets(const Tile& tile, bool mn_major) {
  const MatrixDescriptor descriptor = tile.descriptor();
  const char* const next_rows = "to the next 8 rows";
  const char* const next_box = "to the next box";
  const bool leads_by_rows = mn_major && tile.swizzle() == 0;
  const char* leading = leads_by_rows ? next_rows : next_box;
  leading = !mn_major && tile.swizzle() != 0 ? "not used" : leading;
  return fmt::format(
      "wgmma's descriptor has a leading offset of {} bytes ({}), a stride offset of {} bytes ({}) "
      "and swizzle mode {}.{}",
      descriptor.leading_offset, leading, descriptor.stride_offset,
      leads_by_rows ? next_box : next_rows, descriptor.encoded() >> 62,
      mn_major ? " The instruction sets its transpose flag for this operand." : "");
}

}  // namespace

void check_swizzle(unsigned swizzle_bytes) {
  if (swizzle_bytes != 0 && swizzle_bytes != 32 && swizzle_bytes != 64 &&
      swizzle_bytes != kWidestSwizzle) {
    throw InputError(
        fmt::format("a swizzle spans 32, 64 or 128 bytes, or 0 for none, not '{}'", swizzle_bytes));
  }
}

std::string describe_swizzle(unsigned swizzle_bytes) {
  if (swizzle_bytes == 0) {
    return "With no swizzle, wgmma needs each core matrix, which is 8 rows of 16 bytes, in 128 "
           "consecutive bytes.";
  }
  return fmt::format("The TMA's {}-byte swizzle XORs each offset n with n / 128 % {} * 16.",
                     swizzle_bytes, swizzle_bytes / kChunkBytes);
}

LayoutExplanation lay_out_tile(const TileQuestion& question, const Hardware& hardware) {
  const Snippet::Matrix matrix = Snippet::last_matrix(question.code, question.definitions);
  const Tile tile(question, matrix);
  LayoutExplanation layout{
      .title =
          fmt::format("{} tile, {}", question.mn_major ? "An MN-major" : "A K-major",
                      tile.swizzle() == 0 ? "with no swizzle"
                                          : fmt::format("swizzled by {} bytes", tile.swizzle())),
      .code = matrix.declaration,
      .picture = draw_tile(tile, matrix.element_bytes, hardware)};
  layout.verdict = fmt::format(
      "8 rows of 16 bytes take {}; in a plain array they take {}.",
      count_of(wavefronts_of_column(
                   hardware,
                   [&](unsigned row) { return swizzled(tile.offset_of(row, 0), tile.swizzle()); }),
               "wavefront"),
      wavefronts_of_column(hardware, [&](unsigned row) { return row * tile.row_bytes(); }));
  layout.facts = {
      describe_swizzle(tile.swizzle()),
      fmt::format("The tensor map's box is {} elements by {} rows. The tile is {}, and starts at a "
                  "multiple of {} bytes.",
                  tile.width() / matrix.element_bytes, tile.rows(),
                  tile.box_count() == 1
                      ? "one box"
                      : fmt::format("{} boxes, {} bytes apart", tile.box_count(), tile.box_bytes()),
                  tile.alignment()),
      describe_offsets(tile, question.mn_major)};
  for (const MatrixDescriptor& step : tile.steps()) {
    layout.descriptors.push_back(
        {static_cast<unsigned>(layout.descriptors.size()) * kStepBytes / matrix.element_bytes,
         step.start, step.encoded()});
  }
  return layout;
}

}  // namespace explain

LayoutExplanation explain_accumulator(const std::string& shape, unsigned warp) {
  constexpr unsigned kWarpRows = 16;
  constexpr unsigned kShownColumns = 16;
  const std::optional<ProductSides> sides = parse_product_sides(to_lower(trim(shape)));
  if (!sides || !sides->obeys_rule() || sides->k == 0) {
    throw InputError(
        fmt::format("{} is not a shape such as m64n128k16: {}", quote(shape), ProductSides::kRule));
  }
  if (warp >= sides->m / kWarpRows) {
    throw InputError(fmt::format("a warpgroup's warps are 0 to 3, not '{}'", warp));
  }
  LayoutExplanation layout{
      .title = fmt::format("The accumulator of wgmma m64n{}k{}, in warp {} of its warpgroup",
                           sides->n, sides->k, warp),
      .picture = {"row", "column",
                  "A cell is LANE:VALUE. Each further 8 columns take each lane's next 4 values."},
      .verdict = fmt::format("Each thread holds {} values: {} of f32 or s32, or {} of f16.",
                             sides->n / 2, count_of(sides->n / 2, "register"), sides->n / 4),
      .facts = {"Value v of a lane is in row 16 * warp + lane / 4 + v / 2 % 2 * 8, and in column "
                "v / 4 * 8 + lane % 4 * 2 + v % 2.",
                "Four neighbouring lanes hold a row, so a sum or a maximum over it takes two "
                "shuffles.",
                "As pairs of 16-bit values, each 8 by 8 block is one matrix of stmatrix, and each "
                "16 columns are the A operand of another wgmma."}};
  const auto columns = static_cast<unsigned>(std::min<std::uint64_t>(sides->n, kShownColumns));
  for (unsigned column = 0; column < columns; ++column) {
    layout.picture.column_labels.push_back(std::to_string(column));
  }
  for (unsigned row = 0; row < kWarpRows; ++row) {
    layout.picture.rows.push_back({std::to_string(kWarpRows * warp + row)});
    for (unsigned column = 0; column < columns; ++column) {
      const unsigned lane = row % 8 * 4 + column % 8 / 2;
      const unsigned value = column / 8 * 4 + row / 8 * 2 + column % 2;
      layout.picture.rows.back().cells.push_back({fmt::format("{}:{}", lane, value), lane % 8});
    }
  }
  return layout;
}

}  // namespace gpusim
