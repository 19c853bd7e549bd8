#include "runtime/ending.hpp"

#include <fmt/core.h>

#include <csignal>
#include <cstring>

#include "base/text.hpp"

namespace gpusim::runtime {
namespace {

/// What host code did wrong, if it touched an address of the device's.
std::string describe_access(Allocations& allocations, Word address) {
  constexpr Word kNullPage = 4096;
  const ptx::Buffer* const buffer = allocations.nearest(address);
  if (buffer == nullptr) {
    return address < kNullPage ? "it uses a null pointer" : "";
  }
  const Allocation* const allocation = allocations.find(address);
  std::string what =
      fmt::format("host code accesses offset {} of {}",
                  static_cast<std::int64_t>(address - buffer->start), describe(*buffer));
  if (buffer->freed_at) {
    return what;
  }
  if (allocation == nullptr || allocation->kind == MemoryKind::Device) {
    return what +
           ", which is device memory. Copy it with cudaMemcpy, or allocate it with "
           "cudaMallocManaged";
  }
  return fmt::format("{}, which has {}", what, count_of(buffer->size, "byte"));
}

}  // namespace

std::string describe_signal(Device& device, int signal, bool interrupted) {
  const std::optional<protocol::ClientMessage>& report = device.program.fatal_signal();
  const Origin origin = report ? origin_of(*report) : Origin{};
  if (interrupted) {
    const std::string place = device.messages.place(origin);
    return place.empty() ? "the program was interrupted"
                         : "the program was interrupted at " + printable(place);
  }
  const bool is_access = report && (signal == SIGSEGV || signal == SIGBUS);
  const std::string cause = is_access ? describe_access(device.allocations, report->address) : "";
  const std::string name = strsignal(signal);  // NOLINT(concurrency-mt-unsafe)
  std::string text = fmt::format("the program {} with signal {} ({})",
                                 report ? "crashed" : "was killed", signal, to_lower(name));
  if (!origin.api.empty()) {
    text += " in " + printable(origin.api);
  }
  if (!cause.empty()) {
    text += ": " + cause;
  } else if (is_access && !origin.api.empty()) {
    text += ": a host pointer is invalid, or its buffer is too small";
  }
  return device.messages.at(origin, text);
}

}  // namespace gpusim::runtime
