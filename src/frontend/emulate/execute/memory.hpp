// The device's memory, which lasts from one launch to the next.
#pragma once

#include <deque>
#include <map>

#include "emulate/execute/buffer.hpp"
#include "emulate/execute/first_fit.hpp"
#include "isa/texture.hpp"

namespace gpusim::ptx {

/// Where a trace has the buffers of global memory.
enum class Placement : std::uint8_t {
  Apart,         ///< At the addresses that the kernel sees. For one launch, which frees nothing.
  AsCudaMalloc,  ///< Packed together, and a freed buffer's place is used again.
};

/// Global memory. A program's buffers start between 0x2000'0000'0000 and 0x5000'0000'0000, where
/// Linux maps nothing by itself, so the host can see one at the same address.
class AddressSpace {
 public:
  explicit AddressSpace(Placement placement);

  /// Zeroed, and aligned at least as by cudaMalloc. Throws InputError if there is no room. The
  /// reference stays valid. Managed buffers share no page with the others, as they migrate by
  /// pages.
  Buffer& allocate(const std::string& name, Word size, Word alignment, bool is_managed = false);
  /// From then on its range reports a use after free. `where` is a source line, or empty.
  void release(Buffer& buffer, std::string where);

  /// For what the driver keeps: it takes no room from the others, and is not among buffers().
  Buffer& allocate_aside(const std::string& name, Word size);

  /// The buffer, perhaps a freed one, in whose range the address lies; or null.
  Buffer* nearest(Address address) const {
    Buffer* buffer = wide_.owner_of(address);
    return buffer != nullptr ? buffer : narrow_.owner_of(address);
  }

  /// By the buffers that are not freed.
  Word used_bytes() const { return used_bytes_; }
  const std::deque<Buffer>& buffers() const { return buffers_; }

 private:
  Address place_wide(Buffer& buffer);
  Address place_narrow(Buffer& buffer);

  Placement placement_;
  /// The first buffers get ranges that no 32-bit index can leave, and the others share what is
  /// left.
  RangeTable wide_;
  RangeTable narrow_;
  std::size_t next_narrow_ = 0;
  FirstFit packed_;
  FirstFit packed_managed_;
  Word used_bytes_ = 0;
  std::deque<Buffer> buffers_;
  std::deque<Buffer> aside_;
};

/// What malloc and new give a kernel. Each block is a buffer, so that its bounds are checked.
class DeviceHeap {
 public:
  explicit DeviceHeap(AddressSpace& global) : global_(global) {}

  Word limit() const { return limit_; }
  /// As in CUDA, it has no effect once the heap has been used.
  void set_limit(Word bytes) { limit_ = packed_ ? limit_ : bytes; }

  /// Null if the heap is full.
  Address allocate(Word size, const std::string& where);
  /// Throws Fault unless the address is null or that of a live block.
  void free(Address address, std::string where, unsigned lane);

 private:
  AddressSpace& global_;
  Word limit_ = Word{8} << 20;
  std::optional<FirstFit> packed_;
};

struct Memory {
  explicit Memory(Placement placement = Placement::Apart) : global(placement) {}
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  AddressSpace global;
  DeviceHeap heap{global};
  std::vector<Texture> textures;     ///< A texture object is a place here, plus one.
  Buffer* grid_workspace = nullptr;  ///< Where the blocks of a cooperative launch meet.
  std::uint64_t launches = 0;
};

}  // namespace gpusim::ptx
