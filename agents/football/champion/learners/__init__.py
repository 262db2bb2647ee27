"""What learns from the search: the value network by self-play, and a policy network by distillation."""
