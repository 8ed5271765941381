"""Records and algorithms. No I/O and no clock."""
