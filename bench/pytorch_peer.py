"""Trains a frame detector's genome in PyTorch on one thread, for bench/frame_training.py.

It takes frames in Ultralytics' layout and their number of classes, and a genome on stdin. Frames
are scaled once and kept in memory, and OpenCV cuts the crops. It prints the crops a second of the
median of ten batches, after a warm-up, for the faster of PyTorch's two memory layouts.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

BATCH = 32
torch.set_num_threads(1)
cv2.setNumThreads(1)
random = np.random.default_rng(1)


def block(gene: dict[str, Any], inputs: int) -> Any:
    filters, kernel, stride = gene["filters"], gene["kernel_size"], gene["stride"]
    if gene["type"] == "Conv2D":
        layers = [nn.Conv2d(inputs, filters, kernel, stride, kernel // 2, bias=False)]
    else:
        depthwise = nn.Conv2d(
            inputs, inputs, kernel, stride, kernel // 2, groups=inputs, bias=False
        )
        layers = [depthwise, nn.Conv2d(inputs, filters, 1, bias=False)]
    return nn.Sequential(*layers, nn.BatchNorm2d(filters), nn.ReLU(inplace=True))


def build(genome: dict[str, Any], classes: int) -> Any:
    parts = nn.ModuleDict({name: nn.ModuleList() for name in ("down", "narrow", "up", "head")})
    channels, finer = 3, []
    for gene in genome["convolution_layers"]:
        finer += [channels] * (gene["stride"] - 1)
        parts["down"].append(block(gene, channels))
        channels = gene["filters"]
    for gene in genome["frames"]["joins"]:
        joined = finer.pop()
        parts["narrow"].append(
            nn.Sequential(nn.Conv2d(channels, joined, 1, bias=False), nn.BatchNorm2d(joined))
        )
        parts["up"].append(block(gene, joined))
        channels = gene["filters"]
    parts["head"].append(nn.Conv2d(channels, 4 + classes, 1))
    return parts


def forward(parts: Any, values: Any) -> Any:
    finer = []
    for layer in parts["down"]:
        finer += [values] * (layer[0].stride[0] - 1)
        values = layer(values)
    for narrow, layer in zip(parts["narrow"], parts["up"], strict=True):
        values = layer(functional.interpolate(narrow(values), scale_factor=2) + finer.pop())
    return parts["head"][0](values)


def load(file: Path, width: int) -> tuple[Any, Any]:
    image = cv2.imread(str(file))
    height = image.shape[0] * width // image.shape[1]
    labels = Path(str(file).replace("/images/", "/labels/")).with_suffix(".txt")
    boxes = np.array(labels.read_text().split() if labels.exists() else [], float).reshape(-1, 5)
    scaled = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
    return scaled, boxes * [1, width, height, width, height]


def draw_crop(side: int, target: Any) -> Any:
    """Fills `target` with four box channels, a heat map for each class and a mask of centres."""
    image, boxes = frames[random.integers(len(frames))]
    around_box = len(boxes) and random.random() < 0.7
    centre = random.choice(boxes)[1:3] if around_box else random.random(2) * image.shape[1::-1]
    zoom = 1.5 ** random.uniform(-1, 1) * np.array([random.choice([-1, 1]), 1])
    shift = side * random.uniform(0.1, 0.9, 2) - zoom * centre
    crop = cv2.warpAffine(image, np.c_[np.diag(zoom), shift], (side, side))
    cells = np.arange(target.shape[-1])
    stride = side / len(cells)
    for label, *box in boxes:
        (x, y), size = (
            (zoom * box[:2] + shift) / stride,
            np.maximum(abs(zoom) * box[2:] / stride, 0.1),
        )
        if 0 <= x < len(cells) and 0 <= y < len(cells):
            across, down = (cells - np.int32([[x], [y]])) / np.maximum(0.4, 0.13 * size)[:, None]
            heat = target[4 + int(label)]
            np.maximum(heat, np.exp(-(across**2 + down[:, None] ** 2) / 2), out=heat)
            target[:4, int(y), int(x)] = x % 1, y % 1, *np.log(size)
            target[-1, int(y), int(x)] = 1
    return cv2.transform(crop, np.diag(random.uniform(0.5, 1.3) * random.uniform(0.9, 1.1, 3)))


def loss_of(outputs: Any, target: Any) -> Any:
    heat, centres = target[:, 4:-1], target[:, -1:]
    score = outputs[:, 4:].sigmoid().clamp(1e-4, 1 - 1e-4)
    found = (1 - score) ** 2 * score.log()
    spared = (1 - heat) ** 4 * score**2 * (1 - score).log()
    boxes = (centres * (outputs[:, :4] - target[:, :4]).abs()).sum()
    return (boxes - torch.where(heat == 1, found, spared).sum()) / centres.sum().clamp(1)


def crops_per_second(layout: Any) -> float:
    parts = build(genome, classes).to(memory_format=layout)
    optimizer = torch.optim.AdamW(parts.parameters(), 0.01, fused=True)
    side = genome["frames"]["crop"]
    cells = forward(parts, torch.zeros(2, 3, side, side)).shape[-1]
    times = []
    for _ in range(14):
        times.append(time.perf_counter())
        targets = np.zeros((BATCH, 5 + classes, cells, cells), np.float32)
        crops = torch.from_numpy(np.stack([draw_crop(side, target) for target in targets]))
        inputs = crops.permute(0, 3, 1, 2).to(torch.float32, memory_format=layout).div_(255)
        optimizer.zero_grad()
        loss_of(forward(parts, inputs), torch.from_numpy(targets)).backward()
        optimizer.step()
    return BATCH / float(np.median(np.diff(times[3:])))


genome = json.load(sys.stdin)
classes = int(sys.argv[2])
files = sorted(Path(sys.argv[1]).glob("images/train/**/*.jpg"))
frames = [load(file, genome["frames"]["input_width"]) for file in files]
print(max(map(crops_per_second, [torch.contiguous_format, torch.channels_last])))
