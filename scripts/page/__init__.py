"""The browser page behind `bordsport play`.

The server holds the matches and knows the rules. The scripts in `static` only show what it sends them.
"""
