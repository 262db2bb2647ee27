"""Football's parts of the command and the page."""
