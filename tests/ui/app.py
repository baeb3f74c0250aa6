"""Drive the app as a user does: by URL, page name and control label, reading the text and numbers on screen.

The page tests reach Streamlit's elements and the player's payload only through `App`.
"""

import io
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.element_tree import Widget

from tests.ui.chart import Chart
from tests.ui.parsing import parse_cell, parse_numbers, strip_markdown
from tests.ui.runner import build_component_event, build_editor_event, run_script
from tests.ui.slider import list_typed_sliders

ROOT = Path(__file__).parents[2]
_TIMEOUT_SECONDS = 60
_SIDEBAR_SECTION_KEYS = ("method_section", "model_section")
_TEXT_ELEMENT_TYPES = ("markdown", "caption", "success", "info", "warning", "error", "subheader", "code")


def _parse_html_row(row):
    return {cell.get("data-name"): cell.attrib | {"text": cell.text or ""} for cell in row}


def _get_unrounded_value(cell):
    return float(cell["data-value"]) if "data-value" in cell else cell["text"]


class App:
    """One browser session, opened on `page` with the URL parameters `query`. The default page is Train.

    Each action reruns the script and returns the app, so that actions can be chained. The sidebar's sections are open.
    """

    def __init__(self, page=None, /, **query):
        self.app_test = AppTest.from_file(str(ROOT / "app.py"), default_timeout=_TIMEOUT_SECONDS)
        self._open_keys = set(_SIDEBAR_SECTION_KEYS)
        self.app_test.query_params.update({key: str(value) for key, value in query.items()})
        if page:
            self.open_page(page)
        else:
            self._run()

    def _run(self, widget_states=None):
        """Run the script once, and fail if it raises an exception or overwrites a widget. Return the app."""
        for key in self._open_keys:
            self.app_test.session_state[key] = True
        self._downloads = run_script(self.app_test, widget_states)
        exceptions = self.app_test.exception
        assert not exceptions, (exceptions[0].message, exceptions[0].stack_trace)
        self._assert_no_widget_is_overwritten()
        players = [
            element.proto
            for element in self.app_test.get("bidi_component")
            if element.proto.component_name == "logreg_player"
        ]
        self._player = players[0] if players else None
        self._player_data = None  # parsed on first use
        self._player_payload = None
        return self

    def _assert_no_widget_is_overwritten(self):
        """Fail if the script assigned a value to an enabled widget.

        Streamlit sends such a value once. A widget that is still loading misses it, and one in use loses its text.
        """
        enabled = [widget for widget in self.app_test if isinstance(widget, Widget) and not widget.disabled]
        overwritten = [widget.label for widget in enabled if getattr(widget.proto, "set_value", False)]
        assert not overwritten, f"The script assigned values to {overwritten}"

    def _list_widgets(self):
        blocks = [*self.app_test.get("dialog"), self.app_test.main, self.app_test.sidebar]
        widgets = [element for block in blocks for element in block if isinstance(element, Widget)]
        return widgets + list_typed_sliders(self.app_test)

    def find_widget(self, label):
        """Return the first widget whose label equals `label`, or else starts with it. The sidebar is searched last."""
        widgets = [(strip_markdown(widget.label), widget) for widget in self._list_widgets()]
        exact_matches = [widget for name, widget in widgets if name == label]
        matches = exact_matches or [widget for name, widget in widgets if name.startswith(label)]
        assert matches, f"No widget “{label}” among {[name for name, _ in widgets]}"
        return matches[0]

    # Actions

    def open_page(self, page):
        """Go to the page with the title `page`."""
        self.app_test.switch_page(f"pages/{page.lower()}.py")
        return self._run()

    def open_python_code(self):
        """Open the Train page's Python popover, and keep it open."""
        self._open_keys.add("python_popover")
        return self._run()

    def open_lesson(self, number):
        """Select the lesson `number`, counted from 1, on the Learn page."""
        return self.set_value("Step", self.find_widget("Step").options[number - 1])

    def set_value(self, label, value):
        """Type or select `value` in the control `label`."""
        widget = self.find_widget(label)
        if widget.type == "typed_slider":
            return self._run(widget.build_edit(value))
        if widget.type == "text_input":
            value = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        elif widget.type == "multiselect":
            value = [str(item) for item in value]
        widget.set_value(value)
        return self._run()

    def click(self, label):
        """Click the player's suggested fix, the menu entry or the button whose label starts with `label`."""
        fix_label = self._get_verdict().get("fix")
        if fix_label and fix_label.startswith(label):
            return self.send_player_event("fix", self.get_player_payload()["run"])
        for menu in self.app_test.menu_button:
            for entry in menu.options:
                if entry.startswith(label):
                    menu.click(entry)
                    return self._run()
        self.find_widget(label).click()
        return self._run()

    def upload_file(self, content, label="Upload a CSV", name="mine.csv"):
        """Upload `content`, which is a DataFrame, text or bytes, to the uploader `label`."""
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        if isinstance(content, str):
            content = content.encode()
        self.find_widget(label).upload(name, content)
        return self._run()

    def download_file(self, label):
        """Click `label`, and return the bytes of the file that the page sends."""
        (button,) = self.click(label).app_test.download_button
        return self._downloads.get_file(button.proto.url.rpartition("/")[2]).content

    def download_csv(self, label):
        """Click `label`, and return the downloaded CSV file as a DataFrame."""
        return pd.read_csv(io.BytesIO(self.download_file(label)))

    def download_json(self, label):
        """Click `label`, and return the parsed JSON file."""
        return json.loads(self.download_file(label))

    def download_exact_fit(self):
        """Go to a view of the Evaluate page that shows the exact fit, and return its parsed parameters file."""
        self.open_page("Evaluate")
        if "question" not in self.query_params:
            self.set_value("Question", "better")
        return self.download_json("Download parameters")

    def _send_edits(self, editor, changed, added=(), deleted=()):
        edits = {"edited_rows": changed, "added_rows": list(added), "deleted_rows": list(deleted)}
        return self._run(build_editor_event(self.app_test, editor.proto.id, edits))

    def edit_rows(self, changed=None, added=(), deleted=()):
        """Send all the changes since the Data page's row editor was opened. Cells are keyed by column index."""
        return self._send_edits(self.app_test.dataframe[-1], changed or {}, added, deleted)

    def edit_columns(self, field, value, *columns):
        """Set `field`, "Role" or "Type", to `value` for each of `columns` in the Data page's column table."""
        editor = self.app_test.dataframe[0]
        names = list(editor.value["Column"])
        return self._send_edits(editor, {names.index(name): {field: value} for name in columns})

    def exclude_columns(self, *columns):
        """Give each of `columns` the role "left out"."""
        return self.edit_columns("Role", "left out", *columns)

    # Page content

    def get_value(self, label):
        """Return the value of the control `label`."""
        return self.find_widget(label).value

    @property
    def button_labels(self):
        """The labels of the page's buttons, followed by that of the player's suggested fix."""
        labels = [strip_markdown(button.label) for button in self.app_test.main.button]
        if fix_label := self._get_verdict().get("fix"):
            labels.append(fix_label)
        return labels

    @property
    def control_labels(self):
        """The labels of all the widgets, on the page and in the sidebar."""
        return [strip_markdown(widget.label) for widget in self._list_widgets()]

    @property
    def link_labels(self):
        """The labels of the page's links to other pages."""
        return [strip_markdown(link.proto.label) for link in self.app_test.main.get("page_link")]

    @property
    def query_params(self):
        """The parameters in the URL."""
        items = self.app_test.query_params.items()
        return {key: value[0] if isinstance(value, list) else value for key, value in items}

    def _get_texts(self, *element_types):
        return [element.value for element in self.app_test.main if element.type in element_types]

    @property
    def text(self):
        """The page's text, one element per line, followed by the charts' titles and notes and the player's verdict."""
        lines = [strip_markdown(text) for text in self._get_texts(*_TEXT_ELEMENT_TYPES)]
        lines += [chart[key] for chart in self._list_charts() for key in ("title", "note")]
        if verdict := self._get_verdict():
            lines.append(f"{verdict['kind'].capitalize()}. {verdict['message']}")
        return "\n".join(lines)

    @property
    def sidebar_text(self):
        """The sidebar's captions, one per line."""
        return "\n".join(strip_markdown(caption.value) for caption in self.app_test.sidebar.caption)

    @property
    def notices(self):
        """The text of each info, warning and error box on the page."""
        return [strip_markdown(text) for text in self._get_texts("info", "warning", "error")]

    @property
    def formulas(self):
        """Each line of mathematics, as LaTeX, but with powers of ten written as in 1e-5."""
        blocks = (re.sub(r" \\times 10\^\{(-?\d+)\}", r"e\1", text) for text in self._get_texts("latex"))
        return [line for block in blocks for line in re.split(r"\\\\(?:\[\w+\])?", block)]

    def get_code(self, containing):
        """Return the only code block that contains the text `containing`."""
        (code,) = (text for text in self._get_texts("code") if containing in text)
        return code

    def get_numbers_after(self, prefix):
        """Return the numbers between the first occurrence of `prefix` and the end of its line."""
        text = self.text
        assert prefix in text, text
        return parse_numbers(text.partition(prefix)[2].partition("\n")[0])

    def _find_metric(self, label):
        matches = [metric for metric in self.app_test.metric if strip_markdown(metric.label) == label]
        assert matches, f"No metric “{label}” among {[metric.label for metric in self.app_test.metric]}"
        return matches[0]

    def get_metric(self, label):
        """Return the value of the metric `label`, parsed if it is a number."""
        return parse_cell(strip_markdown(self._find_metric(label).value))

    def get_metric_note(self, label):
        """Return the text under the metric `label`."""
        return self._find_metric(label).delta

    def _parse_html_tables(self):
        """Return each HTML table as a DataFrame whose cells are dicts of the text and the attributes."""
        bodies = (element.proto.body for element in self.app_test.get("html") if "<table>" in element.proto.body)
        roots = (ElementTree.fromstring(body.replace("<wbr>", "")) for body in bodies)
        return [pd.DataFrame(map(_parse_html_row, root.find("table/tbody"))) for root in roots]

    def get_table(self, first_column, raw=False):
        """Return the only table whose first heading is `first_column`, with unrounded values.

        Text cells that show a number are parsed, unless `raw` is true.
        """
        tables = [table.map(_get_unrounded_value) for table in self._parse_html_tables()]
        for element in self.app_test.dataframe:
            labels = {key: config.get("label", key) for key, config in json.loads(element.proto.columns).items()}
            tables.append(element.value.rename(columns=labels))
        (table,) = (table for table in tables if table.columns[0] == first_column)
        return table if raw else table.astype(object).map(parse_cell)

    def get_table_text(self, first_column):
        """Return the displayed, rounded text of the only HTML table whose first heading is `first_column`."""
        (table,) = (table for table in self._parse_html_tables() if table.columns[0] == first_column)
        return table.map(lambda cell: cell["text"])

    def _list_charts(self):
        """Return the `ChartSpec` of each static chart."""
        components = (element.proto for element in self.app_test.get("bidi_component"))
        charts = (component for component in components if component.component_name == "logreg_chart")
        return [json.loads(json.loads(chart.json or chart.mixed.json)["chart"]) for chart in charts]

    def get_chart(self, title, index=0):
        """Return the static chart with `title`. `index` selects among charts with the same title."""
        matches = [chart for chart in self._list_charts() if chart["title"] == title]
        assert matches, f"No chart “{title}” on the page with the text: {self.text}"
        return Chart(matches[index]["data"], matches[index]["layout"], matches[index]["note"])

    @property
    def chart_count(self):
        """The number of static charts."""
        return len(self._list_charts())

    # The player on the Train and Compare pages

    def _get_player_data(self):
        assert self._player is not None, f"No player on the page with the text: {self.text}"
        if self._player_data is None:
            self._player_data = json.loads(self._player.json or self._player.mixed.json)
        return self._player_data

    def get_player_payload(self):
        """Return the animation that the player was sent. The result is shared, so do not modify it."""
        if self._player_payload is None:
            self._player_payload = json.loads(self._get_player_data()["payload"])
        return self._player_payload

    @property
    def player_view(self):
        """The player's display state: its title, layout, verdict and paused iteration."""
        return self._get_player_data()["view"]

    def _get_verdict(self):
        return self.player_view["verdict"] if self._player else {}

    @property
    def frame_times(self):
        """The playback time of each frame, in seconds."""
        return np.array(self.get_player_payload()["times"])

    @property
    def narration(self):
        """The sentence of each frame."""
        payload = self.get_player_payload()
        return [" ".join(payload["sentences"][index]) for index in payload["sentence_indices"]]

    @property
    def model_formula(self):
        """The terms, weights and bias of the formula that the player shows."""
        return self.get_player_payload()["model"]

    @property
    def panel_titles(self):
        """The titles of the player's panels."""
        return [panel["title"] for panel in self.get_player_payload()["panels"]]

    def _find_panel(self, title):
        (panel,) = (panel for panel in self.get_player_payload()["panels"] if panel["title"] == title)
        return panel

    def get_panel(self, title, frame=-1):
        """Return the player's panel `title` as it is drawn at the index `frame`."""
        return Chart.from_player_panel(self._find_panel(title), frame)

    def get_menu_selections(self, title):
        """Return the selected option of each menu of the panel `title`."""
        return [menu["options"][menu["selected_index"]] for menu in self._find_panel(title)["menus"]]

    def get_readout(self, name):
        """Return the numbers that the player shows under `name`, one row per frame."""
        payload = self.get_player_payload()
        if name == "Iteration":
            texts = map(str, payload["iterations"])
        elif name == "w":
            texts = map(",  ".join, zip(*(term["w"] for term in self.model_formula["terms"]), strict=True))
        elif name == "b":
            texts = self.model_formula["b"]
        else:
            texts = payload["readout"][name]
        return np.squeeze([parse_numbers(text.replace("− ", "−")) for text in texts])

    def send_player_event(self, event, value):
        """Send an event as the player's JavaScript does."""
        return self._run(build_component_event(self.app_test, self._player.id, event, value))

    def go_to_iteration(self, text):
        """Type `text` into the player's iteration box."""
        return self.send_player_event("at", text)

    def select_menu_option(self, menu, option):
        """Select `option` in the panel menu with the name `menu`."""
        panels = self.get_player_payload()["panels"]
        (options,) = (entry["options"] for panel in panels for entry in panel["menus"] if entry["name"] == menu)
        return self.send_player_event("menu", {"name": menu, "selected_index": options.index(option)})

    def click_panel(self, title, x, y):
        """Click the panel `title` at the data coordinates (x, y)."""
        panel = self.get_panel(title)
        left, right = panel.get_axis_range("x")
        bottom, top = panel.get_axis_range("y")
        return self.send_player_event("click", [(x - left) / (right - left), (y - bottom) / (top - bottom)])
