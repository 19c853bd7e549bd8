#include "model/fakes.hpp"
#include "support/catch.hpp"
#include "translation/mmu.hpp"
#include "translation/sm_tlb.hpp"

using namespace gpusim;
using namespace gpusim::test;

namespace {

constexpr Line kLinesInPage = 32;

struct Departure {
  Cycle cycle;
  Line page;
  std::uint16_t sm = 0;
};

/// Two SMs' TLBs and the MMU, in front of a fake slice. Each level holds twice the pages of the
/// last.
struct TranslationRig : Rig {
  TranslationRig() {
    gpu.tlb = {.page_size = kLinesInPage * kLineBytes,
               .l1 = {.entries = 1, .pages = 1},
               .l2 = {.entries = 2, .pages = 1, .latency = 10},
               .l3 = {.entries = 4, .pages = 1, .latency = 100},
               .l2_lookups = 1,
               .walk_latency = 500,
               .walkers = 1};
  }

  /// What translation added to each request's way to its slice.
  Cycles delays(const std::vector<Departure>& departures) {
    Crossbar crossbar(gpu);
    auto& slice = add<Recorder<SliceRequest>>();
    crossbar.inboxes() = {.slices = {{.from_sms = &slice.inbox}},
                          .mmu = &add<Mmu>(gpu, crossbar).requests()};
    std::array tlbs{SmTlb(gpu.tlb, crossbar), SmTlb(gpu.tlb, crossbar)};
    run([&](GpuGroup& group) {
      for (std::uint32_t id = 0; id < departures.size(); ++id) {
        const auto [cycle, page, sm] = departures[id];
        tlbs.at(sm).send(group, counters(), at(cycle),
                         {.line = page * kLinesInPage, .id = id, .sender = sm});
      }
    });
    Cycles added(departures.size());
    for (std::size_t place = 0; place < slice.messages.size(); ++place) {
      const std::uint32_t id = slice.messages[place].request.id;
      added.at(id) = slice.cycles[place] - departures[id].cycle - gpu.crossbar.latency;
    }
    return added;
  }

  /// The same for one SM's requests, so far apart that none waits for another.
  Cycles delays_in_turn(const Lines& pages) {
    std::vector<Departure> departures;
    for (const Line page : pages) {
      departures.push_back({1000 * static_cast<Cycle>(departures.size() + 1), page});
    }
    return delays(departures);
  }

  std::uint64_t count(MachineCount what) { return counters().machine[what]; }

  GpuConfig gpu = plain_gpu();
};

}  // namespace

TEST_CASE("a TLB replaces the entry that was used least recently") {
  using enum Tlb::Outcome;
  Tlb tlb({.entries = 2, .pages = 3}, kLinesInPage * kLineBytes);
  std::vector<Tlb::Outcome> outcomes;
  for (const Line page : {0, 3, 2, 6, 1, 5}) {
    outcomes.push_back(tlb.look_up(page * kLinesInPage).outcome);
  }
  CHECK(outcomes == std::vector{ColdMiss, ColdMiss, Hit, Miss, Hit, Miss});
}

TEST_CASE("a large TLB holds as many consecutive pages as it has entries") {
  Tlb tlb({.entries = 1024, .pages = 1}, kLinesInPage * kLineBytes);
  for (const Tlb::Outcome outcome : {Tlb::Outcome::ColdMiss, Tlb::Outcome::Hit}) {
    unsigned count = 0;
    for (Line page = 0; page < 1024; ++page) {
      count += tlb.look_up(page * kLinesInPage).outcome == outcome ? 1 : 0;
    }
    CHECK(count == 1024);
  }
}

TEST_CASE_METHOD(TranslationRig, "each level that misses for want of room adds its latency") {
  CHECK(delays_in_turn({0, 0, 1, 0, 2, 3, 0, 4}) == Cycles{10, 0, 10, 10, 110, 110, 110, 610});
  CHECK(count(MachineCount::SmTlbMisses) == 7);
  CHECK(count(MachineCount::GpcTlbMisses) == 4);
  CHECK(count(MachineCount::PageWalks) == 1);
}

TEST_CASE_METHOD(TranslationRig, "larger pages, or entries that cover more, miss less") {
  SECTION("larger pages") {
    gpu.tlb.page_size *= 2;
  }
  SECTION("more to an entry") {
    gpu.tlb.l1.pages = 2;
  }
  CHECK(delays_in_turn({0, 1, 2, 3}) == Cycles{10, 0, 10, 0});
}

TEST_CASE_METHOD(TranslationRig, "a GPC's TLB serves its SMs' misses at a limited rate") {
  gpu.tlb.l2_lookups = 0.25;
  CHECK(delays({{10, 0, 0}, {11, 1, 1}, {12, 1, 0}}) == Cycles{10, 13, 16});
}

TEST_CASE_METHOD(TranslationRig, "requests for a page that is being walked wait for that walk") {
  gpu.tlb.l2.entries = gpu.tlb.l3.entries = 1;
  CHECK(delays({{10, 0}, {1000, 1, 0}, {1100, 1, 0}, {1200, 1, 1}}) == Cycles{10, 610, 510, 410});
  CHECK(count(MachineCount::SmTlbMisses) == 3);
  CHECK(count(MachineCount::PageWalks) == 1);
}

TEST_CASE_METHOD(TranslationRig, "walks queue for the walkers") {
  gpu.tlb.l2.entries = gpu.tlb.l3.entries = 1;
  gpu.tlb.walkers = 2;
  CHECK(delays({{10, 0}, {1000, 1}, {1001, 2}, {1002, 3}}) == Cycles{10, 610, 610, 1108});
}

TEST_CASE_METHOD(TranslationRig, "a perfect TLB never misses") {
  gpu.tlb.perfect = true;
  CHECK(delays_in_turn({0, 1, 2}) == Cycles{0, 0, 0});
  CHECK(count(MachineCount::SmTlbMisses) == 0);
}
