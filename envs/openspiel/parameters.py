"""Rule options as OpenSpiel's game parameters, which can only be flags, numbers and text."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote

from ..core.checks import InputError, short


def as_parameters(options: Mapping[str, Any]) -> dict[str, Any]:
    """None is empty text. Other data is JSON, percent-encoded, since commas and brackets divide a game's string."""
    return {
        name: value if isinstance(value, int) else "" if value is None else quote(json.dumps(value), safe="")
        for name, value in options.items()
    }


def as_options(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The way back. Users may also give plain JSON, and any other text is a file's path."""
    return {name: _read(name, value) if isinstance(value, str) else value for name, value in parameters.items()}


def _read(name: str, text: str) -> Any:
    data = unquote(text) if text.startswith("%") else text
    if not data.lstrip().startswith(("[", "{")):
        return text or None
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        raise InputError(f"{name} is not valid JSON ({error}); a path like {short(text)} begins with ./") from None
