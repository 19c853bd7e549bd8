// Writes PyTorch's tensors to the journal. The driver sees only the pools that they are cut from.
#pragma once

namespace gpusim::capture::tracer {

/// Starts to, if the program has loaded PyTorch. Call it as each pool may be allocated.
void watch_torch_tensors();

/// A graph's replays use its tensors long after PyTorch has freed them, so those are left out. They
/// have pools of their own, and PyTorch captures one graph at a time.
void set_capturing_graph(bool capturing);

}  // namespace gpusim::capture::tracer
