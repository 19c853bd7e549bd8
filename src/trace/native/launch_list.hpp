#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "gpusim/kernel_info.hpp"
#include "trace/native/records.hpp"

namespace gpusim {

/// A trace's launches. Their names and notes are long and seldom differ, so each is held once.
/// Any thread may read it while none adds to it.
class LaunchList {
 public:
  void reserve(std::size_t count) { launches_.reserve(count); }
  void add(KernelRecord record);
  /// Only before all() is first called.
  void add_note(std::size_t launch, const Note& note);

  std::size_t size() const { return launches_.size(); }
  KernelInfo info(std::size_t launch) const;
  std::uint64_t code_offset(std::size_t launch) const { return launches_.at(launch).code_offset; }
  std::uint64_t index_offset(std::size_t launch) const { return launches_.at(launch).index_offset; }
  /// Makes and keeps a copy of every launch's info, which takes several times the memory.
  const std::vector<KernelInfo>& all() const;

 private:
  struct Launch {
    const KernelInfo* description = nullptr;  ///< All but the fields below.
    std::uint64_t number = 0;
    std::uint64_t stream = 0;
    std::uint64_t recorded_blocks = 0;
    std::uint64_t warp_instructions = 0;
    std::uint64_t code_offset = 0;
    std::uint64_t index_offset = 0;
    Dim3 grid;
  };

  const KernelInfo* shared_description(KernelInfo description);

  std::vector<Launch> launches_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, KernelInfo> descriptions_;  ///< By fingerprint.
  mutable std::mutex all_mutex_;
  mutable std::vector<KernelInfo> all_;
};

}  // namespace gpusim
