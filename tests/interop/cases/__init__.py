"""Real programs against `klamm serve`."""
