"""What training tools write. `known.py` lists the trackers."""
