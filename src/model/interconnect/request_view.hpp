// Messages, as policies see them.
#pragma once

#include "interconnect/messages.hpp"
#include "sim/part.hpp"

namespace gpusim {

inline policy::RequestView view_of(const Request& request, const Group& group) {
  return {.line = request.line,
          .sectors = request.sectors,
          .kind = request.prefetch ? RequestKind::Prefetch : request.kind,
          .pc = group.pc_of(request.instruction),
          .warp = request.warp,
          .sm = request.sender,
          .evict_first = request.evict_first};
}

inline policy::RequestView view_of(const DramRequest& request, const Group& group) {
  return {.line = request.line,
          .sectors = request.sectors,
          .kind = request.prefetch ? RequestKind::Prefetch : request.kind,
          .pc = group.pc_of(request.instruction),
          .warp = request.warp,
          .sm = request.sm};
}

}  // namespace gpusim
