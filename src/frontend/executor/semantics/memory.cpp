// Loads, stores and asynchronous copies.

#include <cstring>

#include "executor/addressing.hpp"
#include "executor/semantics.hpp"

namespace gpusim::sass {
namespace {

constexpr unsigned kWordBytes = 4;
constexpr unsigned kMatrixRows = 8;
constexpr unsigned kMatrixRowBytes = 16;

template <unsigned kBytes>
Row gather(const LanePointers& pointers, LaneMask lanes, unsigned offset) {
  Row row{};
  if (lanes == kAllLanes) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      std::memcpy(&row[lane], pointers[lane] + offset, kBytes);
    }
  } else {
    for (const unsigned lane : SetBits(lanes)) {
      std::memcpy(&row[lane], pointers[lane] + offset, kBytes);
    }
  }
  return row;
}

template <unsigned kBytes>
void scatter(const LanePointers& pointers, LaneMask lanes, unsigned offset, const Row& row) {
  for (const unsigned lane : SetBits(lanes)) {
    std::memcpy(pointers[lane] + offset, &row[lane], kBytes);
  }
}

void write_extended(const Op& op, Warp& warp, const Row& narrow) {
  warp.compute(
      op.results[0], [type = op.types[0]](Word a) { return type.extend(a); }, narrow);
}

/// Lanes whose condition does not hold read nothing, and get zero.
template <Space kSpace>
void load(const Op& op, Warp& warp) {
  Access access = access_at(warp, op.sources[0], kSpace, Access::Kind::Read, access_bytes(op));
  access.lanes &= warp.test(op.conditions[0]);
  const LanePointers pointers = warp.surroundings.locate(access);
  // A volatile load of shared memory looks like any other.
  if (kSpace == Space::Shared || op.has("STRONG")) {
    warp.polling.read(op.pc, access.lanes, access.addresses);
  }
  if (access.bytes < kWordBytes) {
    write_extended(op, warp,
                   (access.bytes == 1 ? gather<1> : gather<2>)(pointers, access.lanes, 0));
  }
  for (unsigned word = 0; word < access.bytes / kWordBytes; ++word) {
    warp.write(op.results[0], gather<kWordBytes>(pointers, access.lanes, word * kWordBytes), word);
  }
}

void load_constant(const Op& op, Warp& warp) {
  const Value& constant = op.sources[0];
  const unsigned bytes = access_bytes(op);
  if (constant.index != kZeroRegister) {
    load<Space::Constant>(op, warp);
  } else if (bytes < kWordBytes) {
    write_extended(op, warp, warp.read(constant));
  } else if (bytes == kWordBytes) {
    warp.write(op.results[0], warp.read(constant));
  } else {
    warp.write_wide(op.results[0], warp.read_wide(constant));
  }
}

template <Space kSpace>
void store(const Op& op, Warp& warp) {
  const unsigned bytes = access_bytes(op);
  const LanePointers pointers =
      warp.surroundings.locate(access_at(warp, op.sources[0], kSpace, Access::Kind::Write, bytes));
  warp.polling.move_on();
  if (bytes < kWordBytes) {
    (bytes == 1 ? scatter<1> : scatter<2>)(pointers, warp.mask, 0, warp.read(op.sources[1]));
  }
  for (unsigned word = 0; word < bytes / kWordBytes; ++word) {
    scatter<kWordBytes>(pointers, warp.mask, word * kWordBytes, warp.read(op.sources[1], word));
  }
}

/// Lanes whose condition
/// does not hold write zeros. With ZFILL, the source's low bits say how many of the last bytes are
/// zeros.
void copy_to_shared(const Op& op, Warp& warp) {
  const unsigned bytes = access_bytes(op);
  Access source = access_at(warp, op.sources[1], Space::Global, Access::Kind::Read, bytes);
  source.lanes &= warp.test(op.conditions[0]);
  Row copied = Warp::broadcast(bytes);
  if (op.has("ZFILL")) {
    for (const unsigned lane : SetBits(source.lanes)) {
      const auto zeros = static_cast<unsigned>(source.addresses[lane] % bytes);
      source.addresses[lane] -= zeros;
      copied[lane] -= zeros;
    }
    source.used_bytes = &copied;
  }
  const LanePointers from = warp.surroundings.locate(source);
  const LanePointers to = warp.surroundings.locate(
      access_at(warp, op.sources[0], Space::Shared, Access::Kind::Write, bytes));
  for (const unsigned lane : SetBits(warp.mask)) {
    const bool reads = (source.lanes >> lane & 1) != 0;
    warp.copies.add(to[lane], bytes,
                    reads ? std::span(from[lane], copied[lane]) : std::span<std::uint8_t>());
  }
}

/// The first dependence counter counts groups of copies. Waits on the others only take time.
void wait_for_counter(const Op& op, Warp& warp) {
  if (op.sources[0].name == Name("SB0")) {
    warp.copies.wait_until_pending(op.sources[1].bits);
  }
}

unsigned matrix_count(const Op& op) {
  return op.has("4") ? 4 : op.has("2") ? 2 : 1;
}

/// Calls `move(matrix, lane, half, bytes)` for each 16-bit element of the 8 by 8 matrices. Eight
/// lanes address the rows of each, and four hold each row, or with MT88 each column.
template <typename Move>
void for_each_element(const Op& op, Warp& warp, Access::Kind kind, Move move) {
  Access access = access_at(warp, op.sources[0], Space::Shared, kind, kMatrixRowBytes);
  access.lanes = first_lanes(Word{matrix_count(op)} * kMatrixRows);
  const LanePointers rows = warp.surroundings.locate(access);
  const bool transposed = op.has("MT88");
  for (unsigned matrix = 0; matrix < matrix_count(op); ++matrix) {
    for (unsigned element = 0; element < 2 * kWarpSize; ++element) {
      const unsigned row = transposed ? element % kMatrixRows : element / kMatrixRows;
      const unsigned column = transposed ? element / kMatrixRows : element % kMatrixRows;
      move(matrix, element / 2, element % 2, rows[matrix * kMatrixRows + row] + 2 * column);
    }
  }
}

void load_matrices(const Op& op, Warp& warp) {
  std::array<Row, 4> fragments{};
  for_each_element(op, warp, Access::Kind::Read,
                   [&](unsigned matrix, unsigned lane, unsigned half, const std::uint8_t* from) {
                     fragments[matrix][lane] |= static_cast<std::uint32_t>(alu::load_word(from, 2))
                                                << (16 * half);
                   });
  for (unsigned matrix = 0; matrix < matrix_count(op); ++matrix) {
    warp.write(op.results[0], fragments[matrix], matrix);
  }
}

void store_matrices(const Op& op, Warp& warp) {
  std::array<Row, 4> fragments{};
  for (unsigned matrix = 0; matrix < matrix_count(op); ++matrix) {
    fragments[matrix] = warp.read(op.sources[1], matrix);
  }
  for_each_element(op, warp, Access::Kind::Write,
                   [&](unsigned matrix, unsigned lane, unsigned half, std::uint8_t* to) {
                     alu::store_word(to, 2, fragments[matrix][lane] >> (16 * half));
                   });
}

/// Whether a generic address lies in global or local memory, in the block's shared memory, or with
/// D in any of the cluster's.
void query_space(const Op& op, Warp& warp) {
  const Space asked = op.has("S") || op.has("D") ? Space::Shared
                      : op.has("L")              ? Space::Local
                                                 : Space::Global;
  const Access access = access_at(warp, op.sources[0], Space::None, Access::Kind::Read, 0);
  const auto is_there = [&](Address at) {
    const Space space = warp.surroundings.space_of(at);
    return space == asked || (space == Space::Cluster && op.has("D"));
  };
  warp.set(op.flags[0], lanes_where(is_there, access.addresses));
}

constexpr std::string_view kTransferModifiers =
    "E U U8 S8 U16 S16 32 64 128 CONSTANT STRONG MMIO PRIVATE CTA SM GPU SYS EF EN EL LU EU NA "
    "LTC64B LTC128B LTC256B BYPASS";

}  // namespace

std::span<const Semantics> memory_semantics() {
  static constexpr auto kRows = std::to_array<Semantics>({
      {"LD", kTransferModifiers, load<Space::None>, Role::Access},
      {"LDG", kTransferModifiers, vectorised<load<Space::Global>>, Role::Access},
      {"LDS", kTransferModifiers, vectorised<load<Space::Shared>>, Role::Access},
      {"LDL", kTransferModifiers, load<Space::Local>, Role::Access},
      {"LDC ULDC", "U8 S8 U16 S16 64", load_constant, Role::Access},
      {"ST", kTransferModifiers, store<Space::None>, Role::Access},
      {"STG", kTransferModifiers, vectorised<store<Space::Global>>, Role::Access},
      {"STS", kTransferModifiers, vectorised<store<Space::Shared>>, Role::Access},
      {"STL", kTransferModifiers, store<Space::Local>, Role::Access},
      {"LDGSTS.ZFILL LDGSTS", kTransferModifiers, copy_to_shared, Role::Access},
      {"LDGDEPBAR", "", commit_copies},
      {"DEPBAR", "LE", wait_for_counter},
      {"LDSM.16", "M88 MT88 2 4", load_matrices, Role::Access},
      {"STSM.16", "M88 MT88 2 4", store_matrices, Role::Access},
      {"QSPC.E", "G L S D", query_space},
  });
  return kRows;
}

}  // namespace gpusim::sass
