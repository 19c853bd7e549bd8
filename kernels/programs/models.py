#!/usr/bin/env python3
"""Real models in PyTorch, at 16 bits and with random weights. scripts/check_models.py runs them."""

import argparse
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch.nn import functional
from torch_programs import Tensors, cache_filler, expect_close, time_queued

RUNS = 51
CLOCK_RUNS = 11
TOLERANCE = 3e-2

# Llama 3 8B
WIDTH = 4096
HEAD_WIDTH = 128
KEY_HEADS = 8
HIDDEN_WIDTH = 14336
ROTARY_BASE = 500_000

Named = dict[str, torch.Tensor]


@dataclass
class Model:
    """A step gives the same result each time, and the same code gives the reference on the CPU."""

    step: Callable[[Named], torch.Tensor]
    tensors: Named


def rotate(heads: torch.Tensor, tensors: Named) -> torch.Tensor:
    low, high = heads.chunk(2, dim=-1)
    return heads * tensors["cosines"] + torch.cat((-high, low), dim=-1) * tensors["sines"]


def attend(normal: torch.Tensor, tensors: Named) -> torch.Tensor:
    def heads(weight: str) -> torch.Tensor:
        projected = functional.linear(normal, tensors[weight])
        return projected.unflatten(-1, (-1, HEAD_WIDTH)).transpose(1, 2)

    queries = rotate(heads("to_queries"), tensors)
    keys = rotate(heads("to_keys"), tensors)
    values = heads("to_values")
    decoding = "keys" in tensors
    if decoding:
        tensors["keys"][:, :, -1:] = keys
        tensors["values"][:, :, -1:] = values
        keys, values = tensors["keys"], tensors["values"]
    attended = functional.scaled_dot_product_attention(
        queries, keys, values, is_causal=not decoding, enable_gqa=True
    )
    return functional.linear(attended.transpose(1, 2).flatten(2), tensors["from_heads"])


def llama_layer(tensors: Named) -> torch.Tensor:
    def normalise(tokens: torch.Tensor, weight: str) -> torch.Tensor:
        return functional.rms_norm(tokens, (WIDTH,), tensors[weight], eps=1e-5)

    tokens = tensors["tokens"] + attend(normalise(tensors["tokens"], "first_norm"), tensors)
    normal = normalise(tokens, "second_norm")
    gates = functional.silu(functional.linear(normal, tensors["gate"]))
    hidden = gates * functional.linear(normal, tensors["up"])
    return tokens + functional.linear(hidden, tensors["down"])


def llama(batch: int, tokens: int, context: int) -> Model:
    """The tokens are the last of the context, and any before them are in the cache."""
    weights = {
        "to_queries": (WIDTH, WIDTH),
        "to_keys": (KEY_HEADS * HEAD_WIDTH, WIDTH),
        "to_values": (KEY_HEADS * HEAD_WIDTH, WIDTH),
        "from_heads": (WIDTH, WIDTH),
        "gate": (HIDDEN_WIDTH, WIDTH),
        "up": (HIDDEN_WIDTH, WIDTH),
        "down": (WIDTH, HIDDEN_WIDTH),
    }
    random = partial(torch.randn, device="cuda")
    tensors = {name: random(shape) * shape[1] ** -0.5 for name, shape in weights.items()}
    tensors |= {name: random(WIDTH) for name in ("first_norm", "second_norm")}
    tensors["tokens"] = random(batch, tokens, WIDTH)
    if context > tokens:
        tensors |= {n: random(batch, KEY_HEADS, context, HEAD_WIDTH) for n in ("keys", "values")}
    frequencies = ROTARY_BASE ** -(torch.arange(0, HEAD_WIDTH, 2) / HEAD_WIDTH)
    angles = torch.outer(torch.arange(context - tokens, context), frequencies.repeat(2))
    tensors |= {"cosines": angles.cos(), "sines": angles.sin()}
    return Model(llama_layer, {name: t.to("cuda", torch.bfloat16) for name, t in tensors.items()})


def resnet(batch: int) -> Model:
    from torchvision.models import resnet50

    network = resnet50().eval().to("cuda", torch.float16, memory_format=torch.channels_last)
    images = torch.randn(batch, 3, 224, 224, device="cuda", dtype=torch.float16)

    def classify(tensors: Named) -> torch.Tensor:
        if not tensors["images"].is_cuda:
            network.cpu().float()  # The reference comes last.
        return network(tensors["images"])

    return Model(classify, {"images": images.contiguous(memory_format=torch.channels_last)})


MODELS: dict[str, Callable[[], Model]] = {
    "llama_prefill": partial(llama, batch=1, tokens=1024, context=1024),
    "llama_decode": partial(llama, batch=8, tokens=1, context=2048),
    "resnet50": partial(resnet, batch=8),
}


def time_and_check(model: Model, filler: torch.Tensor) -> dict[str, list[float]]:
    from sm_clock import SmClock

    def step() -> Tensors:
        return [model.step(model.tensors)]

    microseconds = [time_queued(step, filler)[0] for _ in range(RUNS)]
    clock = SmClock()
    megahertz = []
    for _ in range(CLOCK_RUNS):
        outputs = time_queued(partial(clock.around, step), filler)[1]
        megahertz.append(clock.megahertz())
    reference = model.step({name: t.cpu().float() for name, t in model.tensors.items()})
    expect_close(outputs, [reference], TOLERANCE)
    return {"microseconds": microseconds, "megahertz": megahertz}


def run_once(model: Model, filler: torch.Tensor) -> None:
    filler.sum()
    torch.cuda.synchronize()
    torch.cuda.profiler.start()
    model.step(model.tensors)
    torch.cuda.synchronize()
    torch.cuda.profiler.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["time", "once"], help="once: in a profiler range")
    parser.add_argument("names", nargs="+", choices=MODELS)
    arguments = parser.parse_args()
    torch.set_grad_enabled(False)
    filler = cache_filler()
    for name in arguments.names:
        torch.manual_seed(1)
        model = MODELS[name]()
        model.step(model.tensors)  # The libraries load their code and make their workspaces.
        if arguments.action == "time":
            print(json.dumps({"model": name, **time_and_check(model, filler)}), flush=True)
        else:
            with torch.cuda.nvtx.range(f"case/{name}"):
                run_once(model, filler)


if __name__ == "__main__":
    main()
