"""Image files as cameras and editors save them, compared with what Pillow shows of them."""

import io

import numpy as np
import pytest
from PIL import Image, ImageOps

ORIENTATION = 0x0112
TILE = 64


def picture():
    """Smooth, so that lossy formats keep it, and different in every corner."""
    y, x = np.mgrid[:TILE, :TILE]
    return Image.fromarray(np.dstack([4 * x, 4 * y, 250 - x - 2 * y]).astype("u1"))


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def turned(kind, orientation):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    return saved(picture(), kind, exif=exif)


def sixteen_bits(kind, factor):
    return saved(Image.fromarray(np.asarray(picture().convert("L")).astype("u2") * factor), kind)


def audit(lab, files, status=0):
    """Makes each file a class of its own, so that it has a row on the contact sheet."""
    for name, data in files.items():
        for split in ("train", "val"):
            (lab.folder / "set" / split / name).mkdir(parents=True)
            (lab.folder / "set" / split / name / name).write_bytes(data)
    return lab.run("data", "set", "--problem=digits", "--json", status=status)


def pixels_read(lab, files):
    """A contact sheet shows images of its tiles' size as they are."""
    classes = audit(lab, files).result()["splits"]["train"]["counts"]
    sheet = np.asarray(Image.open(lab.folder / "contact-sheet.png")).astype(int)
    step = (len(sheet) - 4) // (2 * len(classes))
    return {name: sheet[34 + i * step :][:TILE, 4 : 4 + TILE] for i, name in enumerate(classes)}


def test_images_are_read_as_a_viewer_shows_them(lab):
    image = picture()
    palette = image.quantize(200)
    see_through = image.copy()
    see_through.putalpha(60)
    files = {
        **{f"turned{n}.jpg": turned("JPEG", n) for n in range(1, 9)},
        "turned.png": turned("PNG", 6),
        "turned.webp": turned("WEBP", 8),
        "turned.tif": turned("TIFF", 5),
        "cmyk.jpg": saved(image.convert("CMYK"), "JPEG"),
        "cmyk.tiff": saved(image.convert("CMYK"), "TIFF", compression="tiff_lzw"),
        "gray.jpeg": saved(image.convert("L"), "JPEG"),
        "progressive.JPG": saved(image, "JPEG", progressive=True),
        "really_a_webp.jpg": saved(image, "WEBP", lossless=True),
        "animated.webp": saved(image, "WEBP", save_all=True, append_images=[image.rotate(90)]),
        "alpha.png": saved(see_through, "PNG"),
        "alpha.tif": saved(see_through, "TIFF"),
        "gray_alpha.tif": saved(see_through.convert("LA"), "TIFF"),
        "palette.png": saved(palette, "PNG"),
        "alpha.bmp": saved(image.convert("RGBA"), "BMP"),
        "colour.bmp": saved(image, "BMP"),
        "palette.bmp": saved(palette, "BMP"),
        "one_bit.bmp": saved(image.convert("1"), "BMP"),
        "interlaced.gif": saved(palette, "GIF", interlace=True),
        "colour.ppm": saved(image, "PPM"),
        "text.pgm": b"P2 # plain\n64 64 15\n" + b"3 15 0 7\n" * 1024,
    }
    read = pixels_read(lab, files)
    for name, data in files.items():
        shown = ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGB")
        assert np.abs(read[name] - np.asarray(shown)).max() <= ("cmyk" in name), name


def test_a_jpeg_may_have_a_cameras_flaws_but_must_have_all_its_pixels(lab):
    whole = saved(picture(), "JPEG")
    files = {
        "whole.jpg": whole,
        "no_end_marker.jpg": whole[:-2],
        "padded.jpg": whole.replace(b"\xff\xda", b"\0\0\0\xff\xda", 1) + b"\0" * 100,
    }
    for pixels in pixels_read(lab, files).values():
        assert (pixels == np.asarray(Image.open(io.BytesIO(whole)))).all()
    log = audit(lab, {"cut.jpg": files["padded.jpg"][:-300]}, status=1).log
    assert "cut.jpg is no readable image: it is cut short" in log


@pytest.mark.parametrize(("kind", "extension"), [("PNG", "png"), ("TIFF", "tif"), ("PPM", "pgm")])
def test_sixteen_bits_of_full_range_are_scaled_to_eight(lab, kind, extension):
    full = f"full.{extension}"
    files = {full: sixteen_bits(kind, 257), "other.png": saved(picture(), "PNG")}
    assert (pixels_read(lab, files)[full][..., 0] == np.asarray(picture().convert("L"))).all()
