"""Classification down a tree of classes, on plain arrays."""
