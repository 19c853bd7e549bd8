#include "trace/read_ahead.hpp"

#include "gpusim/error.hpp"

namespace gpusim {
namespace {

constexpr std::size_t kPiecesForEachThread = 3;
/// A line can stand for any number of executions, so a piece's text does not bound its log.
constexpr std::size_t kMostLogBytes = std::size_t{4} << 20;

}  // namespace

ReadAhead::ReadAhead(LineReader& lines, unsigned threads,
                     const std::function<std::unique_ptr<Parser>()>& make_parser)
    : lines_(lines),
      file_(lines.file()),
      file_size_(file_.size()),
      next_piece_(lines.line_offset() + 1),
      piece_(std::make_unique<Piece>(Piece{.end = next_piece_})),
      jobs_(threads) {
  while (parsers_.size() < threads) {
    parsers_.push_back(make_parser());
  }
  add_jobs();
}

void ReadAhead::add_jobs() {
  for (; jobs_.size() < kPiecesForEachThread * parsers_.size() && next_piece_ < file_size_;
       next_piece_ += kPieceBytes) {
    jobs_.add([this, start = next_piece_](unsigned thread) {
      auto piece = std::make_unique<Piece>(Piece{.end = start + kPieceBytes});
      try {
        parse(start, *parsers_[thread], *piece);
      } catch (const InputError&) {
        // The text cannot be read from here on, as the reader will find for itself.
      }
      return piece;
    });
  }
}

void ReadAhead::parse(std::uint64_t start, Parser& parser, Piece& piece) const {
  // The line that holds the byte before the piece belongs to an earlier one.
  LineReader lines(file_, start - 1);
  lines.next();
  for (auto line = lines.next(); line && lines.line_offset() < piece.end; line = lines.next()) {
    const std::uint64_t offset = lines.line_offset();
    const std::uint64_t number = lines.line_number();
    const ExecutionLog::Mark first = piece.log.end();
    std::optional<WarpId> warp;
    try {
      warp = parser.read_warp(*line, lines, piece.log);
    } catch (const InputError&) {
      continue;
    }
    if (!warp) {
      continue;
    }
    piece.warps.push_back({*warp, offset, first, piece.log.end(), lines.bookmark(number)});
    if (abandoned_ || piece.log.bytes() > kMostLogBytes) {
      return;
    }
  }
}

std::optional<WarpId> ReadAhead::find_warp() {
  const std::uint64_t offset = lines_.line_offset();
  while (offset >= piece_->end && jobs_.size() > 0) {
    piece_ = jobs_.take();
    next_warp_ = 0;
    add_jobs();
  }
  const std::vector<ParsedWarp>& warps = piece_->warps;
  while (next_warp_ < warps.size() && warps[next_warp_].start < offset) {
    ++next_warp_;
  }
  const bool found = next_warp_ < warps.size() && warps[next_warp_].start == offset;
  return found ? std::optional(warps[next_warp_].id) : std::nullopt;
}

void ReadAhead::take_warp(WarpId warp, KernelWriter& kernel) {
  const ParsedWarp& parsed = piece_->warps[next_warp_];
  piece_->log.replay(parsed.first, parsed.last, warp, kernel);
  lines_.skip_to(parsed.end);
}

}  // namespace gpusim
