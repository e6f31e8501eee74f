"""ONNX files with the inputs and outputs of insightface's. To them a face is a red square, and who it is lies in
the square's blue channel."""

import numpy as np
import onnx
from onnx import numpy_helper, parser
from PIL import Image

_HEADER = '<ir_version: 9, opset_import: ["": 18]>\n'
_POINTS = np.array([[0.3, 0.4], [0.7, 0.4], [0.5, 0.58], [0.34, 0.75], [0.66, 0.75]])


def red_square_photo(seed):
    pixels = np.full((256, 320, 3), 110, np.uint8)
    pixels[80:176, 100:196] = (255, 0, 0)
    pixels[80:176, 100:196, 2] = np.kron(np.random.default_rng(seed).integers(0, 256, (8, 8)), np.ones((12, 12)))
    return Image.fromarray(pixels)


def write_models(folder):
    folder.mkdir(parents=True)
    for name, model in {"det_10g": _detector(), "w600k_r50": _recogniser(), "inswapper_128": _swapper()}.items():
        onnx.save(model, folder / f"{name}.onnx")


def _model(text, **constants):
    model = parser.parse_model(_HEADER + text)
    for name, value in constants.items():
        value = np.asarray(value)
        model.graph.initializer.append(
            numpy_helper.from_array(value.astype(np.float32) if value.dtype.kind == "f" else value, name)
        )
    return model


def _detector():
    """The first anchor, which lies at the origin, reports the bounds of all red pixels."""
    strides = (8, 16, 32)
    outputs = ", ".join(
        f"float[?, {width}] {kind}{s}" for kind, width in (("score", 1), ("box", 4), ("kps", 10)) for s in strides
    )
    heads = "".join(
        f"""count{s} = Div(area, cell{s})
        rows{s} = Range(zero, count{s}, one)
        first{s} = Equal(rows{s}, zero)
        flat{s} = Cast<to=1>(first{s})
        anchor{s} = Unsqueeze(flat{s}, second)
        score{s} = Mul(anchor{s}, present)
        bounds{s} = Div(bounds, stride{s})
        signed{s} = Mul(bounds{s}, signs)
        box{s} = Mul(anchor{s}, signed{s})
        points{s} = MatMul(bounds{s}, layout)
        kps{s} = Mul(anchor{s}, points{s})
        """
        for s in strides
    )
    layout = np.zeros((4, 10))
    for axis in (0, 1):
        layout[axis, axis::2], layout[axis + 2, axis::2] = 1 - _POINTS[:, axis], _POINTS[:, axis]
    text = f"""detector (float[1, 3, H, W] image) => ({outputs}) {{
        red, green, blue = Split<axis=1, num_outputs=3>(image)
        redness = Sub(red, green)
        is_red = Greater(redness, threshold)
        batched = Cast<to=1>(is_red)
        mask = Squeeze(batched)
        area = Size(mask)
        present = ReduceMax<keepdims=0>(mask)
        across = ReduceMax<keepdims=0>(mask, axis0)
        down = ReduceMax<keepdims=0>(mask, second)
        x0 = ArgMax(across)
        y0 = ArgMax(down)
        x1 = ArgMax<select_last_index=1>(across)
        y1 = ArgMax<select_last_index=1>(down)
        whole = Concat<axis=0>(x0, y0, x1, y1)
        bounds = Cast<to=1>(whole)
        {heads} }}"""
    sizes = {f"cell{s}": s * s // 2 for s in strides} | {f"stride{s}": float(s) for s in strides}
    return _model(
        text, zero=0, one=1, axis0=[0], second=[1], threshold=1.2, signs=[-1.0, -1, 1, 1], layout=layout, **sizes
    )


def _recogniser():
    text = """recogniser (float[N, 3, 112, 112] image) => (float[N, 512] embedding) {
        red, green, blue = Split<axis=1, num_outputs=3>(image)
        pooled = AveragePool<kernel_shape=[14, 14], strides=[14, 14]>(blue)
        flat = Flatten(pooled)
        embedding = MatMul(flat, projection) }"""
    return _model(text, projection=np.random.default_rng(0).normal(size=(64, 512)))


def _swapper():
    text = """swapper (float[1, 3, 128, 128] target, float[1, 512] source) => (float[1, 3, 128, 128] output) {
        red, green, blue = Split<axis=1, num_outputs=3>(target)
        code = MatMul(source, projection)
        level = Sigmoid(code)
        small = Reshape(level, square)
        painted = Resize(small, , scales)
        output = Concat<axis=1>(red, green, painted) }"""
    projection = 4 * np.random.default_rng(1).normal(size=(512, 64))
    # INSwapper takes the last constant for the map that it applies to an embedding.
    return _model(text, projection=projection, square=[1, 1, 8, 8], scales=[1.0, 1, 16, 16], emap=np.eye(512))
