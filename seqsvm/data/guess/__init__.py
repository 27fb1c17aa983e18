"""Settling what the `data` section leaves open.

Everything that is guessed about an input is guessed here, from `Clues`, and comes back as typed settings.
The readers in `formats` and `tables` only obey those. `guess.file.open_file` is the place to start.
"""
