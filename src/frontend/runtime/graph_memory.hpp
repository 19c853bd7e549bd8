#pragma once

#include <map>
#include <memory>

#include "runtime/call.hpp"

namespace gpusim::runtime {

/// The memory of an allocation node. Its address is the same in every launch.
struct GraphAllocation {
  Word pointer = 0;
  Word bytes = 0;
  bool is_live = false;  ///< A launch has allocated it, and nothing has freed it since.
};

/// The buffers of graphs' allocation nodes, each of which lasts as long as it is live or any graph
/// refers to it.
class GraphMemory {
 public:
  explicit GraphMemory(Device& device) : device_(device) {}
  GraphMemory(const GraphMemory&) = delete;
  GraphMemory& operator=(const GraphMemory&) = delete;
  ~GraphMemory();

  /// Takes over memory that Allocations has just provided.
  std::shared_ptr<GraphAllocation> adopt(Word pointer);
  /// Null if it is not a graph's.
  std::shared_ptr<GraphAllocation> search(Word pointer) const;
  void release_unused();

  // These also tell the trace.
  void allocate(GraphAllocation& allocation, const Origin& origin);
  /// Throws CudaError if it is not live.
  void free(GraphAllocation& allocation);

  /// What graphs hold, which as in CUDA shrinks only when it is trimmed.
  Word footprint() const { return footprint_; }
  void trim();
  /// For cudaGraphMemAttrUsedMemHigh and cudaGraphMemAttrReservedMemHigh.
  Word& largest_footprint(bool reserved) { return reserved ? largest_reserved_ : largest_used_; }

 private:
  Device& device_;
  std::map<Word, std::shared_ptr<GraphAllocation>> allocations_;
  Word live_bytes_ = 0;
  Word footprint_ = 0;
  Word largest_used_ = 0;
  Word largest_reserved_ = 0;
};

}  // namespace gpusim::runtime
