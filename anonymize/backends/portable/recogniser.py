"""dlib's recogniser, run by ONNX Runtime. dlib's wheels have no BLAS, and take ten times as long."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dlib
import numpy as np
import onnx
from onnx import helper, numpy_helper

from ...detection.faces import Patch, Vector
from .sessions import open_session

_dlib: Any = dlib
_SIDE = 150
_MEAN = np.array([122.782, 117.001, 104.298], np.float32)
# The network's residual blocks: how many channels each has, and whether it halves the sides.
_BLOCKS = [(32, False)] * 3 + [(64, True)] + [(64, False)] * 3
_BLOCKS += [(128, True), (128, False), (128, False), (256, True), (256, False), (256, False), (256, True)]
_WIDTH = 128


class Recogniser:
    """Gives the same 128 numbers for a face as dlib does."""

    def __init__(self, corners: Path, weights: Path) -> None:
        self._corners = _dlib.shape_predictor(str(corners))
        self._session = open_session(_Graph(_parameters(weights.read_bytes())).model().SerializeToString())

    def __call__(self, patch: Patch) -> Vector:
        batch = (self.chip(patch) - _MEAN).transpose(2, 0, 1)[None] / 256
        outputs: Any = self._session.run(None, {"face": batch})
        return outputs[0][0]

    def chip(self, patch: Patch) -> Vector:
        """The face as dlib aligns it."""
        # dlib's own boxes are square, and begin at the brows.
        x, y = patch.face.centre + np.array([0, 0.08 * patch.face.size])
        half = 0.42 * patch.face.size
        pixels = np.ascontiguousarray(patch.pixels, dtype=np.uint8)
        box = _dlib.rectangle(round(x - half), round(y - half), round(x + half), round(y + half))
        return _dlib.get_face_chip(pixels, self._corners(pixels, box), _SIDE, 0.25)


def _parameters(data: bytes) -> Iterator[Vector]:
    """Each layer's numbers, from the input up. The file has passed its checksum, so its layout is known."""
    for layer in re.finditer(rb"\x01\x05con_\d|\x01\x07affine_|\x01\x04fc_\d", data):
        at = layer.end()
        integers = []
        # A tensor opens with a version and four sizes, which in the last layer follow two counts.
        for _ in range(7 if b"fc" in layer[0] else 5):
            length = data[at]
            integers.append(int.from_bytes(data[at + 1 : at + 1 + length], "little"))
            at += 1 + length
        yield np.frombuffer(data, "<f4", int(np.prod(integers[-4:])), at)


class _Graph:
    """Builds the network, taking each layer's parameters in turn."""

    def __init__(self, parameters: Iterator[Vector]) -> None:
        self._parameters = parameters
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def model(self) -> onnx.ModelProto:
        flow = self._node("Relu", self._convolved("face", 3, 32, size=7, stride=2))
        flow = self._node("MaxPool", flow, kernel_shape=[3, 3], strides=[2, 2])
        channels, side = 32, 35
        for wider, halves in _BLOCKS:
            block = self._node("Relu", self._convolved(flow, channels, wider, size=3, stride=2 if halves else 1))
            block = self._convolved(block, wider, wider, size=3, stride=1)
            if halves:  # dlib adds tensors of different sizes as if the smaller went on with zeros.
                short = side // 2 - (side - 1) // 2
                block = self._node("Pad", block, np.array([0, 0, 0, 0, 0, 0, short, short]))
                flow = self._node("AveragePool", flow, kernel_shape=[2, 2], strides=[2, 2])
                flow = self._node("Pad", flow, np.array([0, 0, 0, 0, 0, wider - channels, 0, 0]))
                side //= 2
            flow = self._node("Relu", self._node("Add", block, flow))
            channels = wider
        flow = self._node("Flatten", self._node("GlobalAveragePool", flow))
        flow = self._node("MatMul", flow, next(self._parameters).reshape(channels, _WIDTH))
        face = helper.make_tensor_value_info("face", onnx.TensorProto.FLOAT, [1, 3, _SIDE, _SIDE])
        embedding = helper.make_tensor_value_info(flow, onnx.TensorProto.FLOAT, [1, _WIDTH])
        graph = helper.make_graph(self._nodes, "dlib", [face], [embedding], self._constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)

    def _convolved(self, flow: str, inputs: int, outputs: int, *, size: int, stride: int) -> str:
        """A convolution, with the scaling and shift that follow it folded in."""
        values = next(self._parameters)
        scale, shift = next(self._parameters).reshape(2, outputs)
        filters = values[:-outputs].reshape(outputs, inputs, size, size) * scale[:, None, None, None]
        padding = [size // 2 if stride == 1 else 0] * 4
        return self._node("Conv", flow, filters, values[-outputs:] * scale + shift, strides=[stride] * 2, pads=padding)

    def _node(self, operation: str, *inputs: str | Vector, **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self._constants.append(numpy_helper.from_array(value, f"constant-{len(self._constants)}"))
            names.append(value if isinstance(value, str) else self._constants[-1].name)
        output = f"node-{len(self._nodes)}"
        self._nodes.append(helper.make_node(operation, names, [output], **attributes))
        return output
