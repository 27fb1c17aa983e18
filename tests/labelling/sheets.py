"""Tables on disk, by the standard library alone."""

import csv
from pathlib import Path


def write_table(name, columns):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return name


def read_sheet(name):
    with Path(name).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_sheet(name, rows):
    write_table(name, {heading: [row[heading] for row in rows] for heading in rows[0]})
