"""Pages on which something pushed the rest down, or let it come up.

`matching` cuts each image into marks and finds where each one went. `steps` finds where the displacement
changes, and says what happened there. `leftovers` explains the other changes, and `regions` joins the three.
"""
