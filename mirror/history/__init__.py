"""Earlier states of a copy: which there are, and how two of them differ."""
