"""External agents, which are other people's: their forms, the guards around them, and their time limit."""
