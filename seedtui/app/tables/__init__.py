"""What the long lists show: columns that can be drawn, sorted, filtered and taken away."""
