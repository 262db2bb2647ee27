"""Sphinx's settings for the documentation site, which build.py makes."""

from pygments.lexers import TextLexer
from sphinx.application import Sphinx

project = html_title = "bordsport"
extensions = ["myst_parser"]
nitpicky = True

# Read the Markdown as a repository's viewer does: every heading is an anchor, and quotes and dashes stay as typed.
myst_heading_anchors = 6
myst_enable_extensions = ["html_image"]
smartquotes = False
highlight_language = "text"

add_module_names = False
toc_object_entries_show_parents = "all"

html_theme = "furo"
html_favicon = "../../scripts/page/static/icon.svg"
html_static_path = ["style.css"]
html_css_files = ["style.css"]
html_copy_source = html_show_copyright = html_use_index = html_domain_indices = False


def setup(app: Sphinx) -> None:
    """Show CSV samples as plain text, since Pygments does not know that language and would warn."""
    app.add_lexer("csv", TextLexer)
