#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpusim/simulate.hpp"
#include "gpusim/terminal.hpp"

// Names and phrases that several outputs share.
namespace gpusim {

/// "cold" or "carried".
std::string_view name_of(Caches caches);
/// "assumption", "warning" or "incomplete".
std::string_view name_of(Note::Level level);
/// "Note", "Warning" or "INCOMPLETE".
std::string_view label_of(Note::Level level);

/// "KEY=VALUE" for each value in which a config differs from its preset.
std::vector<std::string> overrides_of(const Config& config);
/// "validated" or "not validated": whether the config's preset was checked against the hardware.
std::string_view preset_status(const Config& config);
/// "h100", "v100 (not validated)", or "mine: h100 with l2.size=25MiB".
std::string describe(const Config& config);
std::string describe(Caches caches);
/// Its text, printable, and after "INCOMPLETE: " if that is its level.
std::string describe(const Note& note);
/// For the terminal, under the label of its level. An incomplete trace gets a frame as well.
std::string format_note(const Note& note, const Style& style);

/// "tile.cu:12"; empty if the line is unknown.
std::string source_of(const InstructionResult& instruction);

/// Whether the trace misses some of the kernel's work.
bool is_incomplete(const KernelResult& result);

}  // namespace gpusim
