// The words for what an execution of a bulk copy, an mbarrier instruction or a wgmma does. A
// line's action also chooses its instruction; after `run`, it only supplies the arguments.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "base/enum_array.hpp"
#include "isa/arguments.hpp"
#include "isa/instruction.hpp"

namespace gpusim {

enum class Argument : std::uint8_t {
  Target,  ///< An address, which follows no word.
  Coordinates,
  Offsets,
  To,
  From,
  Mbarrier,
  Bytes,
  Multicast,
  Hint,
  Peer,
  Count,
  Phase,
  A,
  B,
  ADescriptor,
  BDescriptor,
  Swizzle,
};
template <>
inline constexpr Argument kLastValue<Argument> = Argument::Swizzle;

constexpr auto kArgumentWords = std::to_array<std::string_view>(
    {"", "at", "offsets", "to", "from", "mbarrier", "bytes expect size", "multicast", "hint",
     "peer", "count", "phase parity", "a", "b", "a_descriptor", "b_descriptor", "swizzle"});
static_assert(kArgumentWords.size() == kValueCount<Argument>);

constexpr auto kL2Hints =
    std::to_array<std::string_view>({"evict_normal", "evict_first", "evict_last"});

class ArgumentSet {
 public:
  constexpr ArgumentSet(std::initializer_list<Argument> arguments = {}) {
    for (const Argument argument : arguments) {
      bits_ |= 1U << static_cast<unsigned>(argument);
    }
  }

  constexpr bool has(Argument argument) const {
    return (bits_ >> static_cast<unsigned>(argument) & 1) != 0;
  }
  constexpr ArgumentSet operator|(ArgumentSet more) const {
    more.bits_ |= bits_;
    return more;
  }

 private:
  std::uint32_t bits_ = 0;
};

struct Action {
  std::string_view spellings;
  Operation operation = Operation::BulkCopy;
  std::uint8_t kind = 0;  ///< A BulkCopy::Kind or an MbarrierAction::Kind.
  std::string_view opcode;
  ArgumentSet needed;
  ArgumentSet optional;
  /// For a copy that can have a tensor map, its opcode then.
  std::string_view tensor_opcode;

  std::string_view name() const { return spellings.substr(0, spellings.find(' ')); }

  /// A copy names either a map and coordinates, or an address and a size.
  constexpr ArgumentSet needs(bool has_map) const {
    if (operation != Operation::BulkCopy) {
      return needed;
    }
    return needed | (has_map ? ArgumentSet{Argument::Coordinates}
                             : ArgumentSet{Argument::Target, Argument::Bytes});
  }
  constexpr ArgumentSet takes(bool has_map) const {
    return needs(has_map) | optional | (has_map ? ArgumentSet{Argument::Offsets} : ArgumentSet{});
  }
};

constexpr auto kActions = [] {
  using enum Argument;
  using Copy = BulkCopy::Kind;
  using Does = MbarrierAction::Kind;
  const auto copy = [](std::string_view spellings, Copy kind, std::string_view opcode,
                       ArgumentSet needed, ArgumentSet optional, std::string_view tensor_opcode) {
    return Action{spellings, Operation::BulkCopy, static_cast<std::uint8_t>(kind), opcode, needed,
                  optional,  tensor_opcode};
  };
  const auto mbarrier = [](std::string_view spellings, Does kind, std::string_view opcode,
                           ArgumentSet needed, ArgumentSet optional) {
    return Action{spellings, Operation::Mbarrier,          static_cast<std::uint8_t>(kind),
                  opcode,    needed | ArgumentSet{Target}, optional};
  };
  const std::string_view arrive = "SYNCS.ARRIVE.TRANS64";
  return std::to_array<Action>({
      copy("tma.load bulk.load", Copy::Load, "UBLKCP.S.G", {To, Mbarrier}, {Multicast, Hint, Peer},
           "UTMALDG"),
      copy("tma.store bulk.store", Copy::Store, "UBLKCP.G.S", {From}, {Hint}, "UTMASTG"),
      copy("tma.reduce bulk.reduce", Copy::Reduce, "UBLKRED.G.S.ADD", {From}, {Hint}, "UTMAREDG"),
      copy("tma.prefetch bulk.prefetch", Copy::Prefetch, "UBLKPF.L2", {}, {Hint}, "UTMAPF.L2"),
      copy("cluster.copy", Copy::ClusterStore, "UBLKCP.S.S", {From, Mbarrier}, {Peer}, ""),
      copy("cluster.reduce", Copy::ClusterReduce, "UBLKRED.S.S.ADD", {From, Mbarrier}, {Peer}, ""),
      mbarrier("mbarrier.init", Does::Init, "SYNCS.EXCH.64", {Count}, {}),
      mbarrier("mbarrier.arrive mbarrier.arrive.expect_tx", Does::Arrive, arrive, {},
               {Count, Bytes, Peer}),
      mbarrier("mbarrier.expect mbarrier.expect_tx", Does::Arrive, "SYNCS.ARRIVE.TRANS64.A0TR",
               {Bytes}, {Peer}),
      mbarrier("mbarrier.arrive_drop", Does::ArriveAndDrop, arrive, {}, {Count, Bytes, Peer}),
      mbarrier("mbarrier.arrive_after_copies", Does::ArriveAfterCopies, "ARRIVES.LDGSTSBAR.64", {},
               {Count, Bytes}),
      mbarrier("mbarrier.wait mbarrier.try_wait mbarrier.try_wait.parity", Does::Wait,
               "SYNCS.PHASECHK.TRANS64.TRYWAIT", {Phase}, {}),
      mbarrier("mbarrier.test mbarrier.test_wait mbarrier.test_wait.parity", Does::Test,
               "SYNCS.PHASECHK.TRANS64", {Phase}, {}),
      mbarrier("mbarrier.inval", Does::Invalidate, "SYNCS.CCTL.IV", {}, {}),
      {"wgmma wgmma.mma_async",
       Operation::WarpgroupMma,
       0,
       "",
       {},
       {A, B, ADescriptor, BDescriptor, Swizzle}},
  });
}();

constexpr auto kActionWords = [] {
  std::array<std::string_view, kActions.size()> words;
  for (std::size_t index = 0; index < words.size(); ++index) {
    words[index] = kActions[index].spellings;
  }
  return words;
}();

/// Whether an operation's one set holds fields, whose lanes have nothing to do with the warp's.
constexpr bool has_packed_set(Operation operation) {
  return operation == Operation::BulkCopy || operation == Operation::WarpgroupMma;
}

}  // namespace gpusim
