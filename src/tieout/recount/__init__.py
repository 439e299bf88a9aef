"""A second derivation of every feed, from the raw archive.

It repeats the pipeline's logic on purpose, and must import none of it.
"""
