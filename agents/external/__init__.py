"""Other people's agents: a function, an object with `act`, an SB3 model, or the name of one. Loading them runs code."""
