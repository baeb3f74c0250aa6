"""Parse an HTML report."""

import base64
import io
import shlex
from html.parser import HTMLParser

import pandas as pd


class ReportPage(HTMLParser):
    """The elements, the text and the embedded downloads of a report, which is given as bytes."""

    def __init__(self, content):
        super().__init__()
        self.elements = []  # (tag, attributes)
        self.files = {}  # content by file name
        self.text_nodes = []
        self.feed(content.decode().replace("<wbr>", ""))
        self.text = " ".join(" ".join(self.text_nodes).split())

    def handle_starttag(self, tag, attribute_pairs):
        attributes = dict(attribute_pairs)
        self.elements.append((tag, attributes))
        if "download" in attributes:
            self.files[attributes["download"]] = base64.b64decode(attributes["href"].partition(",")[2])

    def handle_data(self, data):
        self.text_nodes.append(data)

    def count_tags(self, *tags):
        """Return the number of elements that have one of `tags`."""
        return sum(tag in tags for tag, _ in self.elements)

    def read_csv(self, name):
        """Return the embedded file `name`.csv, indexed by its first column."""
        return pd.read_csv(io.BytesIO(self.files[f"{name}.csv"]), index_col=0)

    @property
    def command_args(self):
        """The arguments of the command that reproduces the report."""
        (command,) = (text for text in self.text_nodes if text.startswith("logreg-lab "))
        return shlex.split(command)[1:]
