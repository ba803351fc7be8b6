"""The numerics behind the feature transformers, on packed series."""
