"""The second layer: an answer that is given in sentences, or that corrects a declared one.

Each module reads one kind of answer, or a few that are alike. `weighing` and `cues` hold what they share.
Add no rule that reads more: where a reply is misread, make it give no answer.
"""
