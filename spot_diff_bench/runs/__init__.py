"""A run, in the order that it happens.

planning/   the settings and the cases -> the questions still to ask; nothing is spent or written
asking/     runs a plan, and stores each reply as it arrives
exchange/   the same questions and replies, where another tool does the asking
storage/    the run folder, which the others write and scoring reads
"""
