// The table of policies. A row makes a policy a choice for every key of its kind, and adds its own
// keys and counters to the config, the results and the reference.
//
// A new policy needs no edit here: the build appends a row for each header that is not listed. The
// list fixes the order of the others, which is the order of their columns in a CSV file.
#include "policy/table.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "every_policy.hpp"

namespace gpusim::policy {
namespace {

// A row with no class is a default that is built into its part, for speed.
constexpr std::array kTable{
    Row{"oldest_block", Kind::WarpScheduler,
        "The same warp while it can issue, else the warps of the oldest block in turn"},
    named<GreedyThenOldest>("oldest_first"),
    named<RoundRobin>("round_robin"),
    named<TwoLevel>("two_level"),

    Row{"lru", Kind::Replacement, "The least recently used line"},
    named<Fifo>("fifo"),
    named<Random>("random"),
    named<Srrip>("srrip"),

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
        "FR-FCFS: row hits first, up to dram.row_hit_limit, then the oldest"},
    named<Fcfs>("fcfs"),
    named<BankFcfs>("bank_fcfs"),
    named<DemandFirst>("demand_first"),
    named<LeastServed>("least_served"),

    Row{"open", Kind::Page, "A row stays open until its bank needs another"},
    named<ClosedPage>("closed"),
    named<AdaptivePage>("adaptive"),

#include "unlisted_policies.inc"
};

constexpr bool names_are_distinct() {
  return std::ranges::all_of(kTable, [](const Row& row) {
    return std::ranges::count(kTable, std::pair(row.kind, row.name), [](const Row& other) {
             return std::pair(other.kind, other.name);
           }) == 1;
  });
}
static_assert(names_are_distinct(), "two policies of one kind have the same name");

}  // namespace

std::span<const Row> table() {
  return kTable;
}

}  // namespace gpusim::policy
