// The step from a spool to a trace. It needs no GPU and no toolkit.
#pragma once

#include <filesystem>
#include <memory>

#include "capture/journal.hpp"
#include "capture/spool.hpp"
#include "trace/trace_file.hpp"

namespace gpusim::capture {

/// Writes the recorded launches among the host's other calls. Throws InputError on a damaged spool.
std::shared_ptr<const TraceFile> convert_spool(const Spool& spool, const Journal& journal,
                                               const std::filesystem::path& trace);

}  // namespace gpusim::capture
