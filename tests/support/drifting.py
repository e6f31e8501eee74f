"""What real editors do to a whole picture, whatever they were asked."""

import io

import numpy as np
from PIL import Image, ImageFilter


def rescaled(image, across=0.977, down=1.021, size=None, shift=(0, 0)):
    """The frame is scaled about its middle and comes back at another size. The defaults are FLUX Kontext's."""
    width, height = image.size
    margin = max(image.size) // 10
    padded = Image.fromarray(np.pad(np.asarray(image), [(margin, margin), (margin, margin), (0, 0)], "edge"))
    x, y = margin + width * (0.5 + shift[0]), margin + height * (0.5 + shift[1])
    box = x - width / across / 2, y - height / down / 2, x + width / across / 2, y + height / down / 2
    return padded.resize(size or (round(width * 1.0625), round(height * 1.067)), Image.Resampling.BICUBIC, box)


def through_an_editor(image, seed):
    """Rescaled by up to 2.6% and resized; redrawn up to a pixel off; re-toned, blotchy, noisy and saved as JPEG."""
    import cv2

    rng = np.random.default_rng(seed)
    factor = rng.uniform(0.85, 1.35) * max(1, 900 / max(image.size))
    size = [16 * round(side * factor / 16) for side in image.size]
    image = rescaled(image, *rng.uniform(0.974, 1.026, 2), size, rng.uniform(-0.005, 0.005, 2))
    image = image.filter(
        [ImageFilter.GaussianBlur(0.5), ImageFilter.UnsharpMask(1, 40), ImageFilter.BoxBlur(0)][seed % 3]
    )

    def smooth(cells, channels):
        return cv2.resize(rng.uniform(-1, 1, (cells, cells, channels)).astype("f"), size, interpolation=cv2.INTER_CUBIC)

    places = np.dstack(np.meshgrid(*map(np.arange, size))).astype("f") + smooth(12, 2)
    pixels = cv2.remap(np.asarray(image), places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    pixels = (pixels - np.float32(128)) * np.float32(rng.uniform(0.96, 1.04)) + 128
    pixels += np.float32(rng.uniform(-5, 5) + rng.uniform(-3, 3, 3)) + 2.5 * smooth(9, 3)
    pixels += rng.uniform(0, 3) * rng.standard_normal(pixels.shape, np.float32)
    stream = io.BytesIO()
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(stream, "JPEG", quality=int(rng.integers(75, 96)))
    return Image.open(stream).convert("RGB")
