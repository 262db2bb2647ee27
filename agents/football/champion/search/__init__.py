"""The compiled beam search over one turn of Football."""
