"""Pictures as lines of text. Plain functions of numbers and a size, with no widget in them."""
