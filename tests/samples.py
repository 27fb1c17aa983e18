"""Small generated data sets with a known answer."""

import numpy as np

AMINO_ACIDS = list("ACDEFGHIKLMNPQRSTVWY")
TOPICS = {
    "farm": ["wheat", "barley", "harvest", "tractor", "soil", "grain"],
    "money": ["bank", "loan", "rates", "credit", "bond", "profit"],
    "ships": ["port", "cargo", "tanker", "vessel", "dock", "freight"],
}
FILLER = ["the", "said", "today", "report", "week", "new", "after", "more", "some", "people", "town", "year"]
MOTIFS = {"kinase": "WHCMKYDF", "channel": "GPNQRTEV", "other": ""}


def sentence(rng, topics, noise=0.0):
    every = [word for words in TOPICS.values() for word in words]
    words = [
        rng.choice(every if rng.random() < noise else TOPICS[topic]) for topic in topics for _ in range(4)
    ]
    return " ".join(rng.permutation([*words, *rng.choice(FILLER, 6)]))


def documents(count=90, seed=0, noise=0.0, classes=3):
    rng = np.random.default_rng(seed)
    labels = [list(TOPICS)[n % classes] for n in range(count)]
    return {"content": [sentence(rng, [label], noise) for label in labels], "label": labels}


def tagged_documents(count=120, seed=0, noise=0.0):
    rng = np.random.default_rng(seed)
    labels = [[topic for topic in TOPICS if rng.random() < 0.35] for _ in range(count)]
    return {"content": [sentence(rng, topics, noise) for topics in labels], "label": labels}


def protein(rng, motif="", length=50):
    residues = "".join(rng.choice(AMINO_ACIDS, length))
    place = rng.integers(length)
    return residues[:place] + motif + residues[place:]


def proteins(count=60, seed=0):
    rng = np.random.default_rng(seed)
    labels = [list(MOTIFS)[n % 3] for n in range(count)]
    return {"content": [protein(rng, MOTIFS[label]) for label in labels], "label": labels}


def mutated(rng, sequence, rate, letters=AMINO_ACIDS):
    """Each letter is drawn afresh with probability `rate`."""
    return "".join(rng.choice(letters) if rng.random() < rate else letter for letter in sequence)


def families(count=6, size=4, seed=0, length=80, letters=AMINO_ACIDS):
    """Unrelated families of close homologues. Two families share each label, so only homology tells it."""
    rng = np.random.default_rng(seed)
    founders = ["".join(rng.choice(letters, length)) for _ in range(count)]
    members = [(family, member) for member in range(size) for family in range(count)]
    return {
        "id": [f"f{family}m{member}" for family, member in members],
        "content": [mutated(rng, founders[family], 0.1, letters) for family, _ in members],
        "label": [f"class{family // 2}" for family, _ in members],
    }


SITE = "CCACCAGGGGGCGC"


def taxa(families=4, copies=6, seed=0):
    """DNA that has drifted apart in a tree: each family has three genera, and each genus three species."""
    rng, bases, content, labels = np.random.default_rng(seed), list("ACGT"), [], []
    for family in range(families):
        founder = "".join(rng.choice(bases, 150))
        for genus in range(3):
            ancestor = mutated(rng, founder, 0.1, bases)
            for species in range(3):
                strain = mutated(rng, ancestor, 0.05, bases)
                content += [mutated(rng, strain, 0.01, bases) for _ in range(copies)]
                labels += [f"f__{family}; g__{genus}; s__{species}"] * copies
    return {"content": content, "label": labels}


def sites(count=60, seed=0):
    """Short DNA sequences that all hold `SITE`."""
    rng = np.random.default_rng(seed)
    flanks = ["".join(rng.choice(list("ACGT"), 26)) for _ in range(count)]
    return [flank[: n % 26] + SITE + flank[n % 26 :] for n, flank in enumerate(flanks)]


def write_csv(path, columns):
    rows = zip(columns["content"], columns["label"], strict=True)
    lines = [
        f"d{n},{text},{label if isinstance(label, str) else '|'.join(label)}"
        for n, (text, label) in enumerate(rows)
    ]
    path.write_text("\n".join(["id,text,label", *lines, ""]))
    return path


def write_fasta(path, columns):
    rows = zip(columns["content"], columns["label"], strict=True)
    path.write_text(
        "".join(f">p{n} family={label}\n{residues}\n" for n, (residues, label) in enumerate(rows))
    )
    return path


TEXT_STAGES = {
    "features": {"counts": {"type": "words"}, "tfidf": {"type": "tfidf", "input": "counts"}},
    "kernels": {"linear": {"type": "linear", "input": "tfidf"}},
}


def text_pipeline(train, test=None, **svm):
    """One linear SVM, named svm."""
    data = {"train": train} | ({} if test is None else {"test": test})
    return {"data": data, **TEXT_STAGES, "models": {"svm": {"type": "svm", "input": "linear", **svm}}}


def read_scores(path):
    """A run's scores table: its rows by column name, and the scores as an array."""
    header, *rows = (line.split("\t") for line in path.read_text().splitlines())
    columns = dict(zip(header, zip(*rows, strict=True), strict=True))
    scores = [cells for name, cells in columns.items() if name.startswith("score:")]
    return columns, np.array(scores, dtype=float).T
