"""The classifier's features, apart from whatever learns from them.

Each family has ``plan``, which looks at training data and returns a dict of plain
arrays, and ``describe``, which applies such a plan to give a (case, feature) table.
Every column belongs to one shapelet or one span of time, and ``label`` says which.
"""
