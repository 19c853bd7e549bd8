#include "trace/native/allowance.hpp"

#include <fmt/core.h>

#include "base/fuzzing.hpp"
#include "gpusim/error.hpp"

namespace gpusim {
namespace {

constexpr std::uint64_t kLeastAllowance = std::uint64_t{kIsFuzzing ? 1 : 256} << 20;
constexpr std::uint64_t kAllowancePerFileByte = 64;

}  // namespace

Allowance::Allowance(const File& file)
    : file_(file), limit_(kLeastAllowance + kAllowancePerFileByte * file.size()) {}

void Allowance::spend(std::uint64_t count, std::uint64_t item_bytes) {
  if (count > (limit_ - spent_) / item_bytes) {
    throw InputError(fmt::format(
        "{}: the trace is damaged or too large: its names, events or code take over {} MiB",
        file_name(), limit_ >> 20));
  }
  spent_ += count * item_bytes;
}

}  // namespace gpusim
