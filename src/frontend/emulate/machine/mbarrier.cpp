#include "emulate/machine/mbarrier.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "isa/fault.hpp"

namespace gpusim::ptx {
namespace {

// The three counts are stored negated.
constexpr unsigned kExpectedShift = 1;
constexpr unsigned kByteCountShift = 21;
constexpr unsigned kPendingShift = 43;
constexpr unsigned kParityShift = 63;
constexpr alu::Type kByteCount{alu::Type::Kind::Signed, 21};

}  // namespace

Mbarrier::Fields Mbarrier::fields() const {
  const alu::Word bits = state();
  const auto count_at = [bits](unsigned shift) {
    return static_cast<std::uint32_t>(-(bits >> shift) & kMaxMbarrierCount);
  };
  return {count_at(kExpectedShift), count_at(kPendingShift),
          -static_cast<std::int32_t>(kByteCount.extend(bits >> kByteCountShift)),
          static_cast<std::uint32_t>(bits >> kParityShift)};
}

void Mbarrier::store(const Fields& fields) {
  const auto negated = [](alu::Word count, alu::Word mask) { return -count & mask; };
  alu::store_word(bytes_, kBytes,
                  negated(fields.expected, kMaxMbarrierCount) << kExpectedShift |
                      negated(fields.bytes, kByteCount.mask()) << kByteCountShift |
                      negated(fields.pending, kMaxMbarrierCount) << kPendingShift |
                      alu::Word{fields.parity} << kParityShift);
}

std::string Mbarrier::describe_lack() const {
  const Fields now = fields();
  if (now.expected == 0) {
    return "it has not been initialised";
  }
  std::vector<std::string> lacks;
  if (now.bytes > 0) {
    lacks.push_back("it lacks " + count_of(now.bytes, "byte"));
  } else if (now.bytes < 0) {
    lacks.push_back(fmt::format("it got {} more than it expects", count_of(-now.bytes, "byte")));
  }
  if (now.pending > 0) {
    lacks.push_back(fmt::format("it lacks {} of {}", with_thousands(now.pending),
                                count_of(now.expected, "arrival")));
  }
  return join(lacks, ", and ");
}

/// An invalidation changes nothing, as warps that a GPU would already have woken may have yet to
/// look.
void Mbarrier::apply(const MbarrierAction& action, unsigned lane) {
  using enum MbarrierAction::Kind;
  if (action.kind == Init) {
    store({action.count, action.count});
  }
  if (action.kind == Init || action.kind == Invalidate) {
    return;
  }
  Fields now = fields();
  if (state() == 0) {
    throw Fault(lane,
                "uses an mbarrier that has not been initialised. Is there a barrier between "
                "mbarrier.init and its first use, across the cluster if other blocks use it?");
  }
  if (action.count > now.pending) {
    throw Fault(lane, fmt::format("makes {} at an mbarrier whose phase needs {} more",
                                  count_of(action.count, "arrival"), now.pending));
  }
  now.bytes += action.bytes;
  now.pending -= action.count;
  now.expected -= action.kind == ArriveAndDrop ? action.count : 0;
  store(now.pending == 0 && now.bytes == 0 ? Fields{now.expected, now.expected, 0, now.parity ^ 1}
                                           : now);
}

}  // namespace gpusim::ptx
