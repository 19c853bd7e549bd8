// gpusim's stand-in for libcudart and libcuda. gpusim embeds these files, and compiles this one
// against the same CUDA headers as the program, so layouts that differ between CUDA's versions
// never reach the server. It uses no C++ library, so that it compiles in about a second.
#define GPUSIM_CLIENT
// It defines the deprecated functions too.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#include "client.hpp"

using namespace gpusim::client;

#include "arrays.cpp"
#include "connection.cpp"
#include "copies.cpp"
#include "device.cpp"
#include "kernels.cpp"
#include "memory.cpp"
#include "pools.cpp"
#include "properties.cpp"
#include "streams.cpp"
#include "textures.cpp"

// These use the areas above.
#include "driver.cpp"
#include "driver_entry_points.cpp"
#include "driver_errors.cpp"
#include "driver_kernels.cpp"
#include "driver_memory.cpp"
#include "driver_modules.cpp"
#include "driver_streams.cpp"
#include "driver_textures.cpp"
#include "graph_capture.cpp"
#include "graph_nodes.cpp"
#include "graphs.cpp"
#include "tensor_maps.cpp"
