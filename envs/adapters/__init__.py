"""The environments of other libraries, each written once for any game."""
