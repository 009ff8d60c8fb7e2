"""Prints what a frame detector finds in each frame of a camera, a video or a picture, with OpenCV.

brood export study finder.onnx --channels-first
python examples/find_boxes.py finder.onnx 0
"""

import argparse
import csv
import json
import math
import sys
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
import onnx


def overlap(one: Any, other: Any) -> Any:
    """Of two boxes as left, top, right and bottom."""
    shared = np.prod((np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2])).clip(0))
    return shared / (np.prod(one[2:] - one[:2]) + np.prod(other[2:] - other[:2]) - shared)


class Detector:
    def __init__(self, file: str) -> None:
        model = onnx.load(file)
        self.about = json.loads({one.key: one.value for one in model.metadata_props}["brood"])
        if not self.about.get("channels_first"):
            sys.exit(f"export {file} with --channels-first")
        axes = model.graph.input[0].type.tensor_type.shape.dim[1:]
        self.channels, self.height, self.width = (axis.dim_value for axis in axes)
        self.network = cv2.dnn.readNetFromONNX(file)

    def cells(self, frame: Any) -> Any:
        """As [row, column, 4 + classes], for a frame in OpenCV's BGR."""
        colours = cv2.COLOR_BGR2GRAY if self.channels == 1 else cv2.COLOR_BGR2RGB
        # The model learnt from averaged pixels, and blobFromImage's own scaling would skip some.
        size = (self.width, self.height)
        small = cv2.resize(cv2.cvtColor(frame, colours), size, interpolation=cv2.INTER_AREA)
        self.network.setInput(cv2.dnn.blobFromImage(small))
        [cells] = self.network.forward()
        columns = round(math.sqrt(len(cells) * self.width / self.height))
        return cells.reshape(-1, columns, cells.shape[1])

    def find(self, frame: Any) -> Iterator[list[Any]]:
        """Each box as its class, score, centre and size, in the frame's pixels."""
        cells = self.cells(frame)
        pixels = np.array([frame.shape[1], frame.shape[0]] * 2)
        for label, name in enumerate(self.about["classes"]):
            scores = cells[:, :, 4 + label].copy()
            is_peak = scores == cv2.dilate(scores, np.ones((3, 3)))
            peaks = cells[is_peak & (scores >= self.about["thresholds"][label])]
            kept: list[Any] = []
            for peak in sorted(peaks, key=lambda peak: -peak[4 + label]):
                box = np.r_[peak[:2] - peak[2:4] / 2, peak[:2] + peak[2:4] / 2].clip(0, 1) * pixels
                if all(overlap(box, surer) <= 0.5 for surer in kept):
                    kept.append(box)
                    yield [name, peak[4 + label], *(box[:2] + box[2:]) / 2, *box[2:] - box[:2]]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model")
parser.add_argument("source", help="a camera's number, or a file")
flags = parser.parse_args()

detector = Detector(flags.model)
camera = cv2.VideoCapture(int(flags.source) if flags.source.isdigit() else flags.source)
if not camera.isOpened():
    sys.exit(f"cannot open {flags.source}")
rows = csv.writer(sys.stdout)
rows.writerow(["frame", "class", "score", "x", "y", "width", "height"])
number = 0
while (frame := camera.read()[1]) is not None:
    rows.writerows([number, *box] for box in detector.find(frame))
    number += 1
