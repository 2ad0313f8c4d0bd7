"""What a finished link costs to open, and a change of view to follow."""
