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
LAYERS = 32
WORDS = 128_256

Named = dict[str, torch.Tensor]


@dataclass
class Model:
    """A step gives the same result each time, and the same code gives the reference in FP32."""

    step: Callable[[Named], torch.Tensor]
    tensors: Named
    in_graph: bool = False
    reference_device: str = "cpu"
    tolerance: float = TOLERANCE

    def launcher(self) -> Callable[[], torch.Tensor]:
        """What launches one step, already warmed up."""
        self.step(self.tensors)  # The libraries load their code and make their workspaces.
        if not self.in_graph:
            return partial(self.step, self.tensors)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            output = self.step(self.tensors)

        def replay() -> torch.Tensor:
            graph.replay()
            return output

        replay()  # The first launch uploads the graph.
        return replay

    def reference(self) -> torch.Tensor:
        def widened(tensor: torch.Tensor) -> torch.Tensor:
            moved = tensor.to(self.reference_device)
            return moved.float() if moved.is_floating_point() else moved

        return self.step({name: widened(tensor) for name, tensor in self.tensors.items()}).cpu()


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


def normalise(tokens: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    return functional.rms_norm(tokens, (WIDTH,), weight, eps=1e-5)


def llama_layer(tensors: Named) -> torch.Tensor:
    tokens = tensors["tokens"]
    tokens = tokens + attend(normalise(tokens, tensors["first_norm"]), tensors)
    normal = normalise(tokens, tensors["second_norm"])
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


def llama_step(tensors: Named) -> torch.Tensor:
    """The tensors of layer N have names that start with "N.". Returns the next word's logits."""
    tokens = functional.embedding(tensors["words"], tensors["embedding"])
    for layer in range(LAYERS):
        own = {name.removeprefix(f"{layer}."): tensor for name, tensor in tensors.items()}
        tokens = llama_layer(own | {"tokens": tokens})
    return functional.linear(normalise(tokens, tensors["last_norm"]), tensors["to_words"])


def whole_llama(batch: int, context: int) -> Model:
    """A stream cannot queue its thousand launches ahead, so they are a graph, as in servers."""
    random = partial(torch.randn, device="cuda", dtype=torch.bfloat16)
    tensors = {
        "words": torch.randint(WORDS, (batch, 1), device="cuda"),
        "embedding": random(WORDS, WIDTH),
        "last_norm": random(WIDTH),
        "to_words": random(WORDS, WIDTH) * WIDTH**-0.5,
    }
    for layer in range(LAYERS):
        own = llama(batch, 1, context).tensors
        del own["tokens"]
        tensors |= {name: own.pop(name) for name in ("cosines", "sines")}
        tensors |= {f"{layer}.{name}": tensor for name, tensor in own.items()}
    # Rounding to 16 bits adds up over the layers.
    return Model(llama_step, tensors, in_graph=True, reference_device="cuda", tolerance=0.1)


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
    "llama_8b_decode": partial(whole_llama, batch=8, context=2048),
    "resnet50": partial(resnet, batch=8),
}


def time_and_check(model: Model, filler: torch.Tensor) -> dict[str, list[float]]:
    from sm_clock import SmClock

    launch = model.launcher()

    def step() -> Tensors:
        return [launch()]

    microseconds = [time_queued(step, filler)[0] for _ in range(RUNS)]
    clock = SmClock()
    megahertz = []
    for _ in range(CLOCK_RUNS):
        outputs = time_queued(partial(clock.around, step), filler)[1]
        megahertz.append(clock.megahertz())
    expect_close(outputs, [model.reference()], model.tolerance)
    return {"microseconds": microseconds, "megahertz": megahertz}


def run_once(launch: Callable[[], torch.Tensor], filler: torch.Tensor) -> None:
    filler.sum()
    torch.cuda.synchronize()
    torch.cuda.profiler.start()
    launch()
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
        if arguments.action == "time":
            print(json.dumps({"model": name, **time_and_check(model, filler)}), flush=True)
        else:
            launch = model.launcher()
            with torch.cuda.nvtx.range(f"case/{name}"):
                run_once(launch, filler)


if __name__ == "__main__":
    main()
