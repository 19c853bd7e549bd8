#pragma once

namespace gpusim {

/// A fuzzer's build lowers the limits that bound only time, so that no input is merely slow.
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
constexpr bool kIsFuzzing = true;
#else
constexpr bool kIsFuzzing = false;
#endif

}  // namespace gpusim
