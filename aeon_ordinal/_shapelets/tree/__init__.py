"""The shapelet tree: finding a node's best split, growing the tree and walking it."""
