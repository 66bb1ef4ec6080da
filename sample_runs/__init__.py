"""Runs made by `make samples`, installed as the package `seedtui_samples`."""
