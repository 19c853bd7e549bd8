#include <algorithm>
#include <random>
#include <tuple>

#include "sim/inbox.hpp"
#include "sim/part_registry.hpp"
#include "support/catch.hpp"

using namespace gpusim;

namespace {

struct Receiver final : Part {
  explicit Receiver(const Placement<Group>& placement)
      : Part(placement, Clock()), inbox(*this, 256) {}

  Cycle step(Cycle /*now*/) override { return kNever; }
  Cycle collect(std::span<const std::uint32_t> senders) override { return inbox.collect(senders); }

  Inbox<unsigned> inbox;
};

}  // namespace

TEST_CASE("an inbox gives messages by arrival, then by a rotating sender, then as they were sent") {
  constexpr std::uint32_t kSenders = 256;
  const unsigned spread = GENERATE(1U, 40U, 100'000U);
  const unsigned most_in_batch = GENERATE(3U, 3000U);
  std::mt19937 random(spread);
  PartRegistry<> parts(3);
  Inbox<unsigned>& inbox = parts.add<Receiver>({}).inbox;
  for (Group& group : parts.groups()) {
    group.has_sent.resize(1);
  }

  std::vector<std::tuple<Cycle, std::uint32_t, unsigned>> expected;
  unsigned sent = 0;
  for (Cycle now = 0; now < 200; now += 10) {
    for (auto count = random() % most_in_batch; count > 0; --count) {
      const auto sender = static_cast<std::uint32_t>(random() % 7 * 40);
      const Cycle arrival = now + static_cast<Cycle>(random() % spread);
      inbox.post(parts.groups()[sender % 3], sender, Clock().time_of(arrival), sent);
      expected.emplace_back(arrival, (sender + arrival) % kSenders, sent++);
    }
    inbox.collect(std::vector<std::uint32_t>{0, 1, 2});
    std::ranges::sort(expected);

    // Some are left for the next batch to overtake.
    std::vector<unsigned> taken;
    std::vector<unsigned> first;
    for (std::size_t place = 0; place < expected.size() / 2; ++place) {
      taken.push_back(inbox.take());
      first.push_back(std::get<2>(expected[place]));
    }
    REQUIRE(taken == first);
    expected.erase(expected.begin(), expected.begin() + std::ssize(taken));
    REQUIRE(inbox.first_arrival() == (expected.empty() ? kNever : std::get<0>(expected.front())));
  }
}
