"""The screens: the start, a run, and those that ask or explain."""
