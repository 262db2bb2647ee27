"""The compiled beam search over one turn of Football. `beam.py` has its steps, and `workspace.py` its records."""
