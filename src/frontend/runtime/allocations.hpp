#pragma once

#include <map>
#include <string>
#include <vector>

#include "emulate/execute/memory.hpp"
#include "runtime/call.hpp"

namespace gpusim::runtime {

enum class MemoryKind : std::uint8_t {
  Device,
  Managed,     ///< The program has it mapped at the same address.
  Pinned,      ///< Likewise.
  Registered,  ///< The program's own memory. The buffer is a mirror, for kernels.
};

struct Allocation {
  ptx::Buffer* buffer = nullptr;
  MemoryKind kind = MemoryKind::Device;
  unsigned flags = 0;
  bool is_variable = false;   ///< Declared __managed__, so it cannot be freed.
  Handle pool = 0;            ///< That a stream-ordered allocation came from.
  Word mirrored = 0;          ///< The address of the program's own memory that the buffer mirrors.
  bool is_on_device = false;  ///< Whether a kernel may have the mirror's address.
  std::map<int, int> advice;  ///< By cudaMemRangeAttribute.
  /// For a graph's memory, whose buffer stays for the next launch when the program frees it.
  std::function<void()> free_instead;
};

/// What the program has allocated. None of this adds to the trace.
class Allocations {
 public:
  Allocations(ptx::Memory& memory, Program& program, Word capacity)
      : memory_(memory), program_(program), capacity_(capacity) {}

  /// Zeroed. Throws CudaError if there is no room.
  Allocation& allocate(MemoryKind kind, Word bytes, const std::string& name);
  /// Gives the program a variable's buffer, which keeps its value: mapped at the buffer's own
  /// address, or else as a mirror of the memory at `mirrored`.
  void manage(ptx::Buffer& variable, Word mirrored);
  Allocation& add_mirror(Word host, Word bytes, const std::string& name);
  /// Throws CudaError unless cudaFree may free the pointer or, for Pinned, cudaFreeHost.
  void check_freeable(Word pointer, MemoryKind kind);
  /// `where` is the place in the source, for a later message.
  void release(const Allocation& allocation, const std::string& where);

  /// The live allocation in or near which the address lies, or null.
  Allocation* find(Word address);
  /// The one that mirrors any of these bytes of the program's, or null.
  Allocation* mirror_of(Word host, Word bytes = 1);
  /// The buffer or variable, perhaps freed, in or near which the address lies, or null.
  ptx::Buffer* nearest(Word address) const { return memory_.global.nearest(address); }

  /// Replaces any word of a kernel's argument that points to mirrored memory.
  void point_to_mirrors(std::vector<std::uint8_t>& argument);
  /// Before a kernel, and after it.
  void read_mirrors();
  void write_mirrors();

  const std::map<Word, Allocation>& all() const { return allocations_; }
  Word capacity() const { return capacity_; }
  Word free_bytes() const { return capacity_ - device_bytes_; }

 private:
  bool share(ptx::Buffer& buffer);

  ptx::Memory& memory_;
  Program& program_;
  Word capacity_;
  Word device_bytes_ = 0;
  std::map<Word, Allocation> allocations_;  ///< By the buffer's start.
  std::map<Word, Word> mirrors_;            ///< Those starts, by the program's own address.
  std::map<Word, std::vector<std::uint8_t>> mirrors_before_;
};

/// "'d_a', which was freed at app.cu:31", or only "'d_a'" while it lives.
std::string describe(const ptx::Buffer& buffer);

}  // namespace gpusim::runtime
