#include <algorithm>
#include <map>

#include "base/bits.hpp"
#include "explain/explanation.hpp"

namespace gpusim::explain {
namespace {

using Mark = AccessPicture::Mark;

void place(AccessPicture& picture, unsigned wavefront, unsigned column, unsigned lane, Mark mark) {
  while (picture.rows.size() <= wavefront) {
    picture.rows.push_back({std::to_string(picture.rows.size() + 1),
                            std::vector<AccessPicture::Cell>(picture.columns)});
  }
  AccessPicture::Row& row = picture.rows[wavefront];
  row.lanes |= LaneMask{1} << lane;
  row.cells[column].lanes |= LaneMask{1} << lane;
  row.cells[column].mark = mark;
}

AccessPicture draw_banks(const WarpAccess& access, const Hardware& hardware) {
  AccessPicture picture{"wavefront", "bank", hardware.banks.count};
  const bool conflicts = access.cost(hardware).excess() > 0;
  for (const auto& word : served_words(access.lanes(), access.bytes, access.kind, hardware.banks)) {
    const Mark mark = conflicts && word.late ? Mark::Conflict : Mark::Used;
    place(picture, word.wavefront, word.bank, word.lane, mark);
  }
  return picture;
}

AccessPicture draw_replays(const WarpAccess& access) {
  AccessPicture picture{"wavefront", "lane"};
  unsigned wavefront = 0;
  for (const unsigned first : SetBits(distinct_lanes(access.lanes()))) {
    for (const unsigned lane : SetBits(access.mask)) {
      if (access.addresses[lane] == access.addresses[first]) {
        place(picture, wavefront, lane, lane, wavefront == 0 ? Mark::Used : Mark::Conflict);
      }
    }
    ++wavefront;
  }
  return picture;
}

unsigned bytes_in_word(const LineAccess& line, unsigned word) {
  const std::uint32_t sector = line.bytes.sectors[word / kWordsPerSector];
  return count_bits((sector >> (word % kWordsPerSector * kWordBytes)) & low_bits(kWordBytes));
}

AccessPicture::Row draw_line(const LineAccess& line, Line lowest) {
  AccessPicture::Row row{"+" + std::to_string((line.line - lowest) * kLineBytes)};
  row.moved_bytes = static_cast<unsigned>(bytes_of(line.sectors));
  for (unsigned word = 0; word < kLineBytes / kWordBytes; ++word) {
    const unsigned used = bytes_in_word(line, word);
    const Mark unwanted =
        (line.sectors & bit(word / kWordsPerSector)) != 0 ? Mark::Wasted : Mark::Idle;
    const Mark wanted = used == kWordBytes ? Mark::Used : Mark::Partial;
    row.cells.push_back({used == 0 ? unwanted : wanted});
    row.used_bytes += used;
  }
  return row;
}

/// Marks the words of a line's row that a lane wants, if any.
void add_lane(AccessPicture::Row& row, Line line, unsigned lane, const Footprint& wanted) {
  const auto own = std::find_if(wanted.lines.begin(), wanted.lines.end(),
                                [line](const LineAccess& held) { return held.line == line; });
  if (own == wanted.lines.end()) {
    return;
  }
  row.lanes |= LaneMask{1} << lane;
  for (unsigned word = 0; word < row.cells.size(); ++word) {
    row.cells[word].lanes |= bytes_in_word(*own, word) > 0 ? LaneMask{1} << lane : 0;
  }
}

AccessPicture draw_lines(const WarpAccess& access, Coalescing rule) {
  std::array<Footprint, kWarpSize> wanted;
  for (const unsigned lane : SetBits(access.mask)) {
    wanted[lane] = access.footprint(Coalescing::Sectors, LaneMask{1} << lane);
  }
  const Footprint moved = access.footprint(rule);
  std::multimap<Line, std::size_t> by_address;
  for (const LineAccess& line : moved.lines) {
    by_address.emplace(line.line, by_address.size());
  }
  AccessPicture picture{"line", "sector", kLineBytes / kWordBytes};
  for (const auto& [line, place] : by_address) {
    AccessPicture::Row& row =
        picture.rows.emplace_back(draw_line(moved.lines[place], by_address.begin()->first));
    for (const unsigned lane :
         SetBits(moved.transactions.empty() ? access.mask : moved.transactions[place])) {
      add_lane(row, line, lane, wanted[lane]);
    }
  }
  return picture;
}

}  // namespace

AccessPicture draw(const WarpAccess& access, const Hardware& hardware) {
  if (moves_sectors(access.space)) {
    return draw_lines(access, access.coalescing(hardware));
  }
  return access.space == Space::Shared ? draw_banks(access, hardware) : draw_replays(access);
}

}  // namespace gpusim::explain
