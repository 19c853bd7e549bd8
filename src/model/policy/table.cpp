// The table of policies. A row here makes a policy a choice for every key of its kind, and adds
// its own keys and counters to the config, the results and the reference.
#include "policy/table.hpp"

#include <array>

#include "every_policy.hpp"

namespace gpusim::policy {
namespace {

// A row with no class is a default that its part has inline, for speed.
constexpr std::array kTable{
    Row{"oldest_first", Kind::WarpScheduler, "The same warp while it can issue, else the oldest"},
    named<RoundRobin>("round_robin"),
    named<TwoLevel>("two_level"),

    Row{"lru", Kind::Replacement, "The least recently used line"},
    named<Fifo>("fifo"),
    named<Random>("random"),
    named<Srrip>("srrip"),
    named<SkipStreams>("skip_streams"),

    Row{"always", Kind::Allocation, "Every miss takes a line"},
    named<ReadsOnly>("reads_only"),
    named<SecondMiss>("second_miss"),

    named<WriteBack>("write_back"),
    named<WriteThrough>("write_through"),
    named<WriteEvict>("write_evict"),

    Row{"none", Kind::Prefetcher, "No prefetching"},
    named<NextLine>("next_line"),
    named<Stride>("stride"),

    Row{"hashed", Kind::AddressMapping, "A hash that is even for any count and any stride"},
    named<Linear>("linear"),
    named<XorFold>("xor"),

    Row{"fr_fcfs", Kind::DramScheduler,
        "Row hits first, up to dram.row_hit_limit, then the oldest"},
    named<Fcfs>("fcfs"),
    named<DemandFirst>("demand_first"),
    named<LeastServed>("least_served"),

    Row{"open", Kind::Page, "A row stays open until its bank needs another"},
    named<ClosedPage>("closed"),
    named<AdaptivePage>("adaptive"),
};

}  // namespace

std::span<const Row> table() {
  return kTable;
}

}  // namespace gpusim::policy
