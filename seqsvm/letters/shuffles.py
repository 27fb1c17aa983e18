"""Shuffles that keep a sequence's composition, and nothing else of it."""

from collections import defaultdict
from itertools import pairwise
from random import Random

from seqsvm.letters.residues import residues


def shuffled(sequence: str, kind: str, seed: int) -> str:
    """A shuffle of a sequence's residues. It depends only on them and on the seed.

    DNA keeps its count of each pair of neighbours, since CG is rare and AA common whatever a sequence does.
    A protein keeps its first residue, or the methionine that most begin with would give the real ones away.

    >>> shuffled("acgtacgaagt", "dna", 0), shuffled("MKVLAAGIW*", "protein", 0)
    ('AGACGTAACGT', 'MWKLIGVAA')
    """
    sequence = residues(sequence, kind)
    random = Random(f"{seed} {sequence}")
    if kind == "dna":
        return _with_the_same_pairs(sequence, random)
    rest = list(sequence[1:])
    random.shuffle(rest)
    return sequence[:1] + "".join(rest)


def _with_the_same_pairs(sequence: str, random: Random) -> str:
    """One of the sequences with the same ends and pairs of neighbours, each as likely as any other.

    Take the letters as nodes, and each pair as an edge. Such a sequence is then an Euler path. A walk uses
    every edge exactly when the edges by which it last leaves each letter form a tree that leads to the
    final letter, so that tree is drawn first, and the other edges go in any order (Altschul and Erickson).
    """
    if not sequence:
        return sequence
    exits: dict[str, list[str]] = defaultdict(list)
    for letter, following in pairwise(sequence):
        exits[letter].append(following)

    last_exits = _random_tree(exits, sequence[-1], random)
    for letter, last_exit in last_exits.items():
        exits[letter].remove(last_exit)
    for edges in exits.values():
        random.shuffle(edges)
    for letter, last_exit in last_exits.items():
        exits[letter].insert(0, last_exit)  # edges are taken from the end

    path = [sequence[0]]
    while exits[path[-1]]:
        path.append(exits[path[-1]].pop())
    return "".join(path)


def _random_tree(exits: dict[str, list[str]], root: str, random: Random) -> dict[str, str]:
    """For each letter but the root, the next on its way there. It is Wilson's loop-erased random walk."""
    towards_root: dict[str, str] = {}
    in_tree = {root}
    for start in exits:
        letter = start
        while letter not in in_tree:  # on coming back to a letter, a new choice erases the loop
            towards_root[letter] = random.choice(exits[letter])
            letter = towards_root[letter]
        letter = start
        while letter not in in_tree:
            in_tree.add(letter)
            letter = towards_root[letter]
    return towards_root
