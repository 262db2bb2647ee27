"""The page's own files."""

import mimetypes
from pathlib import Path

from bordsport.scripts.page import app
from tests.scripts.page.client import connect

TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def test_the_media_types_are_not_the_systems():
    for suffix in TYPES:
        mimetypes.add_type("text/plain", suffix)  # as a Windows registry may
    with connect() as client:
        for file in Path(app.__file__).with_name("static").iterdir():
            assert client.get(f"/{file.name}").headers["content-type"].partition(";")[0] == TYPES[file.suffix]
