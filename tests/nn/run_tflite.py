"""Loads TFLite files in TensorFlow, which has an environment of its own, and runs them.

Each argument is a file, beside which STEM.json has the raw pixels of some images, in any nesting.
It prints a JSON list with an entry for each file: its `description`, its output's `shape`, and its
flattened outputs with `xnnpack` and with the `reference` kernels, which TFLite Micro shares.
It fails on an operator that Micro lacks.
"""

import json
import os
import sys
from pathlib import Path

os.environ["TF_CPP_MIN_LOG_LEVEL"] = "2"

import numpy as np
import tensorflow as tf
from tensorflow.lite.python import schema_py_generated as schema

# The desktop interpreter takes far more. These are kernels in tensorflow/lite/micro/kernels, with
# types of their first input that each one takes.
IN_MICRO = {
    "FLOAT32": """ADD AVERAGE_POOL_2D CONCATENATION CONV_2D DEPTHWISE_CONV_2D ELU EXP LOGISTIC
        MAX_POOL_2D MINIMUM MUL PAD QUANTIZE RELU RESHAPE RESIZE_NEAREST_NEIGHBOR SOFTMAX
        STRIDED_SLICE TANH""",
    "INT8": """ADD AVERAGE_POOL_2D CONV_2D DEPTHWISE_CONV_2D DEQUANTIZE MAX_POOL_2D
        RESIZE_NEAREST_NEIGHBOR STRIDED_SLICE""",
}


def name_in(enumeration, number):
    return next(name for name, value in vars(enumeration).items() if value == number)


def check_for_micro(model):
    [graph] = model.subgraphs
    for operator in graph.operators:
        name = name_in(
            schema.BuiltinOperator, model.operatorCodes[operator.opcodeIndex].builtinCode
        )
        tensors = [graph.tensors[index] for index in operator.inputs]
        types = [name_in(schema.TensorType, tensor.type) for tensor in tensors]
        assert name in IN_MICRO[types[0]].split(), (name, types)
        # Micro has no kernel that mixes floats with int8 weights, and no shape that changes.
        assert set(types) <= {types[0], "INT32"}, (name, types)
        assert all(len(tensor.shape) <= 4 and tensor.shapeSignature is None for tensor in tensors)


def outputs_of(file, kernels):
    interpreter = tf.lite.Interpreter(str(file), experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    [source], [result] = interpreter.get_input_details(), interpreter.get_output_details()
    pixels = np.array(json.loads(file.with_suffix(".json").read_text()))
    if source["dtype"] == np.int8:
        assert source["quantization"] == (1, -128)
        pixels -= 128
    outputs = []
    for image in pixels.astype(source["dtype"]).reshape(-1, *source["shape"]):
        interpreter.set_tensor(source["index"], image)
        interpreter.invoke()
        outputs += interpreter.get_tensor(result["index"]).ravel().tolist()
    return outputs


def describe(file):
    model = schema.ModelT.InitFromPackedBuf(file.read_bytes(), 0)
    check_for_micro(model)
    [metadata], [graph] = model.metadata, model.subgraphs
    kernels = tf.lite.experimental.OpResolverType
    # TensorFlow's list of its reference kernels leaves out ELU.
    has_elu = any(code.builtinCode == schema.BuiltinOperator.ELU for code in model.operatorCodes)
    reference = kernels.BUILTIN_WITHOUT_DEFAULT_DELEGATES if has_elu else kernels.BUILTIN_REF
    return {
        "description": json.loads(model.buffers[metadata.buffer].data.tobytes()),
        "shape": graph.tensors[graph.outputs[0]].shape.tolist(),
        "xnnpack": outputs_of(file, kernels.AUTO),
        "reference": outputs_of(file, reference),
    }


print(json.dumps([describe(Path(file)) for file in sys.argv[1:]]))
