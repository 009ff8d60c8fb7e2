"""Trains genomes with Keras on one thread, as DiTEF does, for bench/training.py.

It prints the core's peak in FLOP/s. Then, for each genome file named on stdin, it prints the
samples a second of one epoch over DATA/train, after a warm-up.
"""

import json
import sys
import time
import timeit
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers
from PIL import Image

tf.config.threading.set_intra_op_parallelism_threads(1)
tf.config.threading.set_inter_op_parallelism_threads(1)


def activation(name: str) -> list[Any]:
    if name == "hard_sigmoid":
        return [layers.Rescaling(0.2, 0.5), layers.ReLU(max_value=1)]
    return [layers.Activation(name)]


def norm(wanted: bool) -> list[Any]:
    return [layers.BatchNormalization()] if wanted else []


def dropout(rate: float) -> list[Any]:
    return [layers.Dropout(rate)] if rate > 0.01 else []


def build(genome: dict[str, Any], shape: tuple[int, ...]) -> Any:
    stack = [keras.Input(shape), layers.Rescaling(1 / 255)]
    for gene in genome["convolution_layers"]:
        kind = getattr(layers, gene["type"])
        stack += [
            kind(gene["filters"], gene["kernel_size"], gene["stride"], "same", use_bias=False)
        ]
        stack += norm(gene["batch_normalization"]) + activation(gene["activation_function"])
        if pooling := gene["pooling_type"]:
            stack += [(layers.MaxPooling2D if pooling == "maximum" else layers.AveragePooling2D)(2)]
        stack += dropout(gene["drop_out_rate"])
    stack += [layers.Flatten()]
    for gene in genome["dense_layers"]:
        stack += [layers.Dense(gene["units"]), *activation(gene["activation_function"])]
        stack += norm(gene["batch_normalization"]) + dropout(gene["drop_out_rate"])
    stack += [layers.Dense(1), *norm(genome["final_layer_batch_normalization"])]
    model = keras.Sequential(stack)
    model.compile(
        getattr(keras.optimizers, genome["optimizer"])(genome["initial_learning_rate"]),
        keras.losses.BinaryCrossentropy(from_logits=True),
        jit_compile=False,
    )
    return model


def brighten(images: Any, labels: Any) -> tuple[Any, Any]:
    return images + tf.random.uniform([tf.shape(images)[0], 1, 1, 1], -63.75, 63.75), labels


def peak_flops(side: int = 2048) -> float:
    matrix = tf.random.uniform([side, side])
    return 2 * side**3 / min(timeit.repeat(lambda: matrix @ matrix, number=1, repeat=8))


files = sorted(Path(sys.argv[1]).glob("train/*/*.png"))
images = np.stack([np.atleast_3d(Image.open(file)) for file in files]).astype("float32")
labels = np.array([[file.parent.name == "ball"] for file in files], "float32")
batches = (
    tf.data.Dataset.from_tensor_slices((images, labels)).shuffle(len(files)).batch(32).map(brighten)
)

print(peak_flops(), flush=True)
for line in sys.stdin:
    model = build(json.loads(Path(line.strip()).read_text()), images.shape[1:])
    model.fit(batches.take(10), verbose=0, shuffle=False)
    start = time.perf_counter()
    model.fit(batches, verbose=0, shuffle=False)
    print(len(files) / (time.perf_counter() - start), flush=True)
    keras.backend.clear_session()
