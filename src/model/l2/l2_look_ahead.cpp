// A slice's tags are far too many for the host's caches. So while it serves one message, it has the
// host load what later ones will need: first a set, and then the record that the set leads to. None
// of this changes a result.
#include "l2/l2_slice.hpp"

namespace gpusim {

void L2Slice::list_memory(HotMemory& memory) const {
  memory.add(this, sizeof *this);
  from_sms_.list_memory(memory);
  from_link_.list_memory(memory);
  link_replies_.list_memory(memory);
  dram_replies_.list_memory(memory);
  askers_.list_memory(memory);
}

void L2Slice::look_at_heads() {
  const auto look_at = [this](auto&... queues) {
    for (std::ptrdiff_t place = 0; place < kFarAhead; ++place) {
      (look_far(queues.ahead(place)), ...);
    }
    for (std::ptrdiff_t place = 0; place < kNearAhead; ++place) {
      (look_near(queues.ahead(place)), ...);
    }
  };
  look_at(from_sms_, from_link_, dram_replies_, link_replies_);
}

void L2Slice::look_far(Request* request) {
  if (request != nullptr) {
    find_set(*request);
    cache_.prefetch_set(request->set);
  }
}

void L2Slice::look_near(const Request* request) {
  if (request != nullptr && request->set != Request::kUnlocated) {
    const bool partial_write =
        request->kind == RequestKind::Write && request->bytes.whole_sectors() != request->sectors;
    cache_.prefetch_likely_slot(cache_.locate(request->set, request->line), partial_write);
  }
}

void L2Slice::look_far(const Reply* reply) {
  if (reply != nullptr && (reply->ticket & kRelayed) == 0) {
    cache_.prefetch_slot(reply->ticket);
    cache_.prefetch_set(SetDirectory::set_of(reply->ticket));
  }
}

void L2Slice::look_near(const Reply* reply) {
  if (reply != nullptr && (reply->ticket & kRelayed) == 0) {
    askers_.prefetch_last(cache_.waiters(reply->ticket));
  }
}

}  // namespace gpusim
