#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "isa/instruction.hpp"
#include "trace/event.hpp"

/// The words of the text format. Each table follows the order of an enum; an entry lists the
/// accepted spellings, with the one that gpusim writes first.
namespace gpusim::vocabulary {

/// The highest that is read.
constexpr std::uint64_t kVersion = 3;

constexpr auto kOperations = std::to_array<std::string_view>({
    "compute alu math",
    "branch",
    "exit",
    "load ld read r l",
    "store st write w s",
    "atomic atom atomicadd a",
    "reduce red reduction",
    "ldmatrix",
    "stmatrix",
    "cp.async async_copy",
    "prefetch",
    "shuffle",
    "barrier bar sync syncthreads __syncthreads",
    "fence membar threadfence",
    "commit tma.commit bulk.commit cp.async.bulk.commit_group",
    "wait tma.wait bulk.wait cp.async.bulk.wait_group cp.async.bulk.wait_group.read",
    "launch_dependents griddepcontrol.launch_dependents",
    "wait_for_primary griddepcontrol.wait",
    "bulk",
    "wgmma",
    "wgmma.wait wgmma.wait_group",
    "mbarrier",
    "st.async red.async",
    "cluster.arrive barrier.cluster.arrive",
    "cluster.wait barrier.cluster.wait",
    "setmaxnreg setmaxnreg.inc setmaxnreg.dec",
});
static_assert(kOperations.size() == static_cast<std::size_t>(kLastOperation) + 1);

constexpr auto kSpaces = std::to_array<std::string_view>({
    "",
    "global gmem",
    "shared smem shmem",
    "local lmem",
    "constant const cmem",
    "texture",
    "cluster dsmem",
});

constexpr auto kUnits = std::to_array<std::string_view>({
    "int integer",
    "imad multiply",
    "float fp32",
    "half fp16",
    "double fp64",
    "special sfu",
    "tensor mma",
    "uniform",
});

constexpr auto kCachePolicies = std::to_array<std::string_view>({
    "default ca",
    "bypass cg volatile",
    "evict_first cs streaming",
    "no_allocate na",
});

constexpr auto kNoteLevels =
    std::to_array<std::string_view>({"assumption", "warning", "incomplete"});

constexpr auto kDirections = std::to_array<std::string_view>({
    "h2d htod to_device",
    "d2h dtoh to_host",
    "d2d dtod",
});

/// By Event::Kind; the three ways to synchronise differ in what follows the word.
constexpr auto kEvents = std::to_array<std::string_view>({
    "",
    "copy memcpy",
    "memset",
    "allocate alloc malloc buffer",
    "free",
    "record",
    "await",
    "synchronize synchronise",
    "synchronize",
    "synchronize",
    "migrate",
    "nonblocking non_blocking",
    "priority",
    "graph",
    "endgraph end_graph",
    "programmatic",
    "outside_range",
});
static_assert(kEvents.size() == static_cast<std::size_t>(Event::Kind::OutsideRange) + 1);

template <typename Enum, std::size_t Size>
constexpr std::string_view name_of(const std::array<std::string_view, Size>& table, Enum value) {
  const std::string_view spellings = table.at(static_cast<std::size_t>(value));
  return spellings.substr(0, spellings.find(' '));
}

}  // namespace gpusim::vocabulary
