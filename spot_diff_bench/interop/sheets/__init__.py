"""A user's sheet and photos, made into a dataset.

`reading` turns a file into rows of `cells`, whose `columns` are found by name. `truths` reads the answers,
`photos` the images, and `build` joins them and writes the folder.
"""
