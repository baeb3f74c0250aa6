"""One page of the site, and its HTML. The templates are in frontend/site."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from jinja2 import Environment, FunctionLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from logreg_lab.frontend.assets import build_classic_script, build_stylesheet, encode_script_json, read_frontend_file
from logreg_lab.report.html_table import TABLE_CSS, build_html_table
from logreg_lab.site.formulas import build_formulas_html
from logreg_lab.site.poster import PosterPanel
from logreg_lab.site.resources import Resources

type PageKind = Literal["train", "lesson", "race"]  # also the name of its template

HOME_NAME = "index"
# The entries of the navigation bar, with the names that the app gives them.
_SECTION_TITLES: dict[PageKind, str] = {"train": "Train", "lesson": "Learn", "race": "Compare"}


@dataclass(frozen=True, eq=False, kw_only=True)
class Page:
    """What a page shows. All text is plain, except for the values in `fields` that the template marks as safe."""

    kind: PageKind
    name: str  # of its file, without the extension
    title: str  # in the menu of the pages of its kind
    credit: str = ""  # for its data
    poster: Sequence[PosterPanel] = ()
    fields: Mapping[str, Any] = field(default_factory=dict)  # for the template
    script_data: Mapping[str, Any] | None = None  # for the script; None if the page has no plots
    resources: Resources = field(default_factory=Resources)
    replaces: str = ""  # the name of the page that this one repeats on other data; it then has no menu entry

    @property
    def path(self) -> str:
        """The path of its file in the site."""
        return get_page_path(self.name)


def get_page_path(name: str) -> str:
    """Return the path of the page called `name`."""
    return f"{name}.html"


def build_page_name(*parts: object) -> str:
    """Return a name such as `train-six-points`. `parts` must not come from the user, because the name is in the URL."""
    return "-".join(re.findall("[a-z0-9]+", " ".join(map(str, parts)).lower()))


def render_pages(pages: Sequence[Page]) -> Iterator[tuple[str, bytes]]:
    """Yield the path and the content of each file of the site with `pages`. A page follows the files that it loads."""
    scripts = Resources()
    shared_fields = {
        "plotly_path": scripts.add_script("plotly", get_plotlyjs()),
        "script_path": scripts.add_script("site", build_classic_script("site/main.js")),
        "player_css": build_stylesheet("player", "lessons"),
        "page_css": TABLE_CSS + read_frontend_file("shell/orientation.css") + build_stylesheet("site"),
        "logo": read_frontend_file("shell/logo.svg"),
        "icon": read_frontend_file("shell/icon.svg"),
        "section_titles": _SECTION_TITLES,
        "menus": {
            kind: [page for page in pages if page.kind == kind and not page.replaces] for kind in _SECTION_TITLES
        },
    }
    yield from scripts.items()
    for page in pages:
        yield from page.resources.items()
    for page in pages:
        html = render_template(f"{page.kind}.html", page=page, **shared_fields, **page.fields)
        yield page.path, html.encode(errors="replace")  # a file name can contain lone surrogates


def render_template(name: str, **fields: Any) -> str:
    """Return the HTML of the template `name`, with `fields` escaped."""
    return _build_environment().get_template(name).render(**fields)


@cache
def _build_environment() -> Environment:
    environment = Environment(
        loader=FunctionLoader(lambda name: read_frontend_file(f"site/{name}")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"table": build_html_table, "mathml": build_formulas_html, "json": encode_script_json}
    return environment
