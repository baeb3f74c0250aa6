"""The report as one HTML file. It has no script and fetches nothing, so it opens offline and can be emailed."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from logreg_lab.data.csv_writer import add_byte_order_mark
from logreg_lab.data.source import Source
from logreg_lab.plots.panel import Panel
from logreg_lab.plots.svg import build_svg
from logreg_lab.report.blocks import Block, MetricsBlock, RowBlock, TableBlock, TextBlock
from logreg_lab.report.document import Report
from logreg_lab.report.html_table import TABLE_CSS, build_html_table
from logreg_lab.report.methods import get_program_name

PARAMETERS_FILE = "parameters.json"
REPORT_FILE = "report.html"

# Sizes in SVG units.
_PAGE_WIDTH = 780
_CHART_GAP = 10
_CHART_HEIGHT = 215
# The names by which page.html selects the markup for a block.
_BLOCK_TYPE_NAMES = {TextBlock: "text", RowBlock: "row", Panel: "chart", MetricsBlock: "metrics", TableBlock: "table"}


def build_html_page(report: Report, source: Source, command: str, parameters: bytes) -> bytes:
    """Return `report` as UTF-8 HTML.

    Its footer shows `command`, which reproduces the report from `source`, and embeds `parameters`, the model's
    parameters file, which `command` may need.
    """
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(_read_asset("page.html"))
    html = template.render(
        report=report,
        is_data_edited=source.unedited is not None,
        data_sha256=source.file.sha256,
        command=command,
        parameters_file=PARAMETERS_FILE,
        parameters_url=_build_data_url(parameters, "application/json"),
        program_name=get_program_name(),
        page_css=_read_asset("page.css"),
        table_css=TABLE_CSS,
        get_block_type=_get_block_type_name,
        build_html_table=build_html_table,
        build_csv_url=_build_csv_url,
        build_chart_svg=_build_chart_svg,
    )
    return html.encode(errors="replace")  # a file name can contain lone surrogates


def _read_asset(file_name: str) -> str:
    return Path(__file__).with_name(file_name).read_text("utf-8")


def _get_block_type_name(block: Block) -> str:
    """Return the name by which page.html selects the markup for `block`."""
    return _BLOCK_TYPE_NAMES[type(block)]


def _build_data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def _build_csv_url(table: TableBlock) -> str:
    return _build_data_url(add_byte_order_mark(table.to_csv()), "text/csv")


def _build_chart_svg(panel: Panel, column_count: int) -> str:
    """Draw `panel` at the width of one of `column_count` columns."""
    return build_svg(panel, _PAGE_WIDTH // column_count - _CHART_GAP, _CHART_HEIGHT)
