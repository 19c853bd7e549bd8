#include "emulate/execute/stray_access.hpp"

#include <fmt/core.h>

#include <bit>

#include "base/text.hpp"

namespace gpusim::ptx {
namespace {

/// How far from its buffer a read is still near it.
constexpr Word kNearGlobalBytes = Word{1} << 20;
constexpr Word kNearOnChipBytes = Word{4} << 10;
/// Linux maps nothing below the first, and gives a program no address from the second on.
constexpr Address kLowestHostAddress = Address{1} << 16;
constexpr Address kHostAddressEnd = Address{1} << 48;

const char* memory_name(Space space) {
  return std::array{"", "global", "shared", "local", "constant"}[static_cast<unsigned>(space)];
}

std::string cause_without_owner(Space space, Address address) {
  std::string cause =
      fmt::format("out of bounds, and near no buffer in {} memory", memory_name(space));
  if (space == Space::Global && address < kLowestHostAddress) {
    cause += ". It looks like a null pointer";
  } else if (space == Space::Global && address < kHostAddressEnd) {
    cause += ". It looks like a host pointer, and a kernel needs one from cudaMalloc";
  }
  return cause;
}

}  // namespace

const char* verb_of(AccessKind kind) {
  return std::array{"reads", "writes", "updates"}[static_cast<unsigned>(kind)];
}

bool StrayAccess::is_near_read() const {
  if (kind != AccessKind::Read || owner == nullptr || owner->freed_at || space == Space::Local ||
      address % std::bit_ceil(bytes) != 0) {
    return false;
  }
  const Word reach = space == Space::Global ? kNearGlobalBytes : kNearOnChipBytes;
  return address - owner->start + reach < owner->size + 2 * reach;
}

Address StrayAccess::traced_address() const {
  if (owner == nullptr) {
    return address;
  }
  // Shared and constant addresses start at zero, and have no room below.
  const auto traced = static_cast<std::int64_t>(owner->traced_start + address - owner->start);
  return std::max<std::int64_t>(traced, 0);
}

Fault StrayAccess::fault() const {
  const std::string action = fmt::format("{} {}", verb_of(kind), count_of(bytes, "byte"));
  if (owner == nullptr) {
    return {lane,
            fmt::format("{} at address {:#x}: {}", action, address,
                        cause_without_owner(space, address)),
            Fault::Kind::IllegalAddress};
  }
  const Address offset = address - owner->start;
  const bool inside = offset < owner->size && owner->size - offset >= bytes;
  std::string cause =
      inside ? fmt::format("misaligned, as it must start at a multiple of {}", bytes)
             : fmt::format("out of bounds, as that has {}", count_of(owner->size, "byte"));
  if (const std::optional<std::string>& where = owner->freed_at) {
    cause = "a use after free, as that " + was_freed(*where);
  }
  const std::string name =
      description != nullptr
          ? description
          : fmt::format("{} in {} memory", quote(owner->name), memory_name(space));
  return {lane,
          fmt::format("{} at offset {} of {}: {}", action, static_cast<std::int64_t>(offset), name,
                      cause),
          inside ? Fault::Kind::Misaligned : Fault::Kind::IllegalAddress};
}

}  // namespace gpusim::ptx
