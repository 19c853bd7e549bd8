// A slice's tags are far too many for the host's caches. So while it serves one message, the host
// prefetches what later ones will need: first the tags, and then what they lead to. None of
// this models the GPU or changes a result.
#include "l2/l2_slice.hpp"

namespace gpusim {
namespace {

// By how many messages the two steps lead.
constexpr std::ptrdiff_t kSetsAhead = 7;
constexpr std::ptrdiff_t kEntriesAhead = 2;

}  // namespace

void L2Slice::list_working_set(WorkingSet& memory) const {
  memory.add(this, sizeof *this);
  recent_reads_.list_working_set(memory);
  remote_reads_.list_working_set(memory);
  from_sms_.inbox.list_working_set(memory);
  from_link_.inbox.list_working_set(memory);
  link_replies_.list_working_set(memory);
  dram_replies_.list_working_set(memory);
  mshrs_.list_working_set(memory);
}

template <typename Message>
Cycle L2Slice::collect(Inbox<Message>& queue, std::span<const std::uint32_t> senders) {
  const Cycle first = queue.collect(senders);
  for (std::ptrdiff_t place = 0; first != kNever && place < kSetsAhead; ++place) {
    host_prefetch_set(queue.ahead(place));
  }
  return first;
}
template Cycle L2Slice::collect(Inbox<SliceRequest>&, std::span<const std::uint32_t>);
template Cycle L2Slice::collect(Inbox<Reply>&, std::span<const std::uint32_t>);

template <typename Message>
const Message& L2Slice::take(Inbox<Message>& queue) {
  const Message& message = queue.take();
  host_prefetch_set(queue.ahead(kSetsAhead - 1));
  host_prefetch_entry(queue.ahead(kEntriesAhead - 1));
  return message;
}
template const SliceRequest& L2Slice::take(Inbox<SliceRequest>&);
template const Reply& L2Slice::take(Inbox<Reply>&);

void L2Slice::host_prefetch_set(const SliceRequest* queued) const {
  if (queued != nullptr) {
    tags_.host_prefetch_set(queued->address.set);
  }
}

void L2Slice::host_prefetch_entry(const SliceRequest* queued) {
  if (queued != nullptr && queued->request.kind == RequestKind::Write &&
      queued->request.bytes.whole_sectors() != queued->request.sectors) {
    tags_.host_prefetch_byte_mask(tags_.locate(queued->address.set, queued->request.line));
  }
}

void L2Slice::host_prefetch_set(const Reply* reply) const {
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
