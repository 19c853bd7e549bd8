#include "event_ring.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstring>
#include <stdexcept>

#include "journal.hpp"

namespace gpusim::capture::tracer {
namespace {

using record::Word;

constexpr std::size_t kBatchWords = 1 << 16;
constexpr std::chrono::microseconds kPollInterval{50};
constexpr std::size_t kLoadMapBytes = record::kLoadMapWords * sizeof(std::uint32_t);

template <typename Value>
Value* allocate_on_host(CUcontext context, std::uint64_t count) {
  void* memory = nullptr;
  check(sanitizerAllocHost(context, &memory, count * sizeof(Value)), "sanitizerAllocHost");
  std::memset(memory, 0, count * sizeof(Value));
  return static_cast<Value*>(memory);
}

void copy_to_device(void* to, void* from, std::size_t bytes, Sanitizer_StreamHandle stream) {
  check(sanitizerMemcpyHostToDeviceAsync(to, from, bytes, stream),
        "sanitizerMemcpyHostToDeviceAsync");
  check(sanitizerStreamSynchronize(stream), "sanitizerStreamSynchronize");
}

/// Device memory in which adding any tag to the returned address gives a valid one. Its lower half
/// is not 0, which would tell the callbacks to record nothing.
char* allocate_tagged(CUcontext context) {
  void* memory = nullptr;
  check(sanitizerAlloc(context, &memory, 3 * record::kTagCount), "sanitizerAlloc");
  const std::uintptr_t excess = reinterpret_cast<std::uintptr_t>(memory) % record::kTagCount;
  char* const aligned =
      static_cast<char*>(memory) + (record::kTagCount - excess) % record::kTagCount;
  const bool looks_null = record::low_bits(reinterpret_cast<std::uintptr_t>(aligned), 32) == 0;
  return looks_null ? aligned + record::kTagCount : aligned;
}

}  // namespace

EventRing::EventRing(CUcontext context, Sanitizer_StreamHandle stream, std::uint64_t bytes)
    : bank_sizes_(allocate_on_host<record::BankSizes>(context, record::kTagCount)),
      load_map_(record::kLoadMapWords) {
  check(sanitizerAlloc(context, &device_load_map_, kLoadMapBytes), "sanitizerAlloc");
  copy_to_device(device_load_map_, load_map_.data(), kLoadMapBytes, stream);
  const std::uint64_t size = std::bit_floor(bytes / sizeof(Word));
  Word* words = allocate_on_host<Word>(context, size + 1);
  host_limit_ = words + size;
  *host_limit_ = size;
  state_ = {.limit = size,
            .host_limit = host_limit_,
            .words = words,
            .bank_sizes = bank_sizes_,
            .load_map = static_cast<const std::uint32_t*>(device_load_map_),
            .size_log2 = static_cast<unsigned>(std::countr_zero(size))};
  device_state_ = allocate_tagged(context);
  copy_to_device(device_state_, &state_, sizeof state_, stream);
  thread_ = std::thread([this] { drain_until_stopped(); });
}

EventRing::~EventRing() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

unsigned EventRing::open(std::uint64_t launch_number, std::optional<std::uint64_t> grid_in_graph,
                         const record::BankSizes& banks) {
  const std::scoped_lock lock(mutex_);
  const unsigned tag = grid_in_graph ? record::kGraphTag + *grid_in_graph % record::kGraphTag
                                     : next_tag_++ % record::kGraphTag;
  if (!outputs_.try_emplace(tag, Output{launch_number, 0, {}, {}}).second) {
    throw std::runtime_error("too many launches are being recorded at once");
  }
  bank_sizes_[tag] = banks;
  changed_.notify_one();
  return tag;
}

void EventRing::want_values(const RecordingPlan& plan, const FunctionSection& function,
                            std::uint64_t code_address, Sanitizer_StreamHandle stream) {
  bool changed = false;
  for (Word place = 0; place < function.count; ++place) {
    const unsigned bit = record::load_map_bit(code_address + 16 * place);
    const bool is_set = (load_map_[bit / 32] >> bit % 32 & 1) != 0;
    if (is_set != std::ranges::binary_search(plan.loads, function.first + place)) {
      load_map_[bit / 32] ^= 1U << bit % 32;
      changed = true;
    }
  }
  if (changed) {
    copy_to_device(device_load_map_, load_map_.data(), kLoadMapBytes, stream);
  }
}

std::uint64_t EventRing::close(unsigned tag, Sanitizer_StreamHandle stream) {
  std::uint64_t reserved = 0;
  SanitizerResult result = sanitizerStreamSynchronize(stream);
  if (result == SANITIZER_SUCCESS) {
    result = sanitizerMemcpyDeviceToHost(&reserved, device_state_, sizeof reserved, stream);
  }
  while (result == SANITIZER_SUCCESS && delivered_ < reserved) {
    std::this_thread::sleep_for(kPollInterval);
  }
  const std::scoped_lock lock(mutex_);
  Output output = std::move(outputs_.extract(tag).mapped());
  if (!output.words.empty() || output.pieces == 0) {
    flush(output);
  }
  if (result != SANITIZER_SUCCESS) {
    throw std::runtime_error("the kernel failed on the GPU");
  }
  if (!output.error.empty()) {
    throw std::runtime_error(output.error);
  }
  return output.pieces;
}

void EventRing::drain_until_stopped() {
  while (true) {
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return stopping_ || !outputs_.empty(); });
      if (stopping_) {
        return;
      }
    }
    if (drain()) {
      deliver();
    } else {
      std::this_thread::sleep_for(kPollInterval);
    }
  }
}

bool EventRing::drain() {
  const std::uint64_t start = read_;
  while (read_ - start < kBatchWords) {
    const Word word = state_.words[record::low_bits(read_, state_.size_log2)];
    const Word lap = ~(read_ >> state_.size_log2) & 1;
    if (word >> record::kLapShift != lap) {
      break;
    }
    undelivered_.push_back(word & record::kPayloadMask);
    ++read_;
  }
  *host_limit_ = read_ + (Word{1} << state_.size_log2);
  return read_ != start;
}

void EventRing::deliver() {
  const std::scoped_lock lock(mutex_);
  auto next = undelivered_.begin();
  while (next != undelivered_.end() && undelivered_.end() - next >= record::length_of(*next)) {
    const auto end = next + record::length_of(*next);
    if (const auto output = outputs_.find(record::tag_of(next[1])); output != outputs_.end()) {
      std::vector<Word>& words = output->second.words;
      words.insert(words.end(), next, end);
      held_words_ += end - next;
    }
    next = end;
  }
  delivered_ += next - undelivered_.begin();
  undelivered_.erase(undelivered_.begin(), next);
  // A graph's launches are closed only when all have ended, so theirs are written here too.
  if (held_words_ * sizeof(Word) >= kPieceBytes) {
    for (auto& entry : outputs_) {
      if (!entry.second.words.empty()) {
        flush(entry.second);
      }
    }
  }
}

void EventRing::flush(Output& output) {
  // The ring must go on draining after a failure, or the kernel would never end.
  try {
    pieces_.write(output.launch_number, output.pieces++, output.words);
  } catch (const std::exception& error) {
    output.error = error.what();
  }
  held_words_ -= output.words.size();
  output.words = std::vector<Word>();
}

}  // namespace gpusim::capture::tracer
