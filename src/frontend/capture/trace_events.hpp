// Turns what the journal says that the host did into the events of a trace.
#pragma once

#include <vector>

#include "capture/journal.hpp"

namespace gpusim::capture {

struct TraceEvents {
  /// Only recorded launches are among them. The `kernel` of each is a place in Journal::launches.
  std::vector<Event> events;
  std::vector<Note> notes;
};

/// Keeps to the profiler range if that was asked for, gives each piece of work its priority,
/// writes each graph launch as branches, and puts tensors in the place of their pools.
TraceEvents trace_events_of(const Journal& journal);

}  // namespace gpusim::capture
