#include "capture/launch_records.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <optional>

#include "base/bits.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "isa/sass/listing.hpp"

namespace gpusim::capture {
namespace {

using record::Form;
using record::low_bits;
using record::Word;

/// Every warp leaves a record as it exits. If the file is too short to hold the exits of all but
/// this many warps, the launch is refused before memory is allocated for each warp.
constexpr std::uint64_t kMostUnrecordedWarps = std::uint64_t{1} << 20;

Word sign_extended(Word value, unsigned bits) {
  return static_cast<Word>(static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits));
}

Form form_of(const Word* set) {
  return static_cast<Form>(low_bits(*set >> record::kFormShift, 2));
}

unsigned words_in_set(const Word* set, LaneMask mask) {
  const auto lanes = static_cast<unsigned>(std::popcount(mask));
  const Form form = form_of(set);
  if (form == Form::Strided) {
    return 2;
  }
  return 1 + (form == Form::Near ? (lanes + 1) / 2 : lanes);
}

unsigned words_in_column(const Word* column, LaneMask mask) {
  return 1 + ((*column & record::kVaried) != 0 ? (std::popcount(mask) + 1) / 2 : 0);
}

bool is_whole(std::span<const Word> rest) {
  const unsigned length = record::length_of(rest.front());
  if (length < record::kHeaderWords || length > rest.size()) {
    return false;
  }
  const Record record{rest.data(), 0, static_cast<LaneMask>(rest[2])};
  if (record.kind() == record::Kind::Hint) {
    return true;
  }
  if (record.kind() == record::Kind::Constants) {
    return record.detail() / kConstantBankBytes <= record::kAddressBank;
  }
  if (record.kind() == record::Kind::TensorMap) {
    return length == record::kHeaderWords + 1 + record::kTensorMapWords;
  }
  unsigned used = record::kHeaderWords;
  unsigned sets = record.set_count();
  for (; sets > 0 && used < length; --sets) {
    used += words_in_set(&rest[used], record.mask);
  }
  unsigned columns = record.value_columns();
  for (; columns > 0 && used < length; --columns) {
    used += words_in_column(&rest[used], record.mask);
  }
  return sets == 0 && columns == 0 && used == length && record.mask != 0 &&
         record::is_execution(record.kind());
}

/// Nothing if the record comes from code outside the listing.
std::optional<std::uint32_t> place_of(Word first_word, const LaunchExtent& extent) {
  for (const LoadedCode& code : extent.code) {
    const Word offset = low_bits(first_word, record::kKindShift) - code.address / kInstructionBytes;
    if (offset < code.count) {
      return code.first + offset;
    }
  }
  return std::nullopt;
}

/// Copies the lower half of each word.
void unpack(std::span<const Word> words, std::uint8_t* bytes) {
  for (const Word& word : words) {
    std::memcpy(bytes, &word, 4);
    bytes += 4;
  }
}

std::shared_ptr<const Word> map_file(const std::filesystem::path& path, std::size_t bytes) {
  if (bytes == 0) {
    return nullptr;
  }
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  void* start = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  if (start == MAP_FAILED) {
    throw InputError(fmt::format("cannot map {} into memory", quote(path.string())));
  }
  return {static_cast<const Word*>(start), [=](const Word*) { munmap(start, bytes); }};
}

}  // namespace

record::Kind Record::kind() const {
  return static_cast<record::Kind>(low_bits(words[0] >> record::kKindShift, 5));
}

std::uint32_t Record::detail() const {
  return static_cast<std::uint32_t>(words[2] >> record::kDetailShift);
}

unsigned Record::set_count() const {
  using enum record::Kind;
  if (kind() == Barrier || kind() == Exit || kind() == Passage) {
    return 0;
  }
  return kind() == AsyncCopy ? 2 : 1;
}

void Record::read_addresses(unsigned set, LaneArray& addresses) const {
  const Word* start = words + record::kHeaderWords;
  if (set == 1) {
    start += words_in_set(start, mask);
  }
  const Word first = low_bits(*start, record::kFormShift);
  const Form form = form_of(start);
  unsigned rank = 0;
  for (LaneMask lanes = mask; lanes != 0; lanes &= lanes - 1, ++rank) {
    Address& address = addresses[std::countr_zero(lanes)];
    if (form == Form::Strided) {
      address = first + rank * sign_extended(start[1], record::kLapShift);
    } else if (form == Form::Near) {
      const Word distance = start[1 + rank / 2] >> (rank % 2 * record::kNearBits);
      address = first + sign_extended(distance, record::kNearBits);
    } else {
      address = start[1 + rank];
    }
  }
}

LaneMask Record::read_values(unsigned bytes, LaneValues& values) const {
  if (value_columns() != (bytes + 3) / 4) {
    return 0;
  }
  const Word* column = words + record::kHeaderWords;
  column += words_in_set(column, mask);
  for (unsigned offset = 0; offset < bytes; offset += 4, column += words_in_column(column, mask)) {
    unsigned rank = 0;
    for (const unsigned lane : SetBits(mask)) {
      Word value = *column;
      if ((value & record::kVaried) != 0) {
        const Word rest = column[1 + rank / 2] >> (rank % 2 * record::kNearBits);
        value = (value >> lane & 1) << record::kNearBits | low_bits(rest, record::kNearBits);
      }
      std::memcpy(&values[lane][offset], &value, 4);
      ++rank;
    }
  }
  return mask;
}

bool Record::repeats(const Record& earlier) const {
  if (place != earlier.place || (mask & ~earlier.mask) != 0 || set_count() == 0 ||
      kind() != earlier.kind()) {
    return false;
  }
  LaneArray before{};
  earlier.read_addresses(0, before);
  LaneArray now = before;
  read_addresses(0, now);
  return now == before;
}

LaunchRecords::LaunchRecords(const std::filesystem::path& path, const LaunchExtent& extent) {
  const std::uint64_t bytes = File::open(path).size();
  const std::uint64_t warps = extent.blocks * extent.warps_per_block;
  if (warps > bytes / (record::kHeaderWords * sizeof(Word)) + kMostUnrecordedWarps) {
    throw InputError(fmt::format("{} is far too short for a launch of {}", quote(path.string()),
                                 count_of(warps, "warp")));
  }
  warp_starts_.resize(warps + 1);
  mapping_ = map_file(path, bytes);
  const std::span<const Word> words(mapping_.get(), bytes / sizeof(Word));
  const auto damaged = [&](std::size_t position) {
    return InputError(fmt::format("{} is cut off or damaged at byte {}", quote(path.string()),
                                  position * sizeof(Word)));
  };
  if (bytes % sizeof(Word) != 0) {
    throw damaged(words.size());
  }
  const auto for_each_record = [&](const auto& visit) {
    outside_count_ = 0;
    for (std::size_t at = 0; at < words.size(); at += record::length_of(words[at])) {
      if (!is_whole(words.subspan(at))) {
        throw damaged(at);
      }
      const record::Kind kind = Record{&words[at]}.kind();
      if (!record::is_execution(kind)) {
        read_contents({&words[at]});
        continue;
      }
      const std::optional<std::uint32_t> place = place_of(words[at], extent);
      if (!place) {
        ++outside_count_;
        continue;
      }
      const Word number = low_bits(words[at + 1], record::kTagShift);
      if (number / kWarpSize >= extent.blocks || number % kWarpSize >= extent.warps_per_block) {
        throw damaged(at);
      }
      visit(number / kWarpSize * extent.warps_per_block + number % kWarpSize,
            Record{&words[at], *place, static_cast<LaneMask>(words[at + 2])});
    }
  };

  for_each_record([&](std::uint64_t warp, const Record&) { ++warp_starts_[warp + 1]; });
  std::partial_sum(warp_starts_.begin(), warp_starts_.end(), warp_starts_.begin());
  records_.resize(warp_starts_.back());
  std::vector<std::size_t> next = warp_starts_;
  for_each_record([&](std::uint64_t warp, const Record& found) { records_[next[warp]++] = found; });
}

void LaunchRecords::read_contents(const Record& record) {
  const auto words =
      std::span(record.words, record::length_of(*record.words)).subspan(record::kHeaderWords);
  if (record.kind() == record::Kind::Constants) {
    std::vector<std::uint8_t>& bank = banks_[record.detail() / kConstantBankBytes];
    const std::size_t offset = record.detail() % kConstantBankBytes;
    bank.resize(std::max(bank.size(), offset + 4 * words.size()));
    unpack(words, bank.data() + offset);
  } else if (record.kind() == record::Kind::TensorMap) {
    std::vector<std::uint8_t>& map = tensor_maps_[words.front()];
    map.resize(4 * record::kTensorMapWords);
    unpack(words.subspan(1), map.data());
  }
}

std::span<const std::uint8_t> LaunchRecords::tensor_map_at(Address address) const {
  const auto found = tensor_maps_.find(address);
  return found == tensor_maps_.end() ? std::span<const std::uint8_t>() : found->second;
}

std::span<const Record> LaunchRecords::of_warp(std::uint64_t warp) const {
  return std::span(records_).subspan(warp_starts_[warp],
                                     warp_starts_[warp + 1] - warp_starts_[warp]);
}

}  // namespace gpusim::capture
