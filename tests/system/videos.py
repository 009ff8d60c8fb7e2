"""Makes videos with the ffmpeg of brood's environment."""

import subprocess

from tests.system.harness import ROOT

FFMPEG = ROOT / ".conda/brood/bin/ffmpeg"
WITHOUT_LOSS = ["-codec", "ffv1", "-pix_fmt", "bgr0"]
H264 = ["-codec", "libopenh264", "-b:v", "2M", "-pix_fmt", "yuv420p"]


def ffmpeg(*words):
    subprocess.run([FFMPEG, "-loglevel", "error", *map(str, words)], check=True)


def film(images, video, options):
    """At ten frames a second."""
    pictures = video.with_name(f"{video.name}.pictures")
    pictures.write_bytes(b"".join(image.read_bytes() for image in images))
    ffmpeg("-f", "image2pipe", "-framerate", 10, "-i", pictures, *options, video)
    pictures.unlink()
