// How a sampled run keeps a slice's tags up to date for accesses that it does not time. Data moves
// at once and nothing is counted. Only the replacement and write policies are consulted.
#include "interconnect/request_view.hpp"
#include "l2/l2_slice.hpp"

namespace gpusim {

bool L2Slice::warm(const Request& request, const SliceAddress& address, LaunchId user,
                   bool over_link) {
  if (!config_.enabled || config_.perfect) {
    return false;
  }
  const L2Tags::Place place = tags_.locate(address.set, request.line);
  const bool changes = changes_data(request.kind);
  const bool is_atomic = changes && request.kind != RequestKind::Write;
  if (address.remote && is_atomic) {
    drop_copy({request.line});
    return true;
  }
  const L2Tags::Slot slot = take_way_to_warm(request, place, address.remote, user);
  if (slot == L2Tags::kAbsent || tags_.pending(slot) != 0) {
    return false;
  }
  const SectorMask missing = without(request.sectors, tags_.valid(slot));
  if (request.kind != RequestKind::Write && missing != 0) {
    tags_.reserve(slot, widen(missing));
    tags_.fill(slot, widen(missing));
  }
  if (address.remote) {
    tags_.write_copy(slot, changes ? request.bytes.whole_sectors() : SectorMask{0});
    return changes || missing != 0;
  }
  if (changes) {
    write_to_warm(request, place, slot, user);
  }
  if (over_link && !is_atomic) {
    tags_.note_copy(slot);
  }
  return changes && !over_link && tags_.take_copy_note(slot);
}

L2Tags::Slot L2Slice::take_way_to_warm(const Request& request, const L2Tags::Place& place,
                                       bool remote, LaunchId user) {
  L2Tags::Slot slot = tags_.find(place);
  const bool found = slot != L2Tags::kAbsent;
  if (!found) {
    slot = policies_ ? tags_.victim(place, remote, *policies_, view_of(request, group()))
                     : tags_.victim(place, remote);
    if (slot == L2Tags::kAbsent) {
      return slot;
    }
    tags_.replace(place, slot, user);
  }
  tags_.touch(slot, request.evict_first);
  if (request.evict_last && !remote) {
    tags_.persist(slot);
  }
  tags_.use(slot, user, request.sectors);
  if (policies_) {
    tell_policies_of_use(request, place, slot, found);
  }
  return slot;
}

void L2Slice::write_to_warm(const Request& request, const L2Tags::Place& place, L2Tags::Slot slot,
                            LaunchId user) {
  const auto complete = [this](const L2Tags::WriteBack& write_back) {
    tags_.fill(write_back.slot, write_back.fill);
  };
  tags_.write(slot, request.sectors, request.bytes);
  if (policies_ &&
      policies_->write_action(view_of(request, group())) != policy::WriteAction::Back) {
    complete(tags_.write_back(slot, user));
  }
  while (const std::optional<L2Tags::WriteBack> write_back = tags_.clean_excess(place, user)) {
    complete(*write_back);
  }
}

}  // namespace gpusim
