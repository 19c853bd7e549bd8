#include "pieces.hpp"

#include <unistd.h>

#include <chrono>
#include <thread>

#include "../request.hpp"
#include "journal.hpp"

namespace gpusim::capture::tracer {
namespace {

constexpr std::size_t kMostUnpackedPieces = 32;
/// A smaller piece takes one block of the disk anyway.
constexpr std::size_t kLeastPackedBytes = 4096;
constexpr std::chrono::milliseconds kPackingInterval{1};

}  // namespace

void PieceWriter::write(std::uint64_t launch_number, std::uint64_t piece,
                        std::span<const record::Word> words) {
  wait_for_packing();
  const std::string name = piece_file_name(events_file_name(launch_number), piece);
  append_to_file(name, words.data(), words.size_bytes());
  if (words.size_bytes() > kLeastPackedBytes) {
    const std::string line = name + '\n';
    append_to_file(kPiecesFile, line.data(), line.size());
    latest_.push_back(spool_path(name));
  }
}

void PieceWriter::wait_for_packing() {
  if (latest_.size() < kMostUnpackedPieces) {
    return;
  }
  while (access(latest_.front().c_str(), F_OK) == 0 && has_listener(kPiecesFile)) {
    std::this_thread::sleep_for(kPackingInterval);
  }
  latest_.pop_front();
}

}  // namespace gpusim::capture::tracer
