"""The record of the files that an export wrote, by which a later export tells them from the user's own."""

import hashlib
import json
import re
from collections.abc import Mapping

MANIFEST_NAME = ".logreg-lab-site.json"
# A file at the top of the site or in one subdirectory. No path that matches can leave the site's directory.
_PATH_PATTERN = re.compile(r"([a-z]+/)?[a-z0-9-]+\.[a-z]+")

type SiteFiles = Mapping[str, bytes]  # the content at each relative POSIX path
type Manifest = dict[str, list[str]]  # the digests of the versions that an export may have left at each path


def compute_digest(content: bytes) -> str:
    """Return the hexadecimal SHA-256 digest of `content`."""
    return hashlib.sha256(content).hexdigest()


def build_manifest(files: SiteFiles) -> Manifest:
    """Return the manifest of a site that consists of `files`."""
    return {path: [compute_digest(content)] for path, content in files.items()}


def merge_manifests(first: Manifest, second: Manifest) -> Manifest:
    """Return the manifest that accepts the files of either."""
    return {path: first.get(path, []) + second.get(path, []) for path in first | second}


def serialize_manifest(manifest: Manifest) -> bytes:
    """Return the content of the manifest file."""
    return json.dumps({"exported_files": manifest}, indent=1).encode()


def parse_manifest(content: bytes) -> Manifest:
    """Parse the result of `serialize_manifest`. Raise `ValueError` for any other `content`."""
    match json.loads(content):
        case {"exported_files": dict(manifest)} if all(_is_valid_entry(*entry) for entry in manifest.items()):
            return manifest
    raise ValueError("The content is not a manifest.")


def _is_valid_entry(path: str, digests: object) -> bool:
    return isinstance(digests, list) and _PATH_PATTERN.fullmatch(path) is not None
