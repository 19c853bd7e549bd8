// A trace that executes Hopper's asynchronous instructions without their arguments is incomplete.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "trace/kernel_reader.hpp"
#include "trace/native/bytes.hpp"

namespace gpusim {

bool marks_incomplete(const std::vector<Note>& notes);
bool is_incomplete(const KernelInfo& kernel);

Note missing_arguments_note(const std::set<std::string>& mnemonics);

/// A quick test of a code section's content, which is true for any code that lacks arguments.
bool may_lack_arguments(ByteView code_record);
/// For a file that was written before there was such a note. It reads the whole kernel.
std::optional<Note> find_missing_arguments(const KernelReader& kernel);

}  // namespace gpusim
