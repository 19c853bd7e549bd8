#include "capture/record.hpp"

#include <bit>
#include <cstring>

#include "base/bits.hpp"
#include "isa/sass/listing.hpp"

namespace gpusim::capture {
namespace {

using record::Form;
using record::low_bits;
using record::Word;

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

}  // namespace

bool is_whole_record(std::span<const Word> words) {
  const unsigned length = static_cast<unsigned>(words.size());
  if (length < record::kHeaderWords) {
    return false;
  }
  const Record record{words.data(), 0, static_cast<LaneMask>(words[2])};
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
    used += words_in_set(&words[used], record.mask);
  }
  unsigned columns = record.value_columns();
  for (; columns > 0 && used < length; --columns) {
    used += words_in_column(&words[used], record.mask);
  }
  return sets == 0 && columns == 0 && used == length && record.mask != 0 &&
         record::is_execution(record.kind());
}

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

}  // namespace gpusim::capture
