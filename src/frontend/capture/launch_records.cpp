#include "capture/launch_records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "base/bits.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "isa/sass/listing.hpp"

namespace gpusim::capture {
namespace {

using record::low_bits;
using record::Word;

/// Every warp leaves a record as it exits. If there are too few to be the exits of all but this
/// many warps, the launch is refused before any time is spent on each warp.
constexpr std::uint64_t kMostUnrecordedWarps = std::uint64_t{1} << 20;
/// Batches are made of groups of consecutive warps, whose sizes are counted first.
constexpr std::uint64_t kMostGroups = 1 << 16;

/// Copies the lower half of each word.
void unpack(std::span<const Word> words, std::uint8_t* bytes) {
  for (const Word& word : words) {
    std::memcpy(bytes, &word, 4);
    bytes += 4;
  }
}

/// What a record takes in the batch that is in memory.
std::uint64_t bytes_in_memory(const Record& record) {
  return (1 + record.length()) * sizeof(Word) + sizeof(Record);
}

void for_each_in_batch(std::span<const Word> batch, const auto& visit) {
  while (!batch.empty()) {
    const Record record{&batch[1], 0, static_cast<LaneMask>(batch[3]), batch[0]};
    visit(record);
    batch = batch.subspan(1 + record.length());
  }
}

}  // namespace

LaunchRecords::LaunchRecords(const RecordFiles& files, LaunchExtent extent, std::size_t batch_bytes)
    : extent_(std::move(extent)) {
  const std::uint64_t warps_in_group = warp_count() / kMostGroups + 1;
  std::vector<std::uint64_t> group_bytes(warp_count() / warps_in_group + 1);
  std::uint64_t total_bytes = 0;
  const std::uint64_t recorded_bytes = for_each_record(files, [&](const Record& record) {
    const std::optional<std::uint32_t> place = place_of(record);
    if (!place) {
      outside_count_ += record::is_execution(record.kind()) ? 1 : 0;
      read_contents(record);
      return;
    }
    const std::optional<std::uint64_t> warp = warp_of(record);
    if (!warp) {
      throw files.damaged_at((record.position - 1) * sizeof(Word));
    }
    take_note_of(record, *place, *warp);
    group_bytes[*warp / warps_in_group] += bytes_in_memory(record);
    total_bytes += bytes_in_memory(record);
    if (total_bytes <= batch_bytes) {
      append_to_batch(words_, record);
    }
  });
  if (warp_count() >
      recorded_bytes / (record::kHeaderWords * sizeof(Word)) + kMostUnrecordedWarps) {
    throw InputError(fmt::format("{} is far too short for a launch of {}",
                                 quote(files.last.string()), count_of(warp_count(), "warp")));
  }
  list_firsts();
  cut_into_batches(group_bytes, warps_in_group, batch_bytes);
  if (total_bytes > batch_bytes) {
    words_ = std::vector<Word>();
    RecordBatches& batches = batches_.emplace(batch_starts_.size() - 1, batch_bytes);
    for_each_record(files, [&](const Record& record) {
      if (const std::optional<std::uint64_t> warp = warp_of(record); warp && place_of(record)) {
        batches.append(batch_of(*warp), record);
      }
    });
    batches.finish();
  }
}

std::optional<std::uint32_t> LaunchRecords::place_of(const Record& record) const {
  if (record::is_execution(record.kind())) {
    for (const LoadedCode& code : extent_.code) {
      const Word offset =
          low_bits(record.words[0], record::kKindShift) - code.address / kInstructionBytes;
      if (offset < code.count) {
        return code.first + offset;
      }
    }
  }
  return std::nullopt;
}

std::optional<std::uint64_t> LaunchRecords::warp_of(const Record& record) const {
  const Word number = low_bits(record.words[1], record::kTagShift);
  const Word warp = number / kWarpSize * extent_.warps_per_block + number % kWarpSize;
  if (number % kWarpSize >= extent_.warps_per_block || warp >= warp_count()) {
    return std::nullopt;
  }
  return warp;
}

void LaunchRecords::read_contents(const Record& record) {
  const auto words = std::span(record.words, record.length()).subspan(record::kHeaderWords);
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

void LaunchRecords::take_note_of(const Record& record, std::uint32_t place, std::uint64_t warp) {
  if (record.kind() == record::Kind::Local) {
    LaneArray addresses;
    record.read_addresses(0, addresses);
    for (const unsigned lane : SetBits(record.mask)) {
      local_range_.lowest = std::min(local_range_.lowest, addresses[lane] % kWindowBytes);
      local_range_.highest = std::max(local_range_.highest, addresses[lane] % kWindowBytes);
    }
  }
  firsts_by_place_.resize(std::max<std::size_t>(firsts_by_place_.size(), place + 1));
  std::vector<First>& firsts = firsts_by_place_[place];
  const auto known = std::ranges::find(
      firsts, record.kind(), [](const First& first) { return Record{first.words.data()}.kind(); });
  if (known == firsts.end() || warp < known->warp) {
    (known == firsts.end() ? firsts.emplace_back() : *known) = {
        warp, record.position, {record.words, record.words + record.length()}};
  }
}

void LaunchRecords::list_firsts() {
  for (std::uint32_t place = 0; place < firsts_by_place_.size(); ++place) {
    for (const auto& [warp, position, words] : firsts_by_place_[place]) {
      firsts_.push_back({words.data(), place, static_cast<LaneMask>(words[2]), position});
    }
  }
  std::ranges::sort(firsts_, {},
                    [&](const Record& each) { return std::pair(warp_of(each), each.position); });
}

void LaunchRecords::cut_into_batches(std::span<const std::uint64_t> group_bytes,
                                     std::uint64_t warps_in_group, std::size_t batch_bytes) {
  batch_starts_ = {0};
  std::uint64_t filled = 0;
  for (std::size_t group = 0; group < group_bytes.size(); ++group) {
    if (filled > 0 && group_bytes[group] > 0 && filled + group_bytes[group] > batch_bytes) {
      batch_starts_.push_back(group * warps_in_group);
      filled = 0;
    }
    filled += group_bytes[group];
  }
  batch_starts_.push_back(warp_count());
}

std::size_t LaunchRecords::batch_of(std::uint64_t warp) const {
  return std::ranges::upper_bound(batch_starts_, warp) - batch_starts_.begin() - 1;
}

std::span<const std::uint8_t> LaunchRecords::tensor_map_at(Address address) const {
  const auto found = tensor_maps_.find(address);
  return found == tensor_maps_.end() ? std::span<const std::uint8_t>() : found->second;
}

std::span<const Record> LaunchRecords::of_warp(std::uint64_t warp) {
  const std::size_t batch = batch_of(warp);
  if (batch_ != batch) {
    if (batches_) {
      batches_->read(batch, words_);
    }
    sort_batch(batch_starts_[batch], batch_starts_[batch + 1]);
    batch_ = batch;
  }
  const std::size_t* starts = &warp_starts_[warp - batch_starts_[batch]];
  return std::span(records_).subspan(starts[0], starts[1] - starts[0]);
}

/// A counting sort, which keeps each warp's own order. Every record in a batch has been checked.
void LaunchRecords::sort_batch(std::uint64_t first_warp, std::uint64_t end_warp) {
  const auto index_of = [&](const Record& record) {
    return warp_of(record).value_or(first_warp) - first_warp;
  };
  warp_starts_.assign(end_warp - first_warp + 1, 0);
  for_each_in_batch(words_, [&](const Record& record) { ++warp_starts_[index_of(record) + 1]; });
  std::partial_sum(warp_starts_.begin(), warp_starts_.end(), warp_starts_.begin());
  records_.clear();
  records_.resize(warp_starts_.back());
  std::vector<std::size_t> next = warp_starts_;
  for_each_in_batch(words_, [&](Record record) {
    record.place = place_of(record).value_or(0);
    records_[next[index_of(record)]++] = record;
  });
}

}  // namespace gpusim::capture
