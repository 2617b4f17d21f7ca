"""The first layer: an answer that is declared, and is a value and nothing else.

`finding` finds the declaration. `values`, `places` and `records` read what it holds.
"""
