#pragma once

#include <string_view>

namespace gpusim::capture::tracer {

/// Makes a loaded library call `replacement` in place of a function that it imports, by rewriting
/// its global offset table. `library` is from dlopen. Does nothing if there is no such import.
void redirect_import(void* library, std::string_view symbol, void* replacement);

}  // namespace gpusim::capture::tracer
