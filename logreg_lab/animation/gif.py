"""Encodes the frames that the player has captured as a GIF."""

import base64
import io
from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from logreg_lab.errors import InputError

# The frames come from the browser, so these bound the memory and time that one request can take.
_MAX_FRAME_COUNT = 150
_MAX_SIDE_PIXELS = 1920
# The first and the last frame stay on screen for long enough to be read.
_FIRST_FRAME_DURATION_MS = 1000
_LAST_FRAME_DURATION_MS = 3000
# Median cut preserves the colors of large areas, and maximum coverage those of thin lines.
_QUANTIZATION_METHODS = (Image.Quantize.MEDIANCUT, Image.Quantize.MAXCOVERAGE)
_COLORS_PER_METHOD = 127  # A GIF's palette has at most 256 colors.


def encode_gif(png_frames: Sequence[bytes], frame_duration_ms: int) -> bytes:
    """Return a looping GIF of PNG files of one size. A transparent pixel keeps the previous frame's color.

    Raises `InputError` if the frames are too many or too large.
    """
    palette = _build_palette(png_frames)
    first_frame, *other_frames = (
        frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in _composite_frames(png_frames)
    )
    inner_durations = [frame_duration_ms] * (len(other_frames) - 1)
    durations = [_FIRST_FRAME_DURATION_MS, *inner_durations, _LAST_FRAME_DURATION_MS]
    output = io.BytesIO()
    first_frame.save(output, "GIF", save_all=True, append_images=other_frames, duration=durations, loop=0)
    return output.getvalue()


def encode_gif_from_data_urls(data_urls: tuple[str, ...], frame_duration_ms: int) -> bytes:
    """Return a GIF of the frames as the browser sends them: a base64 data URL for each PNG."""
    return encode_gif([base64.b64decode(url.partition(",")[2]) for url in data_urls], frame_duration_ms)


def _build_palette(png_frames: Sequence[bytes]) -> Image.Image:
    """Return one palette for all frames, from the first and the last, so that unchanged pixels are stored once."""
    end_indices = (0, len(png_frames) - 1)
    end_frames = [np.array(frame) for index, frame in enumerate(_composite_frames(png_frames)) if index in end_indices]
    sample = Image.fromarray(np.vstack(end_frames))
    channel_values: list[int] = []
    for method in _QUANTIZATION_METHODS:
        channel_values += sample.quantize(_COLORS_PER_METHOD, method).getpalette() or []
    palette = Image.new("P", (1, 1))
    palette.putpalette(channel_values)
    return palette


def _composite_frames(png_frames: Sequence[bytes]) -> Iterator[Image.Image]:
    """Yield each frame drawn over those before it. The same image is yielded each time, to bound the memory."""
    canvas = None
    for content in png_frames:
        image = Image.open(io.BytesIO(content), formats=["PNG"])
        if max(image.size) > _MAX_SIDE_PIXELS or len(png_frames) > _MAX_FRAME_COUNT:
            raise InputError("The animation is too large to make.")
        if canvas is None:
            canvas = Image.new("RGB", image.size)
        layer = image.convert("RGBA")
        canvas.paste(layer, mask=layer)
        yield canvas
