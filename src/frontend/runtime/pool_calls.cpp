// Stream-ordered allocation. A pool keeps only its attributes and its statistics.
#include <algorithm>
#include <array>

#include "base/bits.hpp"
#include "runtime/areas.hpp"
#include "runtime/device.hpp"

namespace gpusim::runtime {
namespace {

/// As cudaMemPoolAttr. The first three say how memory may be reused.
enum PoolAttribute : int {
  ReleaseThreshold = 4,
  ReservedCurrent,
  ReservedHigh,
  UsedCurrent,
  UsedHigh,
};

/// The driver grows a pool by this much at a time.
constexpr Word kPoolStep = Word{32} << 20;

struct Pool {
  std::array<Word, UsedHigh + 1> attributes{0, 1, 1, 1};

  void set_used(Word bytes) {
    attributes[UsedCurrent] = bytes;
    attributes[UsedHigh] = std::max(attributes[UsedHigh], bytes);
    const Word kept = std::min(attributes[ReservedCurrent], attributes[ReleaseThreshold]);
    attributes[ReservedCurrent] = round_up(std::max(bytes, kept), kPoolStep);
    attributes[ReservedHigh] = std::max(attributes[ReservedHigh], attributes[ReservedCurrent]);
  }
};

struct Pools {
  Handles<Pool> all{Status::InvalidValue};
  Handle initial = all.add(std::make_shared<Pool>());
  Handle current = initial;
};

Pools& pools_of(Call& call) {
  return call.device.part<Pools>();
}

/// Brings its statistics up to date first: cudaFree, too, can return memory to it.
Pool& counted_pool(Call& call, Handle handle) {
  Pool& pool = pools_of(call).all.at(handle);
  Word used = 0;
  for (const auto& [start, allocation] : call.device.allocations.all()) {
    used += allocation.pool == handle ? allocation.buffer->size : 0;
  }
  pool.set_used(used);
  return pool;
}

/// A pool of 0 is the device's current one.
void allocate_in_stream(Call& call, Out<Word> pointer, Word bytes, Handle handle, Stream& stream) {
  const Handle pool = handle != 0 ? handle : pools_of(call).current;
  require(pools_of(call).all.contains(pool));
  pointer = 0;
  if (bytes != 0) {
    Allocation& allocation = call.device.allocate(call.origin, MemoryKind::Device, bytes);
    allocation.pool = pool;
    const Word start = allocation.buffer->start;
    counted_pool(call, pool);
    submit(call.device, stream, {AllocateWork{start}, call.origin});
    pointer = start;
  }
}

void free_in_stream(Call& call, Word pointer, Stream& stream) {
  if (pointer != 0) {
    call.device.allocations.check_freeable(pointer, MemoryKind::Device);
    submit(call.device, stream, {FreeWork{pointer}, call.origin});
  }
}

void get_pool(Call& call, Out<Handle> pool, int device, bool initial) {
  require(device == 0, Status::InvalidDevice);
  pool = initial ? pools_of(call).initial : pools_of(call).current;
}

void set_pool(Call& call, int device, Handle pool) {
  require(device == 0, Status::InvalidDevice);
  require(pools_of(call).all.contains(pool));
  pools_of(call).current = pool;
}

void create_pool(Call& call, Out<Handle> pool) {
  pool = pools_of(call).all.add(std::make_shared<Pool>());
}

void destroy_pool(Call& call, Handle pool) {
  Pools& pools = pools_of(call);
  require(pool != pools.initial);
  pools.all.erase(pool);
  pools.current = pools.current == pool ? pools.initial : pools.current;
}

void get_pool_attribute(Call& call, Handle pool, int attribute, Out<Word> value) {
  require(attribute >= 1 && attribute <= UsedHigh);
  value = counted_pool(call, pool).attributes.at(attribute);
}

/// A high-water mark can only be reset.
void set_pool_attribute(Call& call, Handle pool, int attribute, Word value) {
  const bool is_mark = attribute == ReservedHigh || attribute == UsedHigh;
  require(is_mark ? value == 0 : attribute >= 1 && attribute <= ReleaseThreshold);
  counted_pool(call, pool).attributes.at(attribute) = value;
}

void trim_pool(Call& call, Handle pool, Word kept_bytes) {
  Word& reserved = counted_pool(call, pool).attributes[ReservedCurrent];
  reserved = std::min(reserved, kept_bytes);
}

}  // namespace

void add_pool_calls(Api& api) {
  api.add("allocate async", allocate_in_stream);
  api.add("free async", free_in_stream);
  api.add("get pool", get_pool);
  api.add("set pool", set_pool);
  api.add("create pool", create_pool);
  api.add("destroy pool", destroy_pool);
  api.add("get pool attribute", get_pool_attribute);
  api.add("set pool attribute", set_pool_attribute);
  api.add("trim pool", trim_pool);
}

}  // namespace gpusim::runtime
