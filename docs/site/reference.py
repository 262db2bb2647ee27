"""Writes the site's reference as Markdown, from the docstrings of the public names and from the commands' help."""

import inspect
import re
import subprocess
import sys

from .public_names import MODULES, SECTIONS, find, quoted, result_class, rows

TABLE = re.compile(r"(?:^\|.*\n)+", re.MULTILINE)
PYTHON_INTRODUCTION = """\
# Python reference

This page has the docstring of every [public name](api.md). Some conventions hold throughout.

- `game` is `"hockey"`, `"football"`, or a game from `make_game`.
- `**rules` are the game's [rule options](glossary.md#rule-option), such as `periods=1`.
- Square brackets give an array's shape. N is the number of matches in a batch, F is the length of a
  [flat observation](glossary.md#flat-observation), and A is the number of actions.
- The attributes of what the functions return are in the [results reference](results-reference.md).
"""
RESULTS_INTRODUCTION = """\
# Results reference

This page lists the attributes of the objects that [the public functions](python-reference.md) return. Their classes are
private, so each has a description in place of a name. An interval is a pair of numbers, with the lower first.
"""


def reference_pages() -> dict[str, str]:
    """Return the text of each page of the reference, by the file name that it takes beside api.md."""
    return {
        "python-reference.md": "\n".join([PYTHON_INTRODUCTION, *map(_module_section, MODULES)]),
        "results-reference.md": "\n".join(
            [RESULTS_INTRODUCTION, *(_result_section(*row) for row in rows(SECTIONS["Results"]))]
        ),
        "command-reference.md": _commands_page(),
    }


def _module_section(module: str) -> str:
    """Return a module's section of api.md, with an entry in place of each row of its tables."""
    entries = TABLE.sub(lambda table: "\n".join(_entry(module, *row) for row in rows(table[0])), SECTIONS[module])
    return f"## `{module}`\n\n```{{py:module}} {module}\n```\n{entries}"


def _entry(module: str, name: str, gives: str) -> str:
    """Return the entry for one public name: its signature, its docstring and what api.md says that it gives."""
    (signature,) = quoted(name)
    found = find(module, signature.partition("(")[0])
    if not callable(found):
        return f"````{{py:attribute}} {signature}\n{gives}\n````\n"
    # A class inherits no docstring here, since that of a base class would describe something else.
    docstring = found.__doc__ if inspect.isclass(found) else inspect.getdoc(found)
    if not docstring:
        raise SystemExit(f"{module}.{signature} is public, and needs a docstring")
    kind = "class" if inspect.isclass(found) else "function"
    text = _as_markdown(inspect.cleandoc(docstring))
    if "](" in gives or "`" in gives:  # Without a link or a name, the list's few words add nothing to the docstring.
        text += f"\n\n**Gives:** {gives}"
    return f"````{{py:{kind}}} {signature}\n{text}\n````\n"


def _as_markdown(docstring: str) -> str:
    """Turn a docstring's sections `Args` and `Raises` into lists. The rest of it is Markdown already."""
    text = docstring.replace("Args:\n", "**Arguments:**\n").replace("Raises:\n", "**Raises:**\n")
    return re.sub(r"^    (\w+): ", r"- `\1`: ", text, flags=re.MULTILINE)


def _result_section(label: str, attributes: str) -> str:
    """Return a result's docstring, and a table of its attributes with the comment that each has in the source."""
    result = result_class(label)
    comments = dict(re.findall(r"^    (\w+): .*?  # (.*)", inspect.getsource(result), re.MULTILINE))
    if bare := [name for name in quoted(attributes) if name not in comments]:
        raise SystemExit(f"{result.__name__} is a public result, and needs a comment on {', '.join(bare)}")
    lines = [f"## {label}", "", str(inspect.getdoc(result)), "", "| Attribute | Meaning |", "|---|---|"]
    lines += [f"| `{name}` | {comments[name]} |" for name in quoted(attributes)]
    return "\n".join(lines) + "\n"


def _commands_page() -> str:
    """Return the help of every command, as Typer itself writes it in Markdown."""
    command = ["typer", "bordsport.scripts.cli", "utils", "docs", "--name", "bordsport", "--title", "Command reference"]
    page = subprocess.check_output([sys.executable, "-X", "utf8", "-m", *command], encoding="utf-8")
    # Typer's lists of subcommands cut each description short, and the site has a table of contents in their place.
    return re.sub(r"\*\*Commands\*\*:\n\n(?:\* .*\n)+", "", page)
