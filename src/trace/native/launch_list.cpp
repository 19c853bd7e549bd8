#include "trace/native/launch_list.hpp"

#include "trace/native/hasher.hpp"
#include "trace/native/record_codec.hpp"

namespace gpusim {

void LaunchList::add(KernelRecord record) {
  KernelInfo& info = record.info;
  Launch launch{.number = std::exchange(info.number, 0),
                .stream = std::exchange(info.stream, 0),
                .recorded_blocks = std::exchange(info.recorded_blocks, 0),
                .warp_instructions = std::exchange(info.warp_instructions, 0),
                .code_offset = record.code_offset,
                .index_offset = record.index_offset,
                .grid = std::exchange(info.grid, {})};
  launch.description = shared_description(std::move(info));
  launches_.push_back(launch);
}

void LaunchList::add_note(std::size_t launch, const Note& note) {
  KernelInfo description = *launches_.at(launch).description;
  description.notes.push_back(note);
  launches_[launch].description = shared_description(std::move(description));
}

const KernelInfo* LaunchList::shared_description(KernelInfo description) {
  KernelRecord record{std::move(description)};
  const auto [low, high] = fingerprint_of(encode_record(record));
  return &descriptions_.try_emplace({low, high}, std::move(record.info)).first->second;
}

KernelInfo LaunchList::info(std::size_t launch) const {
  const Launch& own = launches_.at(launch);
  KernelInfo info = *own.description;
  info.number = own.number;
  info.stream = own.stream;
  info.recorded_blocks = own.recorded_blocks;
  info.warp_instructions = own.warp_instructions;
  info.grid = own.grid;
  return info;
}

const std::vector<KernelInfo>& LaunchList::all() const {
  const std::scoped_lock lock(all_mutex_);
  if (all_.empty()) {
    all_.reserve(size());
  }
  while (all_.size() < size()) {
    all_.push_back(info(all_.size()));
  }
  return all_;
}

}  // namespace gpusim
