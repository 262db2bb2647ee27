"""What every agent shares: the base class, the catalog of each game's agents, and the measure of luck."""
