import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms

from editwright.core.errors import EditwrightError
from editwright.core.images import UnreadableImage, decode, encode, load_image
from support.photos import number_of, photo


def saved(tmp_path, image, name, **options):
    image.save(tmp_path / name, **options)
    return tmp_path / name


def test_all_eight_orientations_come_out_upright(shared):
    images = [load_image(shared / f"corpus/orientation/Landscape_{n}.jpg") for n in range(1, 9)]
    first = np.asarray(images[0], dtype=float)
    assert all(np.abs(np.asarray(image) - first).mean() < 4 for image in images)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tiff"])
def test_exif_rotation_is_applied_once(tmp_path, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    path = saved(tmp_path, photo(77).transpose(Image.Transpose.ROTATE_90), name, exif=exif)
    decoded = decode(path, 160)
    assert (decoded.size, decoded.image.size, number_of(decoded.image)) == ((320, 256), (160, 128), 77)


@pytest.mark.parametrize(
    ("image", "name", "expected"),
    [
        (Image.fromarray(np.full((8, 8), 32896, np.uint16)), "grey16.png", (128, 128, 128)),
        (Image.fromarray(np.full((8, 8), 0.2, np.float32)), "float.tiff", (51, 51, 51)),
        (Image.new("RGBA", (8, 8), (0, 0, 0, 0)), "clear.png", (255, 255, 255)),
        (Image.new("LA", (8, 8), (0, 128)), "half.png", (127, 127, 127)),
        (Image.new("CMYK", (8, 8), (255, 0, 0, 0)), "cyan.tiff", (0, 255, 255)),
    ],
)
def test_unusual_modes_keep_their_look(tmp_path, image, name, expected):
    assert load_image(saved(tmp_path, image, name)).getpixel((1, 1)) == expected


def test_colour_profile_is_applied(tmp_path):
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    red, blue = profile.index(b"rXYZ"), profile.index(b"bXYZ")
    profile[red], profile[blue] = ord("b"), ord("r")
    path = saved(tmp_path, Image.new("RGB", (8, 8), "red"), "a.png", icc_profile=bytes(profile))
    assert load_image(path).getpixel((0, 0)) == pytest.approx((0, 0, 255), abs=2)


def test_broken_metadata_does_not_cost_good_pixels(tmp_path):
    path = saved(tmp_path, photo(9), "a.jpg", exif=b"Exif\0\0MM\0*\xff\xff\xff\xffjunk", icc_profile=b"junk")
    assert number_of(load_image(path)) == 9


def test_heic_loads_whatever_its_extension(tmp_path):
    import pillow_heif

    pillow_heif.from_pillow(photo(5)).save(tmp_path / "really-heic.JPG")
    assert number_of(load_image(tmp_path / "really-heic.JPG")) == 5


@pytest.mark.parametrize("lossless", [True, False])
def test_no_metadata_survives(tmp_path, lossless):
    exif = Image.Exif()
    exif[0x013B] = "a private name"
    image = load_image(saved(tmp_path, photo(1), "a.jpg", exif=exif, comment="a private note"))
    data = encode(image, lossless=lossless)
    assert not image.info and not image.getexif()
    assert b"private" not in data and not Image.open(io.BytesIO(data)).getexif()


@pytest.mark.parametrize(("keep", "reason"), [(0, "empty"), (2, "not an image"), (3000, "truncated")])
def test_bad_files_are_refused_with_their_own_reason(tmp_path, keep, reason):
    path = saved(tmp_path, photo(1), "a.jpg", quality=95)
    path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(UnreadableImage, match=reason):
        load_image(path)


def black_png(side):
    """Written by hand, since Pillow would hold a byte for each pixel."""
    header = struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0)
    rows = zlib.compress(bytes(side * (1 + side // 8)), 1)
    data = b"\x89PNG\r\n\x1a\n"
    for kind, body in ((b"IHDR", header), (b"IDAT", rows), (b"IEND", b"")):
        data += struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
    return data


def test_oversized_image_is_refused(tmp_path):
    (tmp_path / "huge.png").write_bytes(black_png(30_000))
    with pytest.raises(UnreadableImage, match="256 megapixels"):
        load_image(tmp_path / "huge.png")


@pytest.mark.parametrize(
    ("values", "photometric", "expected"),
    [
        (np.float32([1, 0.2, 0]), "rgb", (255, 51, 0)),
        (np.float32([0, 0, 0, 0]), "rgb", (255, 255, 255)),
        (np.uint8([255, 0, 0, 0, 255]), "separated", (0, 255, 255)),
    ],
)
def test_tiffs_that_pillow_cannot_open_keep_their_look_and_rotation(tmp_path, values, photometric, expected):
    import tifffile

    extra = {"extrasamples": [2]} if len(values) > 3 else {}
    tifffile.imwrite(
        tmp_path / "a.tif",
        np.tile(values, (6, 9, 1)),
        photometric=photometric,
        compression="lzw",
        extratags=[(274, "H", 1, 6)],
        **extra,
    )
    assert (load_image(tmp_path / "a.tif").getpixel((1, 1)), load_image(tmp_path / "a.tif").size) == (expected, (6, 9))


def test_a_decoder_that_calls_a_failed_allocation_damage_is_not_believed_when_memory_is_short(tmp_path, monkeypatch):
    Image.new("RGB", (64, 64)).save(tmp_path / "whole.webp")
    (tmp_path / "broken.webp").write_bytes((tmp_path / "whole.webp").read_bytes()[:20] + bytes(40))
    with pytest.raises(UnreadableImage, match="damaged"):
        load_image(tmp_path / "broken.webp")
    monkeypatch.setattr("editwright.core.images._AMPLE_MEMORY", 1 << 60)
    with pytest.raises(EditwrightError, match="Not enough memory"):
        load_image(tmp_path / "broken.webp")
