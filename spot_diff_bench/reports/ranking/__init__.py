"""Any number of runs in one table, and on one sheet: what `sweep` and `compare` end in."""
