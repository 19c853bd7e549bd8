#include "capture/record_batches.hpp"

#include <algorithm>
#include <cstring>

namespace gpusim::capture {
namespace {

using record::Word;

constexpr int kBatchLevel = 1;
/// A smaller part would pack badly, and a larger one no better.
constexpr std::size_t kLeastPartBytes = std::size_t{16} << 10;
constexpr std::size_t kMostPartBytes = std::size_t{256} << 10;

}  // namespace

void append_to_batch(std::vector<Word>& batch, const Record& record) {
  batch.push_back(record.position);
  batch.insert(batch.end(), record.words, record.words + record.length());
}

RecordBatches::RecordBatches(std::size_t count, std::size_t buffer_bytes)
    : batches_(count),
      part_words_(std::clamp(buffer_bytes / count, kLeastPartBytes, kMostPartBytes) /
                  sizeof(Word)) {}

void RecordBatches::append(std::size_t batch, const Record& record) {
  std::vector<Word>& latest = batches_[batch].latest;
  if (latest.size() + 1 + record.length() > part_words_) {
    spill(batches_[batch]);
  }
  latest.reserve(part_words_);
  append_to_batch(latest, record);
}

void RecordBatches::finish() {
  for (Batch& batch : batches_) {
    if (!batch.latest.empty()) {
      spill(batch);
    }
    batch.latest.shrink_to_fit();
  }
}

void RecordBatches::spill(Batch& batch) {
  const std::vector<Word>& words = batch.latest;
  compress({reinterpret_cast<const std::uint8_t*>(words.data()), words.size() * sizeof(Word)},
           kBatchLevel, packed_);
  file_.write_at(file_size_, packed_);
  batch.parts.push_back({file_size_, static_cast<std::uint32_t>(packed_.size()),
                         static_cast<std::uint32_t>(words.size())});
  file_size_ += packed_.size();
  batch.latest.clear();
}

void RecordBatches::read(std::size_t batch, std::vector<Word>& words) const {
  std::size_t total = 0;
  for (const Part& part : batches_[batch].parts) {
    total += part.words;
  }
  words.clear();
  words.resize(total);
  Word* next = words.data();
  ByteBuffer packed;
  ByteBuffer unpacked;
  for (const Part& part : batches_[batch].parts) {
    packed.resize(part.packed_bytes);
    file_.read_at(part.offset, packed);
    decompress(packed, part.words * sizeof(Word), file_.name(), unpacked);
    std::memcpy(next, unpacked.data(), unpacked.size());
    next += part.words;
  }
}

}  // namespace gpusim::capture
