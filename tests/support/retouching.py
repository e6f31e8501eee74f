"""A stand-in for an editor that finishes faces, with the habits of real ones."""

import cv2
import numpy as np
from PIL import Image


def retouched(image):
    """Sharper and with grain, but at another size, slightly moved, scaled along each axis, and with a colour cast."""
    pixels = np.asarray(image.convert("RGB"), np.float32)
    side = len(pixels)
    grain = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 22, (side, side)), (0, 0), side / 300)
    pixels = pixels + 0.5 * (pixels - cv2.GaussianBlur(pixels, (0, 0), side / 120)) + grain[..., None]
    move = np.array([[0.977, 0, 0.025 * side], [0, 1.021, -0.02 * side]])
    pixels = cv2.warpAffine(pixels, move, (side, side), borderMode=cv2.BORDER_REPLICATE)
    pixels = pixels + np.linspace([14, 2, -12], [24, 10, -4], side)
    return Image.fromarray(np.clip(pixels, 0, 255).astype(np.uint8)).resize((784, 752))
