"""See how much of a machine-learning result was luck."""

__version__ = "0.1.0"
