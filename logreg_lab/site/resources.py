"""The scripts and data files that the pages load.

Each is named after its content, so a browser's cache never combines the files of two exports.
"""

import base64
import gzip
from typing import Any

from logreg_lab.animation.payload import encode_json
from logreg_lab.site.manifest import compute_digest

_NAME_DIGEST_LENGTH = 16
_COMPRESSION_LEVEL = 6
DATA_DIRECTORY = "data"
ASSET_DIRECTORY = "assets"


class Resources(dict[str, bytes]):
    """The content of each file, by its path in the site."""

    def add_script(self, name: str, script: str) -> str:
        """Add `script`, and return its path."""
        return self._add_file(f"{ASSET_DIRECTORY}/{name}-", script.encode())

    def add_data(self, value: Any) -> str:
        """Add `value` for `loadData` in frontend/site/loading.js, and return its path. It may contain `msgspec.Raw`.

        The JSON is compressed here, because a plain file server does not do that. It is wrapped in a script, because a
        page that is opened from a disk or in a sandboxed frame may load scripts but not fetch files.
        """
        compressed = gzip.compress(encode_json(value).encode(), _COMPRESSION_LEVEL, mtime=0)
        script = b'document.currentScript.dataset.gzip = "%b";\n' % base64.b64encode(compressed)
        return self._add_file(f"{DATA_DIRECTORY}/", script)

    def _add_file(self, path_prefix: str, content: bytes) -> str:
        path = f"{path_prefix}{compute_digest(content)[:_NAME_DIGEST_LENGTH]}.js"
        self[path] = content
        return path
