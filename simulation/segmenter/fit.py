"""Fits the segmenter to files from make-examples, and writes its weights."""
import argparse
import pathlib

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from network import Segmenter, features, logarithms

EXAMPLE_SHAPE = (128, 160, 9)
BATCH = 16
CLASS_WEIGHTS = torch.tensor([1.0, 2.0, 1.4])  # Still, shadow, mover: the rarer count more.


class Examples:
    def __init__(self, files: list[pathlib.Path]) -> None:
        self.files = [np.memmap(file, np.uint8, "r").reshape(-1, *EXAMPLE_SHAPE) for file in files]
        self.random = np.random.default_rng(0)

    def batch(self) -> tuple[Tensor, Tensor]:
        """The network's input, mirrored and recoloured at random, and the three planes of truth."""
        files = [self.files[i] for i in self.random.integers(len(self.files), size=BATCH)]
        picked = [file[self.random.integers(len(file))] for file in files]
        examples = torch.from_numpy(np.stack([e[:, ::-1] if i % 2 else e for i, e in enumerate(picked)]))
        examples = examples.permute(0, 3, 1, 2)
        contrast = torch.exp(0.12 * torch.randn(BATCH, 1, 1, 1))
        cast = 0.03 * torch.randn(BATCH, 3, 1, 1).repeat(1, 2, 1, 1) + 0.08 * torch.randn(BATCH, 1, 1, 1)
        return features(logarithms(examples[:, :6].float()) * contrast + cast), examples[:, 6:]


def losses(pixels: Tensor, sun: Tensor, truth: Tensor) -> Tensor:
    """Of the classes, the ambient light in shadows, and the sun as blocks and whole examples tell it."""
    classes = functional.pixel_unshuffle(truth[:, :1].contiguous(), 2).long()
    logits = pixels[:, :12].contiguous().unflatten(1, (3, 4))
    shadow = (classes == 1).all(1).float()
    ambient = torch.log(truth[:, 1, ::2, ::2].float().clamp(min=20) / 200)
    movers = functional.max_pool2d((classes == 2).float().mean(1, keepdim=True), 4)
    sunny = truth[:, 2:, :1, :1].float()
    local = functional.binary_cross_entropy_with_logits(sun, sunny.expand_as(sun), reduction="none")
    weight = movers.sum((2, 3), keepdim=True) + 2
    pooled = (sun * movers).sum((2, 3), keepdim=True) / weight
    return torch.stack([
        functional.cross_entropy(logits, classes, CLASS_WEIGHTS),
        0.1 * ((pixels[:, 12] - ambient).abs() * shadow).sum() / (shadow.sum() + 1),
        0.15 * (local * movers / weight).sum() / BATCH,
        0.05 * functional.binary_cross_entropy_with_logits(pooled, sunny),
    ])


def fit(examples: Examples, steps: int) -> Segmenter:
    network = Segmenter()
    network.to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, total_steps=steps, pct_start=0.1)
    recent = torch.zeros(4)
    for step in range(1, steps + 1):
        inputs, truth = examples.batch()
        with torch.autocast("cpu", dtype=torch.bfloat16):
            pixels, sun = network(inputs)
        loss = losses(pixels.float(), sun.float(), truth)
        optimizer.zero_grad()
        loss.sum().backward()
        optimizer.step()
        schedule.step()
        recent += loss.detach() / 250
        if step % 250 == 0:
            print(f"step {step} of {steps}: losses", *(f"{value:.4f}" for value in recent), flush=True)
            recent.zero_()
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=pathlib.Path, nargs="+")
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--output", required=True)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    network = fit(Examples(arguments.examples), arguments.steps)
    network.eval()
    network.parameters_for_inference().numpy().astype("<f4").tofile(arguments.output)


if __name__ == "__main__":
    main()
