"""Runs a Keras HDF5 file with NumPy. It knows only layers that CompiledNN has."""

import json

import h5py
import numpy as np

ACTIVATIONS = {
    "elu": lambda x: np.where(x > 0, x, np.expm1(np.minimum(x, 0))),
    "linear": lambda x: x,
    "relu": lambda x: np.maximum(x, 0),
    "selu": lambda x: 1.050701 * np.where(x > 0, x, 1.6732632 * np.expm1(np.minimum(x, 0))),
    "sigmoid": lambda x: (1 + np.tanh(x / 2)) / 2,
    "tanh": np.tanh,
}


def windows(x, config):
    """As [batch, y, x, channel, row, column], with an odd pixel of padding at the end."""
    size, stride = config.get("kernel_size", config.get("pool_size"))[0], config["strides"][0]
    if config["padding"] == "same":
        totals = [max(0, (side - 1) // stride * stride + size - side) for side in x.shape[1:3]]
        x = np.pad(x, [(0, 0), *[(total // 2, total - total // 2) for total in totals], (0, 0)])
    return np.lib.stride_tricks.sliding_window_view(x, (size, size), (1, 2))[:, ::stride, ::stride]


LAYERS = {
    "InputLayer": lambda x, config: x.reshape(-1, *config["batch_input_shape"][1:]),
    "Conv2D": lambda x, config, kernel, bias: (
        np.einsum("byxirc,rcio->byxo", windows(x, config), kernel, optimize=True) + bias
    ),
    "SeparableConv2D": lambda x, config, depthwise, pointwise, bias: (
        np.einsum("byxirc,rci->byxi", windows(x, config), depthwise[..., 0]) @ pointwise[0, 0]
        + bias
    ),
    "Dense": lambda x, _, kernel, bias: x @ kernel + bias,
    "ReLU": lambda x, config: x.clip(0, config["max_value"]),
    "MaxPooling2D": lambda x, config: windows(x, config).max((4, 5)),
    "AveragePooling2D": lambda x, config: windows(x, config).mean((4, 5)),
    "Flatten": lambda x, _: x.reshape(len(x), -1),
}


def run_keras_file(path, x):
    with h5py.File(path) as file:
        for layer in json.loads(file.attrs["model_config"])["config"]["layers"]:
            group = file["model_weights"].get(layer["config"]["name"])
            weights = [group[name][()] for name in group.attrs["weight_names"]] if group else []
            x = LAYERS[layer["class_name"]](x, layer["config"], *weights)
            x = ACTIVATIONS[layer["config"].get("activation", "linear")](x)
    return x
