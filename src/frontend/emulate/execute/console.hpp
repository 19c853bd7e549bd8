// What the CUDA runtime does for a kernel's printf.
#pragma once

#include <functional>
#include <iosfwd>
#include <vector>

#include "gpusim/kernel_info.hpp"
#include "isa/ptx/tokens.hpp"

namespace gpusim::ptx {

/// Gives the value of so many bytes at one thread's generic address. Throws Fault.
using ReadMemory = std::function<Word(Address, unsigned bytes)>;

class Console {
 public:
  /// Null drops what is printed.
  explicit Console(std::ostream* out) : out_(out) {}

  /// Returns how many values it took, as printf does on a GPU.
  unsigned print(const ReadMemory& read, Address pattern, Address values);
  void add_notes(std::vector<Note>& notes) const;

 private:
  std::ostream* out_;
  std::size_t printed_bytes_ = 0;
};

/// A null pointer gives "(null)".
std::string read_string(const ReadMemory& read, Address address);

}  // namespace gpusim::ptx
