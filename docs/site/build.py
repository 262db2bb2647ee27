"""Builds the documentation site into build/site: python -m docs.site.build

The Markdown in the repository is written to be read there. This script copies it to build/site-source, adds what only
a site needs, and runs Sphinx on the copy. The README becomes the home page, and its section "The manual" gives the
navigation. Any warning fails the build, such as a broken link, a missing anchor or a page that the navigation lacks.
"""

import os
import re
import shutil
from pathlib import Path

from sphinx.cmd.build import main as sphinx_build

from .reference import reference_pages

ROOT = Path(__file__).resolve().parents[2]
# A link or a picture that leads to another file. The groups are what comes before the file's path, and the path.
LINK = re.compile(r'(\]\(|<img src=")(?!\w+:)([^)"#\s]+)')
FENCED_BLOCK = re.compile(r"(^```.*?^```)", re.MULTILINE | re.DOTALL)


class Source:
    """The folder that Sphinx reads. Each file has the same place in it as in the repository `root`."""

    def __init__(self, root: Path, folder: Path) -> None:
        self._root, self._folder = root, folder

    def add(self, path: Path) -> Path:
        """Add a file or folder of the repository, with all that it links to, and return where a link to it must lead.

        A page stays a page, a program becomes a page that shows it, and a folder becomes a page that lists its files.
        Any other file is offered as a download. A path that does not exist is left for Sphinx to report.
        """
        name = path.relative_to(self._root).as_posix()
        if path.is_dir():
            files = "".join(f"- [{file.name}]({file.name})\n" for file in sorted(path.glob("[!._]*")))
            return self.add_page(path / "index.md", _outside_navigation(f"# {name}\n\n{files}"))
        if not path.exists():
            return path
        if path.suffix == ".py":
            program = f"# {name}\n\n```python\n{path.read_text(encoding='utf-8')}```\n"
            return self.add_page(path.with_suffix(".py.md"), _outside_navigation(program))
        if name == "README.md":
            return self._root / "index.md"
        if path.suffix == ".md":
            return self.add_page(path, path.read_text(encoding="utf-8"))
        shutil.copyfile(path, self._place_for(path))
        return path

    def add_page(self, path: Path, text: str) -> Path:
        """Add a page as if the repository had it at `path`, with all that it links to, and return that path."""

        def follow(link: re.Match[str]) -> str:
            target = self.add((path.parent / link[2]).resolve())
            return link[1] + Path(os.path.relpath(target, path.parent)).as_posix()

        place = self._place_for(path)
        if not place.exists():
            place.touch()  # Pages link to each other, and this keeps `follow` from going round in a circle.
            parts = FENCED_BLOCK.split(text)
            parts[::2] = [LINK.sub(follow, prose) for prose in parts[::2]]
            place.write_text("".join(parts), encoding="utf-8")
        return path

    def _place_for(self, path: Path) -> Path:
        place = self._folder / path.relative_to(self._root)
        place.parent.mkdir(parents=True, exist_ok=True)
        return place


def _outside_navigation(page: str) -> str:
    """Mark a page as one that only links lead to, and neither the navigation nor the search."""
    return f"---\norphan: true\nnosearch: true\n---\n{page}"


def _navigation(readme: str, reference: list[str]) -> str:
    """Return Sphinx's tables of contents, one for each heading in the README's section "The manual".

    Each has the pages that the first column of the table under its heading links to. The `reference` follows api.md.
    """
    manual = readme.partition("\n## The manual\n")[2].partition("\n## ")[0]
    lines = []
    for title, table in re.findall(r"^### (.*?)\n(.*?)(?=^#|\Z)", manual, re.MULTILINE | re.DOTALL):
        first_column = "".join(re.findall(r"^\|[^|]*", table, re.MULTILINE))
        pages = re.findall(r"\]\(([^)]*\.md)\)", first_column)
        lines += ["", "```{toctree}", ":hidden:", f":caption: {title}", *pages, "```", ""]
    return "\n".join(lines).replace("docs/api.md", "\n".join(["docs/api.md", *reference]))


def build(root: Path, generated: dict[str, str]) -> int:
    """Build the site of the repository `root`, and return Sphinx's exit status.

    `generated` has the text of further pages for the folder docs, by their file names.
    """
    folder, site = root / "build" / "site-source", root / "build" / "site"
    for old in folder, site:
        shutil.rmtree(old, ignore_errors=True)
    source, readme = Source(root, folder), (root / "README.md").read_text(encoding="utf-8")
    source.add_page(root / "index.md", readme + _navigation(readme, [f"docs/{name}" for name in generated]))
    for name, text in generated.items():
        source.add_page(root / "docs" / name, text)
    for page in root.glob("docs/**/*.md"):  # Sphinx must be given a page to notice that the navigation lacks it.
        source.add(page)
    options = [
        "--quiet",
        "--fail-on-warning",
        "--conf-dir",
        Path(__file__).parent,
        "--doctree-dir",
        folder / ".doctrees",
    ]
    return sphinx_build([str(word) for word in (*options, folder, site)])


if __name__ == "__main__":
    if status := build(ROOT, reference_pages()):
        raise SystemExit(status)
    print("The site is in build/site. Open index.html there.")
