// Messages, as policies see them.
#pragma once

#include "interconnect/gpu_part.hpp"
#include "interconnect/messages.hpp"

namespace gpusim {

inline policy::RequestView view_of(const Request& request, const GpuGroup& group) {
  return {.line = request.line,
          .sectors = request.sectors,
          .kind = request.prefetch ? RequestKind::Prefetch : request.kind,
          .pc = group.accounts[request.launch]->pc_of(request.instruction),
          .warp = request.warp,
          .sm = request.sender,
          .evict_first = request.evict_first};
}

inline policy::RequestView view_of(const DramRequest& request, const GpuGroup& group) {
  return {.line = request.line,
          .sectors = request.sectors,
          .kind = request.prefetch ? RequestKind::Prefetch : request.kind,
          .pc = group.accounts[request.launch]->pc_of(request.instruction),
          .warp = request.warp,
          .sm = request.sm};
}

}  // namespace gpusim
