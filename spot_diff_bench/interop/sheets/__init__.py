"""A user's sheet and photos, made into a dataset.

`sheets` and `coco` read a file into rows, whose `columns` are found by name. `cells` and `truths` read the
values, `photos` the images, and `build` joins them and writes the folder.
"""
