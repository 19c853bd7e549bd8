#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/file.hpp"
#include "capture/record.hpp"
#include "trace/native/bytes.hpp"

namespace gpusim::capture {

/// Adds a record to a batch, which has each one's position and then its words.
void append_to_batch(std::vector<record::Word>& batch, const Record& record);

/// Batches of records that are filled side by side and then read one at a time. They lie packed in
/// a temporary file, but for the latest words of each.
class RecordBatches {
 public:
  RecordBatches(std::size_t count, std::size_t buffer_bytes);

  void append(std::size_t batch, const Record& record);
  /// Call it after the last record.
  void finish();
  void read(std::size_t batch, std::vector<record::Word>& words) const;

 private:
  struct Part {
    std::uint64_t offset = 0;
    std::uint32_t packed_bytes = 0;
    std::uint32_t words = 0;
  };
  struct Batch {
    std::vector<Part> parts;
    std::vector<record::Word> latest;
  };

  void spill(Batch& batch);

  std::vector<Batch> batches_;
  std::size_t part_words_;
  File file_ = File::temporary();
  std::uint64_t file_size_ = 0;
  ByteBuffer packed_;
};

}  // namespace gpusim::capture
