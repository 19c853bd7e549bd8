// A slice's tags are far too many for the host's caches. So while it serves one message, the host
// prefetches what later ones will need: first a set, and then the entry that the set leads to. None
// of this models the GPU or changes a result.
#include "l2/l2_slice.hpp"

namespace gpusim {
namespace {

// By how many messages the two steps lead.
constexpr std::ptrdiff_t kSetsAhead = 5;
constexpr std::ptrdiff_t kEntriesAhead = 2;

}  // namespace

void L2Slice::list_working_set(WorkingSet& memory) const {
  memory.add(this, sizeof *this);
  recent_reads_.list_working_set(memory);
  from_sms_.list_working_set(memory);
  from_link_.list_working_set(memory);
  link_replies_.list_working_set(memory);
  dram_replies_.list_working_set(memory);
  mshrs_.list_working_set(memory);
}

void L2Slice::host_prefetch_queue_heads() {
  const auto prefetch = [this](auto&... queues) {
    for (std::ptrdiff_t place = 0; place < kSetsAhead; ++place) {
      (host_prefetch_set(queues.ahead(place)), ...);
    }
    for (std::ptrdiff_t place = 0; place < kEntriesAhead; ++place) {
      (host_prefetch_entry(queues.ahead(place)), ...);
    }
  };
  run_optimized([&] { prefetch(from_sms_, from_link_, dram_replies_, link_replies_); });
}

template <typename Message>
Message L2Slice::take(Inbox<Message>& queue) {
  const Message message = queue.take();
  host_prefetch_set(queue.ahead(kSetsAhead - 1));
  host_prefetch_entry(queue.ahead(kEntriesAhead - 1));
  return message;
}
template SliceRequest L2Slice::take(Inbox<SliceRequest>&);
template Reply L2Slice::take(Inbox<Reply>&);

void L2Slice::host_prefetch_set(SliceRequest* queued) {
  if (queued != nullptr) {
    tags_.host_prefetch_set(index_of(*queued).set);
  }
}

void L2Slice::host_prefetch_entry(const SliceRequest* queued) {
  if (queued != nullptr && queued->index.known()) {
    const Request& request = queued->request;
    const bool partial_write =
        request.kind == RequestKind::Write && request.bytes.whole_sectors() != request.sectors;
    tags_.host_prefetch_likely_slot(tags_.locate(queued->index.set, request.line), partial_write);
  }
}

void L2Slice::host_prefetch_set(const Reply* reply) {
  if (reply != nullptr && (reply->id & kUncached) == 0) {
    tags_.host_prefetch_way_and_set(reply->id);
  }
}

void L2Slice::host_prefetch_entry(const Reply* reply) {
  if (reply != nullptr && (reply->id & kUncached) == 0) {
    mshrs_.host_prefetch(tags_.mshr_targets(reply->id));
  }
}

}  // namespace gpusim
