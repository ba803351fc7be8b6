"""T-Rep: the network, its losses and its training. Importing these needs torch."""
