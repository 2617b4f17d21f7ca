"""The second layer: an answer that is given in sentences, or that corrects a declared one.

Each kind of answer has a module. `weighing` and `cues` hold what they share. Add no rule that reads more:
where a reply is misread, make it give no answer.
"""
