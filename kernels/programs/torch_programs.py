#!/usr/bin/env python3
"""The suite's PyTorch programs. They take the same options as the CUDA ones."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch.nn import functional

RUNS = 201
TOLERANCE = 1e-3
GATE_CYCLES = 10_000_000
LONGEST_GATE_CYCLES = 1_000_000_000

Tensors = list[torch.Tensor]


@dataclass
class Program:
    """A step is a pure function, so the same code gives the reference on the CPU."""

    step: Callable[[Tensors], Tensors]
    input_shapes: list[tuple[int, ...]]


def training_step(inputs: Tensors) -> Tensors:
    """Forward pass, backward pass and gradient descent for a perceptron of three layers."""
    batch, target = inputs[:2]
    weights = [weight.detach().requires_grad_() for weight in inputs[2:]]
    hidden = functional.gelu(functional.linear(batch, weights[0]))
    hidden = functional.gelu(functional.linear(hidden, weights[1]))
    loss = functional.mse_loss(functional.linear(hidden, weights[2]), target)
    gradients = torch.autograd.grad(loss, weights)
    pairs = zip(inputs[2:], gradients, strict=True)
    return [*gradients, *(weight.add(gradient, alpha=-0.1) for weight, gradient in pairs)]


def decoding_step(inputs: Tensors) -> Tensors:
    """One token through a transformer's block, with cached keys and values."""
    token, keys, values, to_query, from_heads, expand, contract = inputs
    query = functional.linear(functional.layer_norm(token, token.shape[1:]), to_query)
    scores = query.view(keys.shape[0], 1, -1) @ keys.transpose(1, 2)
    attended = (scores.softmax(dim=-1) @ values).view_as(token)
    token = token + functional.linear(attended, from_heads)
    hidden = functional.linear(functional.layer_norm(token, token.shape[1:]), expand)
    return [token + functional.linear(functional.gelu(hidden), contract)]


def adam_step(inputs: Tensors) -> Tensors:
    """Adam's update of one tensor, with a kernel for each operation."""
    weight, gradient, mean, root_of_variance = inputs
    mean = mean.lerp(gradient, 0.1)
    variance = root_of_variance.square().mul_(0.999).addcmul_(gradient, gradient, value=0.001)
    return [weight.addcdiv(mean, variance.sqrt().add_(1e-8), value=-0.001), mean, variance]


# A program's place decides whether it is held out, so add new ones at the end.
PROGRAMS = {
    "torch_training": Program(
        training_step, [(32, 512), (32, 128), (512, 512), (512, 512), (128, 512)]
    ),
    "torch_decoding": Program(
        decoding_step,
        [(1, 1024), *[(16, 512, 64)] * 2, *[(1024, 1024)] * 2, (4096, 1024), (1024, 4096)],
    ),
    "torch_adam": Program(adam_step, [(2048, 1024)] * 4),
}


def make_inputs(program: Program) -> Tensors:
    """Kernels make them, so that a trace has no copy from the host."""
    torch.manual_seed(1)
    return [torch.randn(shape, device="cuda") * shape[-1] ** -0.5 for shape in program.input_shapes]


def cache_filler() -> torch.Tensor:
    """Four times the size of the L2."""
    return torch.zeros(torch.cuda.get_device_properties(0).L2_cache_size, device="cuda")


def time_queued(work: Callable[[], Tensors], filler: torch.Tensor) -> tuple[float, Tensors]:
    """The microseconds of one run, queued behind a gate kernel, and its outputs."""
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    gate = GATE_CYCLES
    while gate <= LONGEST_GATE_CYCLES:
        filler.sum()  # Leaves the L2 full of clean lines that the program does not use.
        torch.cuda._sleep(gate)
        start.record()
        outputs = work()
        stop.record()
        queued_in_time = not start.query()
        torch.cuda.synchronize()
        if queued_in_time:
            return start.elapsed_time(stop) * 1e3, outputs
        gate *= 4
    raise RuntimeError("the work could not be queued before it started")


def expect_close(outputs: Tensors, references: Tensors, tolerance: float = TOLERANCE) -> None:
    """The tolerance is relative to the largest element. NaN never passes."""
    for output, reference in zip(outputs, references, strict=True):
        error = float((output.cpu() - reference).abs().max() / reference.abs().max())
        if not error <= tolerance:
            raise AssertionError(f"the GPU and the CPU differ by {error:.2g}")


def time_and_check(program: Program) -> None:
    inputs = make_inputs(program)
    filler = cache_filler()
    program.step(inputs)
    for run in range(RUNS):
        microseconds, outputs = time_queued(lambda: program.step(inputs), filler)
        print(f"{microseconds:.3f}")
        if run == RUNS - 1:
            expect_close(outputs, program.step([tensor.cpu().double() for tensor in inputs]))
        del outputs  # Every run then gets the same addresses from the allocator.


def run_once(program: Program) -> None:
    inputs = make_inputs(program)
    program.step(inputs)  # The libraries load their code and make their workspaces.
    torch.cuda.synchronize()
    torch.cuda.profiler.start()
    program.step(inputs)
    torch.cuda.synchronize()
    torch.cuda.profiler.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--list", action="store_true", help="name the programs")
    action.add_argument("--time", choices=PROGRAMS, help="check one, and print each run's time")
    action.add_argument("--once", choices=PROGRAMS, help="run one in a profiler range")
    arguments = parser.parse_args()
    if arguments.list:
        print("\n".join(PROGRAMS))
    elif arguments.time:
        time_and_check(PROGRAMS[arguments.time])
    else:
        run_once(PROGRAMS[arguments.once])


if __name__ == "__main__":
    main()
