"""Which CSS property a change looks like. `guessing` always has an answer, and `naming` only a sure one."""
