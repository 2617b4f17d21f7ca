"""Probes with a known truth, planted on real images. Each set of images is a series of five tracks.

`series` names the sets, `survey` chooses a folder's images, and `places` finds room on one. `form` is what
all probes share. `codes`, `targets` and `changes` are the probes, each with its oracle.
"""
