// Streams and waits, from the journal that programs/order.cu left on an H100.
#include <algorithm>

#include "capture/journal.hpp"
#include "support/catch.hpp"

namespace gpusim::capture {
namespace {

const std::vector<Event>& recorded_order() {
  static const std::vector<Event> events =
      read_journal("tests/frontend/capture/recorded/order").events;
  return events;
}

const Event* transfer_of(std::uint64_t bytes) {
  const auto found = std::ranges::find(recorded_order(), bytes, &Event::bytes);
  REQUIRE(found != recorded_order().end());
  return &*found;
}

TEST_CASE("Each transfer is in its own stream, and each thread has a default stream to itself") {
  const auto [bytes, stream] = GENERATE(table<std::uint64_t, std::uint64_t>(
      {{100, 1}, {200, 2}, {300, 3}, {400, 3}, {500, 4}, {510, 4}, {600, 5}, {700, 0}, {900, 0}}));
  CHECK(transfer_of(bytes)->stream == stream);
}

TEST_CASE("The tracer sees which streams do not block, and which memory is pinned") {
  std::vector<std::uint64_t> non_blocking;
  for (const Event& event : recorded_order()) {
    if (event.kind == Event::Kind::NonBlocking) {
      non_blocking.push_back(event.stream);
    }
  }
  CHECK(non_blocking == std::vector<std::uint64_t>{1, 2});
  CHECK(transfer_of(100)->pinned);
  CHECK_FALSE(transfer_of(300)->pinned);
  CHECK(transfer_of(500)->pinned);
}

TEST_CASE("The host waits for a plain copy over the link and for a free, but for nothing else") {
  using Kind = Event::Kind;
  std::vector<Kind> kinds;
  for (const Event* event = transfer_of(700); event <= &recorded_order().back(); ++event) {
    kinds.push_back(event->kind);
  }
  CHECK(kinds == std::vector{Kind::Copy, Kind::SynchronizeStream, Kind::Copy, Kind::Memset,
                             Kind::Launch, Kind::Free, Kind::SynchronizeDevice});
}

}  // namespace
}  // namespace gpusim::capture
