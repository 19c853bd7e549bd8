#include "imports.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <span>
#include <utility>

namespace gpusim::capture::tracer {
namespace {

template <typename T>
T* at(std::uintptr_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr): ELF has numbers.
}

/// An entry of the dynamic section, or 0. The loader has made its addresses absolute.
std::uintptr_t dynamic_entry(const link_map& library, Elf64_Sxword tag) {
  const Elf64_Dyn* entry = library.l_ld;
  while (entry->d_tag != tag && entry->d_tag != DT_NULL) {
    ++entry;
  }
  return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/// The table is read-only in a library that was bound as it loaded.
void write_slot(std::uintptr_t slot, void* function) {
  const auto page = static_cast<std::uintptr_t>(getpagesize());
  if (mprotect(at<void>(slot - slot % page), page, PROT_READ | PROT_WRITE) == 0) {
    std::atomic_ref(*at<void*>(slot)) = function;
  }
}

}  // namespace

void redirect_import(void* library, std::string_view symbol, void* replacement) {
  const link_map* map = nullptr;
  if (dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) {
    return;
  }
  const auto* const symbols = at<const Elf64_Sym>(dynamic_entry(*map, DT_SYMTAB));
  const auto* const names = at<const char>(dynamic_entry(*map, DT_STRTAB));
  // Calls go through the first table, or through the second if compiled with -fno-plt.
  for (const auto& [table, size] : {std::pair(DT_JMPREL, DT_PLTRELSZ), {DT_RELA, DT_RELASZ}}) {
    const std::span relocations(at<const Elf64_Rela>(dynamic_entry(*map, table)),
                                dynamic_entry(*map, size) / sizeof(Elf64_Rela));
    for (const Elf64_Rela& relocation : relocations) {
      if (symbol == names + symbols[ELF64_R_SYM(relocation.r_info)].st_name) {
        write_slot(map->l_addr + relocation.r_offset, replacement);
      }
    }
  }
}

}  // namespace gpusim::capture::tracer
