#include "emulate/execute/context.hpp"

namespace gpusim::ptx {
namespace {

bool fits(Address address, Address offset, unsigned bytes, Word size) {
  return offset < size && size - offset >= bytes && (address & (std::bit_ceil(bytes) - 1)) == 0;
}

Buffer* buffer_at(const Context& context, Space space, Address address) {
  if (space == Space::Global) {
    return context.memory.global.nearest(address);
  }
  return (space == Space::Shared ? context.on_chip.shared : context.on_chip.constant)
      .nearest(address);
}

std::uint8_t* bytes_of(Context& context, Space space, const Buffer& buffer) {
  return space == Space::Shared ? context.block.shared().data() + buffer.traced_start
                                : buffer.data.get();
}

std::uint8_t* find_local(Context& context, const Request& request, unsigned lane, Address address) {
  std::vector<std::uint8_t>& stack = context.stacks[lane];
  if (!fits(address, address, request.bytes, stack.size())) [[unlikely]] {
    const Buffer whole{.size = stack.size()};
    throw StrayAccess{lane,    request.kind, request.bytes,     Space::Local,
                      address, &whole,       "its local memory"}
        .fault();
  }
  return stack.data() + address;
}

inline std::uint8_t* find(Context& context, const Request& request, Space space, unsigned lane,
                          Address address, Address& traced) {
  if (space == Space::Local) {
    traced = address;
    return find_local(context, request, lane, address);
  }
  Buffer* buffer = buffer_at(context, space, address);
  if (buffer == nullptr || !fits(address, address - buffer->start, request.bytes, buffer->size))
      [[unlikely]] {
    const StrayAccess stray{lane, request.kind, request.bytes, space, address, buffer};
    traced = stray.traced_address();
    return context.block.stray(stray, context.warp, context.location);
  }
  const Address offset = address - buffer->start;
  traced = buffer->traced_start + offset;
  return space == Space::Global
             ? context.block.global_bytes(*buffer, offset, request.bytes, request.kind)
             : bytes_of(context, space, *buffer) + offset;
}

std::uint8_t* find_generic(Context& context, const Request& request, unsigned lane, Address address,
                           AccessRecord& record) {
  const Space space = space_of(address);
  if (space == Space::Constant && request.kind != AccessKind::Read) {
    throw Fault(lane, "writes to constant memory");
  }
  const LaneMask bit = LaneMask{1} << lane;
  record.shared |= space == Space::Shared ? bit : 0;
  record.local |= space == Space::Local ? bit : 0;
  record.constant |= space == Space::Constant ? bit : 0;
  return find(context, request, space, lane, address - window_of(space), record.addresses[lane]);
}

/// The usual case, in which a whole warp stays within one buffer, needs no branch for each lane.
bool locate_in_one_buffer(Context& context, const Request& request, LanePointers& pointers,
                          AccessRecord& record) {
  const AddressOperand operand = request.address;
  const Lanes& bases = context.read(operand.base);
  Buffer* buffer = buffer_at(context, request.space, (bases[0] + operand.offset) & operand.mask);
  if (buffer == nullptr || buffer->size < request.bytes) {
    return false;
  }
  const Address start = buffer->start;
  const Address last = buffer->size - request.bytes;
  Lanes offsets;
  Word signs = 0;
  Word addresses = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const Address address = (bases[lane] + operand.offset) & operand.mask;
    offsets[lane] = address - start;
    signs |= offsets[lane] | (last - offsets[lane]);
    addresses |= address;
  }
  if (signs >> 63 != 0 || (addresses & (std::bit_ceil(request.bytes) - 1)) != 0) {
    return false;
  }
  const Address traced_start = buffer->traced_start;
  std::uint8_t* const data = bytes_of(context, request.space, *buffer);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    record.addresses[lane] = traced_start + offsets[lane];
    pointers[lane] = data + offsets[lane];
  }
  if (request.space == Space::Global && context.block.is_overlaid(*buffer, request.kind)) {
    context.block.turn.overlay->locate(*buffer, offsets, request.bytes, request.kind, pointers);
  }
  return true;
}

}  // namespace

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the warp's registers.
void Context::commit(Slot slot, const Lanes& values) {
  if (mask == kAllLanes) {
    registers[slot] = values;
    return;
  }
  for (const unsigned lane : SetBits(mask)) {
    registers[slot][lane] = values[lane];
  }
}

LaneMask Context::true_lanes(Slot predicate) const {
  const Lanes& values = read(predicate);
  LaneMask lanes = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    lanes |= static_cast<LaneMask>(values[lane] & 1) << lane;
  }
  return lanes;
}

LanePointers locate(Context& context, const Request& request, LaneMask lanes,
                    AccessRecord& record) {
  const AddressOperand operand = request.address;
  const Space space = request.space;
  const Lanes& bases = context.read(operand.base);
  record.mask = lanes;
  LanePointers pointers;
  if (lanes == kAllLanes && space != Space::None && space != Space::Local &&
      locate_in_one_buffer(context, request, pointers, record)) {
    return pointers;
  }
  for (const unsigned lane : SetBits(lanes)) {
    const Address address = (bases[lane] + operand.offset) & operand.mask;
    pointers[lane] = space == Space::None
                         ? find_generic(context, request, lane, address, record)
                         : find(context, request, space, lane, address, record.addresses[lane]);
  }
  return pointers;
}

Word read_generic(Context& context, unsigned lane, Address address, unsigned bytes) {
  const AddressOperand unused;
  const Space space = space_of(address);
  Address traced = 0;
  const Request request{unused, space, bytes};
  return load_word(find(context, request, space, lane, address - window_of(space), traced), bytes);
}

}  // namespace gpusim::ptx
