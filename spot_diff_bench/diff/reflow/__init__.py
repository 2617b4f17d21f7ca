"""Pages on which something pushed the rest down, or let it come up.

`marks` cuts each image into marks, `matching` finds where each one went, `steps` finds where the
displacement changes, and `causes` says what happened there. `leftovers` explains the other changes.
"""
