#include "trace/native/regrouper.hpp"

#include <algorithm>
#include <bit>
#include <queue>
#include <tuple>
#include <utility>

#include "trace/native/address_list.hpp"

namespace gpusim {
namespace {

/// What the map and the allocator spend on each warp, roughly.
constexpr std::size_t kBytesPerWarp = 144;
/// Several times the warps that a GPU holds at once.
constexpr std::size_t kRecentWarps = std::size_t{1} << 16;
constexpr std::size_t kMaxStepBytes = 2 * (kMaxListBytes + 32) + 64;
constexpr std::size_t kWriteBufferBytes = std::size_t{1} << 20;
constexpr std::size_t kReadBufferBytes = std::size_t{16} << 10;

struct SegmentHeader {
  std::uint64_t block = 0;
  std::uint64_t warp = 0;
  std::uint64_t size = 0;
};

void put_step(std::uint8_t*& cursor, const Step& step) {
  put_varint(cursor, step.first);
  put_varint(cursor, std::uint64_t{step.count} * 4 + step.address_sets.size());
  put_varint(cursor, static_cast<LaneMask>(~step.mask));
  for (const LaneAddresses& set : step.address_sets) {
    put_varint(cursor, set.mask ^ step.mask);
    put_varint(cursor, set.shape);
    const bool listed = set.shape == LaneAddresses::kNoShape;
    const Address base = listed ? put_address_list(cursor, set) : set.base;
    put_varint(cursor, base);
  }
}

void replay(WarpId warp, ByteBuffer& steps, const Regrouper::Sink& sink) {
  const std::size_t size = steps.size();
  steps.resize(size + stream_format::kChunkPadding);
  const std::uint8_t* cursor = steps.data();
  const std::uint8_t* const end = cursor + size;
  std::array<LaneAddresses, 2> sets;
  std::array<LaneArray, 2> offsets;
  while (cursor < end) {
    Step step{.first = static_cast<std::uint32_t>(take_varint(cursor))};
    const std::uint64_t counts = take_varint(cursor);
    step.count = static_cast<std::uint32_t>(counts / 4);
    step.mask = ~static_cast<LaneMask>(take_varint(cursor));
    step.address_sets = std::span(sets).first(counts % 4);
    for (std::size_t index = 0; index < step.address_sets.size(); ++index) {
      LaneAddresses& set = sets[index];
      set.mask = step.mask ^ static_cast<LaneMask>(take_varint(cursor));
      set.shape = static_cast<std::uint32_t>(take_varint(cursor));
      set.offsets = &offsets[index];
      if (set.shape == LaneAddresses::kNoShape) {
        take_address_list(cursor, end, set.mask, offsets[index]);
      }
      set.base = take_varint(cursor);
    }
    sink(warp, step);
  }
}

/// Reads one batch through a buffer, since most of its segments are a few dozen bytes.
class BatchReader {
 public:
  BatchReader(const File& file, std::uint64_t offset, std::uint64_t end)
      : file_(&file), offset_(offset), end_(end) {}

  bool done() const { return offset_ == end_ && used_ == buffer_.size(); }

  void read(std::span<std::uint8_t> bytes) {
    while (!bytes.empty()) {
      if (used_ == buffer_.size()) {
        buffer_.resize(std::min<std::uint64_t>(end_ - offset_, kReadBufferBytes));
        read_exactly(*file_, offset_, buffer_);
        offset_ += buffer_.size();
        used_ = 0;
      }
      const std::size_t count = std::min(bytes.size(), buffer_.size() - used_);
      std::copy_n(&buffer_[used_], count, bytes.begin());
      used_ += count;
      bytes = bytes.subspan(count);
    }
  }

 private:
  const File* file_;
  std::uint64_t offset_;
  std::uint64_t end_;
  ByteBuffer buffer_;
  std::size_t used_ = 0;
};

}  // namespace

void Regrouper::append(WarpId warp, const Step& step) {
  Held& held = held_for(warp);
  if (!step.address_sets.empty()) {
    add_steps(held, &step);
  } else if (step.first == held.run_first + held.run_count && step.mask == held.run_mask) {
    held.run_count += step.count;
  } else {
    add_steps(held, nullptr);
    held.run_first = step.first;
    held.run_count = step.count;
    held.run_mask = step.mask;
  }
  if (held_bytes_ > budget_) {
    spill();
  }
}

Regrouper::Held& Regrouper::held_for(WarpId warp) {
  if (recent_.size() < std::min(4 * held_.size() + 1, kRecentWarps)) {
    recent_.assign(std::max<std::size_t>(1, 2 * recent_.size()), nullptr);
  }
  Held*& recent = recent_[WarpHash()(warp) & (recent_.size() - 1)];
  if (recent == nullptr || recent->warp != warp) {
    const auto [entry, is_new] = held_.try_emplace(warp, Held{.warp = warp});
    held_bytes_ += is_new ? kBytesPerWarp : 0;
    recent = &entry->second;
  }
  return *recent;
}

/// Ends the run, and adds `next` if there is one.
void Regrouper::add_steps(Held& held, const Step* next) {
  std::array<std::uint8_t, kMaxStepBytes> record;
  std::uint8_t* end = record.data();
  if (held.run_count > 0) {
    put_step(end, {held.run_first, std::exchange(held.run_count, 0), held.run_mask, {}});
  }
  if (next != nullptr) {
    put_step(end, *next);
    held.run_first = next->first + 1;
    held.run_mask = next->mask;
  }
  const std::size_t capacity = held.steps.capacity();
  held.steps.insert(held.steps.end(), record.data(), end);
  held_bytes_ += held.steps.capacity() - capacity;
}

void Regrouper::drain(const Sink& sink) {
  if (!spilled_) {
    take_sorted([&](WarpId warp, ByteBuffer& steps) { replay(warp, steps, sink); });
    return;
  }
  spill();
  merge(sink);
  spilled_.reset();
  batch_ends_.clear();
}

void Regrouper::take_sorted(const std::function<void(WarpId, ByteBuffer&)>& take) {
  std::vector<WarpId> warps;
  warps.reserve(held_.size());
  for (const auto& entry : held_) {
    warps.push_back(entry.first);
  }
  std::ranges::sort(warps);
  for (const WarpId warp : warps) {
    const auto entry = held_.extract(warp);
    add_steps(entry.mapped(), nullptr);
    take(warp, entry.mapped().steps);
  }
  recent_.clear();
  held_bytes_ = 0;
}

void Regrouper::spill() {
  File& file = spilled_ ? *spilled_ : spilled_.emplace(File::temporary());
  std::uint64_t offset = file.size();
  ByteBuffer buffer;
  const auto flush = [&](ByteBuffer& bytes) {
    file.write_at(offset, bytes);
    offset += bytes.size();
    bytes.clear();
  };
  take_sorted([&](WarpId warp, ByteBuffer& steps) {
    append_bytes(buffer, fixed_bytes(SegmentHeader{warp.block, warp.warp, steps.size()}));
    if (buffer.size() + steps.size() < kWriteBufferBytes) {
      append_bytes(buffer, steps);
    } else {
      flush(buffer);
      flush(steps);
    }
  });
  flush(buffer);
  batch_ends_.push_back(offset);
}

void Regrouper::merge(const Sink& sink) {
  // Each batch's next segment. Among those of one warp, the earlier batch comes first.
  using Next = std::tuple<WarpId, std::size_t, std::uint64_t>;
  std::priority_queue<Next, std::vector<Next>, std::greater<>> queue;
  std::vector<BatchReader> readers;
  const auto enqueue = [&](std::size_t index) {
    if (!readers[index].done()) {
      std::array<std::uint8_t, sizeof(SegmentHeader)> bytes{};
      readers[index].read(bytes);
      const auto header = std::bit_cast<SegmentHeader>(bytes);
      queue.emplace(WarpId{header.block, static_cast<std::uint32_t>(header.warp)}, index,
                    header.size);
    }
  };
  for (std::uint64_t start = 0; const std::uint64_t end : batch_ends_) {
    readers.emplace_back(*spilled_, std::exchange(start, end), end);
    enqueue(readers.size() - 1);
  }
  ByteBuffer steps;
  while (!queue.empty()) {
    const auto [warp, index, size] = queue.top();
    queue.pop();
    steps.reserve(size + stream_format::kChunkPadding);
    steps.resize(size);
    readers[index].read(steps);
    replay(warp, steps, sink);
    enqueue(index);
  }
}

}  // namespace gpusim
