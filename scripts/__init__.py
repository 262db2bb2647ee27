"""The command line and the page's server."""
