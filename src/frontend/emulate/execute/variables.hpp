#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "emulate/execute/memory.hpp"

namespace gpusim::ptx {

/// "tile" for "_ZZ9transposePfE4tile".
std::string variable_name(std::string_view symbol);

/// The `__device__` and `__constant__` variables of a module, which all its kernels share. Each
/// gets its memory when it is first needed, as a module may have very many.
class Variables {
 public:
  explicit Variables(Memory& memory) : memory_(memory) {}
  Variables(const Variables&) = delete;
  Variables& operator=(const Variables&) = delete;
  virtual ~Variables() = default;

  /// Null if the module has none of that name. Throws InputError.
  virtual Buffer* find(std::string_view symbol) = 0;
  /// The `__device__` variables that have got memory since the last call.
  std::vector<const Buffer*> take_new() { return std::exchange(new_, {}); }

 protected:
  /// As on a GPU, a constant has its home in global memory, and a kernel reads it through a bank.
  Buffer& allocate(std::string_view symbol, Word size, Word alignment, bool is_constant);

 private:
  Memory& memory_;
  std::vector<const Buffer*> new_;
};

}  // namespace gpusim::ptx
