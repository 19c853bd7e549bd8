#include "emulate/grid/overlay.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace gpusim::ptx {
namespace {

constexpr std::uint64_t kWholeLine = ~std::uint64_t{0};

/// Copies the bytes of a line that the mask names, a run at a time.
void copy_bytes(const std::uint8_t* from, std::uint64_t mask, std::uint8_t* to) {
  if (mask == kWholeLine) {
    std::memcpy(to, from, 64);
    return;
  }
  while (mask != 0) {
    const unsigned start = lowest_bit(mask);
    const auto length = static_cast<unsigned>(std::countr_one(mask >> start));
    std::memcpy(to + start, from + start, length);
    mask &= ~(low_bits(length) << start);
  }
}

}  // namespace

Overlay::Line*& Overlay::slot_of(const std::uint8_t* home) {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  std::size_t slot = std::bit_cast<std::uintptr_t>(home) * kGoldenRatio >> 32;
  while (true) {
    Line*& entry = table_[slot++ & (table_.size() - 1)];
    if (entry == nullptr || entry->home == home) {
      return entry;
    }
  }
}

Overlay::Line& Overlay::line_at(std::uint8_t* home) {
  if (2 * used_ >= table_.size()) {
    table_.assign(2 * table_.size(), nullptr);
    for (std::size_t index = 0; index < used_; ++index) {
      slot_of(line(index).home) = &line(index);
    }
  }
  Line*& slot = slot_of(home);
  if (slot == nullptr) {
    if (used_ == chunks_.size() * kChunkLines) {
      chunks_.push_back(std::make_unique<Chunk>());
    }
    slot = &line(used_++);
    slot->home = home;
    slot->read = slot->written = 0;
  }
  return *slot;
}

/// Memory is fetched only for a read, as most lines are only written.
void Overlay::touch(Line& line, const Buffer& buffer, std::uint64_t bytes, AccessKind kind) {
  const std::uint64_t fresh = kind != AccessKind::Write ? bytes & ~line.written : 0;
  if (fresh != 0 && line.read == 0) {
    const Word rest = round_up<Word>(buffer.size, 4) - (line.home - buffer.data.get());
    const std::uint64_t present =
        rest < kLineBytes ? low_bits(static_cast<unsigned>(rest)) : kWholeLine;
    copy_bytes(line.home, present, line.original.data());
    copy_bytes(line.home, present & ~line.written, line.bytes.data());
  }
  line.read |= fresh;
  line.written |= kind != AccessKind::Read ? bytes : 0;
}

void Overlay::locate(const Buffer& buffer, std::span<const Word> offsets, unsigned bytes,
                     AccessKind kind, std::span<std::uint8_t*> pointers) {
  const std::uint64_t first_bytes = low_bits(bytes);
  for (std::size_t place = 0; place < offsets.size();) {
    const Word start = offsets[place] / kLineBytes * kLineBytes;
    Line& found = line_at(buffer.data.get() + start);
    std::uint64_t touched = 0;
    for (; place < offsets.size() && offsets[place] - start < kLineBytes; ++place) {
      touched |= first_bytes << (offsets[place] - start);
      pointers[place] = &found.bytes[offsets[place] - start];
    }
    touch(found, buffer, touched, kind);
  }
}

bool Overlay::is_current() const {
  for (std::size_t index = 0; index < used_; ++index) {
    const Line& each = line(index);
    if (each.read != 0) {
      std::array<std::uint8_t, kLineBytes> now = each.original;
      copy_bytes(each.home, each.read, now.data());
      if (now != each.original) {
        return false;
      }
    }
  }
  return true;
}

void Overlay::commit() const {
  for (std::size_t index = 0; index < used_; ++index) {
    copy_bytes(line(index).bytes.data(), line(index).written, line(index).home);
  }
}

void Overlay::clear() {
  used_ = 0;
  std::ranges::fill(table_, nullptr);
}

}  // namespace gpusim::ptx
