"""What a paper or a README prints, tested against the results. Claims are parsed, never run."""
