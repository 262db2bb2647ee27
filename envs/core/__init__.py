"""What every game is built from: chance, batched state, observation layout, events and the Game interface."""
