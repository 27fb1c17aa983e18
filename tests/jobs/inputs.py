"""Small made-up files, of the kinds that the manual's jobs start from."""

from pathlib import Path

import numpy as np
import pandas as pd

from tests import samples

BASES = list("ACGT")
TEAMS = {
    "billing": "invoice refund charge payment receipt card overcharged subscription price discount",
    "shipping": "parcel courier delivery tracking warehouse package address late customs lost",
    "technical": "password login crash error install update screen browser sync timeout",
    "other": "newsletter webinar partnership vacancy sponsor survey holiday greetings conference press",
}
COURTESIES = "hello please thanks help today again my the about with still regards"


def tickets(count, seed=0):
    """A help desk's export. Three words of a message are its team's, and one may be any team's."""
    rng = np.random.default_rng(seed)
    every_word = " ".join(TEAMS.values()).split()
    rows = []
    for number in range(count):
        team = list(TEAMS)[number % len(TEAMS)]
        own, polite = rng.choice(TEAMS[team].split(), 3), rng.choice(COURTESIES.split(), rng.integers(7))
        message = " ".join(rng.permutation([*own, *polite, rng.choice(every_word)]))
        opened = np.datetime64("2025-01-01") + number // 4
        rows.append({"ticket": f"T{seed}-{number}", "opened": str(opened), "message": message, "team": team})
    return pd.DataFrame(rows)


def random_sequence(rng, length, letters=samples.AMINO_ACIDS):
    return "".join(rng.choice(letters, length))


def enzymes(functions, per_family, seed):
    """(function, protein) pairs. Each function has five remote families, the same for any `seed`."""
    fixed, rng = np.random.default_rng(0), np.random.default_rng(seed)
    found = []
    for function in functions:
        ancestor = random_sequence(fixed, 120)
        for _ in range(5):
            founder = samples.mutated(fixed, ancestor, 0.35)
            found += [(function, samples.mutated(rng, founder, 0.1)) for _ in range(per_family)]
    return found


def peak(rng):
    """A hundred bases, with the binding site somewhere among them."""
    flanks = random_sequence(rng, 100 - len(samples.SITE), BASES)
    place = rng.integers(len(flanks))
    return flanks[:place] + samples.SITE + flanks[place:]


PARENT = "MTYKLILNGKTLKGETTTEA"
HYDROPHOBIC = "AFILMVWY"
BURIED = (3, 5, 7, 12)


def fitness(mutations):
    """A buried site needs a hydrophobic residue, and position 10 gains by one. Other sites do not matter."""
    total = 1.0
    for mutation in mutations.split(":"):
        position, hydrophobic = int(mutation[1:-1]), mutation[-1] in HYDROPHOBIC
        if position in BURIED and not hydrophobic:
            total -= 1.0
        if position == 10 and hydrophobic:
            total += 1.0
    return total


def single_mutants():
    return [
        f"{old}{position}{new}"
        for position, old in enumerate(PARENT, 1)
        for new in samples.AMINO_ACIDS
        if new != old
    ]


def write_fasta(path, records):
    Path(path).write_text("".join(f">{header}\n{sequence}\n" for header, sequence in records.items()))


def reuters_stories(count):
    """Stories in the SGML of Reuters-21578, of which every third is in the test set."""
    names = {"farm": "wheat", "money": "interest", "ships": "ship"}
    stories, written = samples.tagged_documents(count), []
    for number, (text, topics) in enumerate(zip(stories["content"], stories["label"], strict=True)):
        listed = "".join(f"<D>{names[topic]}</D>" for topic in topics)
        written.append(
            f'<REUTERS TOPICS="YES" LEWISSPLIT="{"TRAIN" if number % 3 else "TEST"}" NEWID="{number}">\n'
            f"<TOPICS>{listed}</TOPICS>\n<TEXT><TITLE>NEWS</TITLE><BODY>{text}</BODY></TEXT>\n</REUTERS>\n"
        )
    return "".join(written)
