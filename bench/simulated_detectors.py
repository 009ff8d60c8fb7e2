"""Detectors of a known skill, made from the labels, for bench/labels.py."""

import math
import random
from pathlib import Path

# A detector's luck holds for so many frames, as neighbouring frames show the same objects.
FRAMES_OF_LUCK = 6


class SimulatedDetectors:
    """All find the same boxes hard. Each has its own luck with runs of frames and with boxes."""

    def __init__(self, label_files: list[Path]) -> None:
        draw = random.Random(0)
        self.frames = {
            file.name: [(line, draw.gauss()) for line in file.read_text().splitlines()]
            for file in label_files
        }
        self.classes = sorted(
            {line.split()[0] for boxes in self.frames.values() for line, _ in boxes}
        )

    def write(self, folder: Path, skill: float, seed: int) -> None:
        """Writes YOLO's label files, with confidences."""
        draw = random.Random(f"detector {seed}")
        folder.mkdir()
        for number, (name, boxes) in enumerate(self.frames.items()):
            if number % FRAMES_OF_LUCK == 0:
                luck = draw.gauss(0, 0.4)
            finds = [
                (line, skill + luck - hardness + draw.gauss(0, 0.6)) for line, hardness in boxes
            ]
            for _ in range(6):
                box = " ".join(
                    f"{draw.uniform(low, high):.4f}"
                    for low, high in [(0.1, 0.9)] * 2 + [(0.02, 0.2)] * 2
                )
                finds.append((f"{draw.choice(self.classes)} {box}", draw.gauss(-0.5, 1)))
            lines = [
                f"{line} {1 / (1 + math.exp(-odds)):.4f}\n" for line, odds in finds if odds > -1
            ]
            (folder / name).write_text("".join(lines))
