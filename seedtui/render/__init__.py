"""A Report as text, Markdown, LaTeX, CSV or JSON. Nothing here computes a statistic."""
