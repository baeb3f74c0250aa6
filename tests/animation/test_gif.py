"""Encoding captured frames as a GIF."""

import base64
import io

import pytest
from PIL import Image, ImageSequence

from logreg_lab.animation.gif import encode_gif, encode_gif_from_data_urls
from logreg_lab.errors import InputError

RED = (255, 0, 0)
BLUE = (0, 0, 255)
TRANSPARENT = (0, 0, 0, 0)


def encode_png(*pixels):
    """Return a PNG with one row of `pixels`, which are RGB or RGBA tuples."""
    image = Image.new("RGBA", (len(pixels), 1))
    for column, color in enumerate(pixels):
        image.putpixel((column, 0), color)
    output = io.BytesIO()
    image.save(output, "PNG")
    return output.getvalue()


def iterate_frames(gif):
    return ImageSequence.Iterator(Image.open(io.BytesIO(gif)))


def test_transparent_pixel_keeps_the_previous_color():
    gif = encode_gif([encode_png(RED, RED), encode_png(TRANSPARENT, BLUE)], 80)
    rows = [[frame.convert("RGB").getpixel((column, 0)) for column in (0, 1)] for frame in iterate_frames(gif)]
    assert rows == [[RED, RED], [RED, BLUE]]


def test_end_frames_are_shown_for_longer():
    gif = encode_gif([encode_png(color) for color in (RED, BLUE, RED, BLUE)], 80)
    assert [frame.info["duration"] for frame in iterate_frames(gif)] == [1000, 80, 80, 3000]


def test_data_urls_give_the_same_gif_as_files():
    frames = [encode_png(RED), encode_png(BLUE)]
    data_urls = tuple(f"data:image/png;base64,{base64.b64encode(frame).decode()}" for frame in frames)
    assert encode_gif_from_data_urls(data_urls, 80) == encode_gif(frames, 80)


@pytest.mark.parametrize(("frame_count", "width"), [(151, 1), (2, 1921)])
def test_oversized_animation_is_refused(frame_count, width):
    with pytest.raises(InputError, match="too large"):
        encode_gif([encode_png(*[RED] * width)] * frame_count, 80)
