"""What the compiled engines share: matches as records, the log of events, chance, and the Game that runs kernels."""
