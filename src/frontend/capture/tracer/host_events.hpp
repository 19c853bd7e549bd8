// Writes to the journal what the host asks of the GPU besides launches.
#pragma once

#include <sanitizer.h>

#include "journal.hpp"

namespace gpusim::capture::tracer {

void journal_allocation(Sanitizer_CallbackId id, const void* data);
void journal_copy(const Sanitizer_MemcpyData& copy, const Stream& stream);
/// After a copy that the program asked for itself, rather than through a graph.
void journal_wait_for(const Sanitizer_MemcpyData& copy);
void journal_memset(const Sanitizer_MemsetData& fill, const Stream& stream);
void journal_event(Sanitizer_CallbackId id, const Sanitizer_EventData& event);
void journal_synchronization(Sanitizer_CallbackId id, const Sanitizer_SynchronizeData& data);
/// A call of the driver that has returned, if it is one that no other callback describes.
void journal_driver_call(const Sanitizer_CallbackData& call);

/// Notes what the callbacks within a call need to know of it, as the call begins.
void enter_driver_call(const Sanitizer_CallbackData& call);

}  // namespace gpusim::capture::tracer
