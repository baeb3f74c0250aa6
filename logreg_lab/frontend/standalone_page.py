"""The player as a single HTML file."""

import html
import json
from string import Template

from plotly.offline import get_plotlyjs

from logreg_lab.frontend.assets import build_script, build_stylesheet, encode_script_json, read_frontend_file


def build_standalone_page(title: str, payload: str, view_json: str) -> bytes:
    """Return a web page that plays `payload` with no server and no network.

    `payload` comes from `encode_payload`, and `view_json` is a `View` (see player/types.js) as JSON.
    """
    page = Template(read_frontend_file("player/page.html")).substitute(
        title=html.escape(title),
        stylesheet=build_stylesheet("player"),
        data=encode_script_json({"payload": payload, "view": json.loads(view_json)}),
        plotly=get_plotlyjs(),
        script=build_script("player/standalone.js"),
    )
    return page.encode()
