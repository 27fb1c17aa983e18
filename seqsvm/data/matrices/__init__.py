"""Matrices in files, always with ids: kernel values, and users' own vectors.

A `.npz` file and a table hold their ids. A `.npy` or LIBSVM file `NAME` has them beside it, one to a line,
in `NAME.ids` and, if the columns' differ from the rows', in `NAME.column_ids`. LIBSVM trains on a whole
file, so there the rows that follow the training items' go in `NAME.t`. Its classes are whole numbers,
so `NAME.labels` says what each stands for.
"""
