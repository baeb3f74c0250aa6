"""Embeds the player's standalone page in the output of a notebook cell."""

import html

# A sandboxed frame cannot resize itself, so CSS computes its height as a step function of its width. All are in pixels.
_BASE_HEIGHT = 700
# The height to add below each width at which the panels wrap: a breakpoint of player.css plus the margins of page.html.
_EXTRA_HEIGHTS = {821: 450, 601: 900}
_STEP_STEEPNESS = 10_000


def build_notebook_frame(title: str, page: str) -> str:
    """Return HTML that shows the web page `page` in a frame, with no access to the notebook or to other frames."""
    steps = [
        f"clamp(0px, ({width}px - 100cqw) * {_STEP_STEEPNESS}, {height}px)" for width, height in _EXTRA_HEIGHTS.items()
    ]
    style = f"display: block; width: 100%; height: calc({_BASE_HEIGHT}px + {' + '.join(steps)}); border: 0"
    return (
        '<div style="container-type: inline-size; width: 100%">'
        f'<iframe title="{html.escape(title)}" sandbox="allow-scripts allow-downloads" style="{style}" '
        f'srcdoc="{html.escape(page)}"></iframe></div>'
    )
