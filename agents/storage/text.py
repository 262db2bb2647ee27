"""Users' text where it is shown: in a terminal, a CSV file or a chart."""


def escaped(text: str) -> str:
    """`text` on one line, with its control characters spelt out."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
