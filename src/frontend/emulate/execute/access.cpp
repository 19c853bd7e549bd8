// Loads, stores and asynchronous copies.

#include "emulate/execute/semantics.hpp"

namespace gpusim::ptx {
namespace {

template <unsigned kBytes>
void load(const Op& op, Context& context) {
  const LanePointers pointers = locate(context, {op.addresses[0], op.space, op.bytes}, context.mask,
                                       context.records[op.access]);
  context.polls += op.polls ? 1 : 0;
  const Word sign = op.type.sign();
  unsigned offset = 0;
  for (const Slot slot : op.results) {
    Lanes& result = context.registers[slot];
    const auto read = [&](unsigned lane) {
      result[lane] = (load_word(pointers[lane] + offset, kBytes) ^ sign) - sign;
    };
    if (context.mask == kAllLanes) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        read(lane);
      }
    } else {
      for (const unsigned lane : SetBits(context.mask)) {
        read(lane);
      }
    }
    offset += kBytes;
  }
}

template <unsigned kBytes>
void store(const Op& op, Context& context) {
  const Request request{op.addresses[0], op.space, op.bytes, AccessKind::Write};
  const LanePointers pointers = locate(context, request, context.mask, context.records[op.access]);
  unsigned offset = 0;
  for (const Slot slot : op.operands) {
    const Lanes& values = context.read(slot);
    for (const unsigned lane : SetBits(context.mask)) {
      store_word(pointers[lane] + offset, kBytes, values[lane]);
    }
    offset += kBytes;
  }
}

/// Copies immediately, which a correctly synchronised program cannot detect. A second operand says
/// how many bytes are read, or as a predicate that none are; the rest are zeroed.
void copy_to_shared(const Op& op, Context& context) {
  const Lanes& sizes = context.read(op.operands.back());
  const LanePointers targets =
      locate(context, {op.addresses[0], Space::Shared, op.bytes, AccessKind::Write}, context.mask,
             context.records[op.access + 1]);
  AccessRecord& record = context.records[op.access];
  LaneMask reading = 0;
  for (const unsigned lane : SetBits(context.mask)) {
    std::fill_n(targets[lane], op.bytes, 0);
    const auto given = static_cast<std::uint32_t>(sizes[lane]);
    const unsigned unless_ignored = (given & 1) != 0 ? 0 : op.bytes;
    if (const unsigned size = op.mode != 0 ? unless_ignored : std::min(given, op.bytes); size > 0) {
      const Request request{op.addresses[1], Space::Global, size};
      std::copy_n(locate(context, request, 1U << lane, record)[lane], size, targets[lane]);
      reading |= 1U << lane;
    }
  }
  record.mask = reading;
}

/// A prefetch of a bad address does not fault.
void prefetch(const Op& op, Context& context) {
  AccessRecord& record = context.records[op.access];
  const AddressOperand& address = op.addresses[0];
  for (const unsigned lane : SetBits(context.mask)) {
    const Address target = context.read(address.base)[lane] + address.offset;
    if (const Buffer* buffer = context.memory.global.nearest(target)) {
      record.addresses[lane] = buffer->traced_start + target - buffer->start;
      record.mask |= 1U << lane;
    }
  }
}

bool bind_transfer(Op& op, Opcode& opcode) {
  constexpr std::array<Handler, 4> kLoads{load<1>, load<2>, load<4>, load<8>};
  constexpr std::array<Handler, 4> kStores{store<1>, store<2>, store<4>, store<8>};
  const std::optional<unsigned> vector = opcode.take_one_of("v2 v4 v8");
  const unsigned count = vector ? 2U << *vector : 1;
  op.bytes = count * op.type.bytes();
  if (op.bytes == 0 || op.bytes > 32) {
    return false;
  }
  const int width = std::countr_zero(op.type.bytes());
  if (op.is("st")) {
    return op.space != Space::Constant && use(op, kStores[width], 0, count, 1);
  }
  op.polls = op.has("volatile") || op.has("acquire") || op.has("relaxed") || op.has("cv");
  return use(op, kLoads[width], count, 0, 1);
}

}  // namespace

Space take_space(Opcode& opcode) {
  constexpr std::array kSpaces{Space::Global, Space::Shared,   Space::Shared,  Space::Shared,
                               Space::Local,  Space::Constant, Space::Constant};
  const auto place =
      opcode.take_one_of("global shared shared::cta shared::cluster local const param");
  return place ? kSpaces[*place] : Space::None;
}

void take_access_modifiers(Op& op, Opcode& opcode) {
  op.role = Role::Access;
  op.space = take_space(opcode);
  if (op.has("param") ||
      (op.space == Space::None && opcode.take_one_of("param::entry param::func"))) {
    op.space = op.in_frame ? Space::Local : Space::Constant;
  }
  op.orders_memory = op.has("acquire") || op.has("release") || op.has("acq_rel");
  opcode.ignore(
      "weak volatile mmio relaxed acquire release acq_rel cta cluster gpu sys nc ca cg cs lu cv wb "
      "wt");
  opcode.ignore("L2::64B L2::128B L2::256B L1::no_allocate L1::evict_* L2::evict_*");
  if (opcode.take("L2::cache_hint") && !op.operands.empty()) {
    op.operands.pop_back();
  }
}

bool bind_access(Op& op, Opcode& opcode) {
  take_access_modifiers(op, opcode);
  if (op.is("prefetch")) {
    op.space = Space::Global;
    return (opcode.take_one_of("L1 L2") || op.opcode.find("L2::") != std::string::npos) &&
           use(op, prefetch, 0, 0, 1);
  }
  if (op.is("cp")) {
    // The decoder has put the size of the copy in Op::bytes, and in Op::mode whether a predicate
    // follows.
    return opcode.take("async") && opcode.take_one_of("shared shared::cta") &&
           (op.bytes == 4 || op.bytes == 8 || op.bytes == 16) && opcode.understood() &&
           use(op, copy_to_shared, 0, op.operands.size() == 2 ? 2 : 1, 2);
  }
  return bind_transfer(op, opcode);
}

}  // namespace gpusim::ptx
