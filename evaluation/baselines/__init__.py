"""Other published methods. Each gives every received message a probability when it arrives."""
