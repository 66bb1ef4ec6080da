"""Tables with a row for each test item. They are folded to a row for each trial, and read on."""
