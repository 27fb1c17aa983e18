"""What people write in the place of a sequence: modified peptides, and things that are no sequence at all.

Nearly every letter is an amino acid, so a kernel would score any of these without complaint.
"""

import re
from string import ascii_letters

from seqsvm.letters.residues import GAPS, STOP

_TAG = r"""
      \[ (?: [^\[\]] | \[ [^\[\]]* \] )++ \] (?!\d)    # M[+15.995], [Acetyl]-
    | \( (?: [^()] | \( [^()]* \) )++ \) (?!\d)        # M(UniMod:35), M(Oxidation (M)); not (GGS)3
    | \{ [^{}]++ \}
    | ^_?n(?=\[) | (?<=[A-Z\]])c(?=\[[^\[\]]++\]$)     # the termini of n[43]PEPTIDEc[17]
    | \s\+\s [A-Z]++ \( [^()]++ \)                     # IEDB's PEPTIDE + OX(M5)
    | \+ \d*+ \. \d*+ | \+ \d++ | (?<=[A-Z]) - \d++ \. \d++    # M+15.995
    | ^(?: Ac | Acetyl | Biotin | FITC | Fmoc | Boc | pGlu | H2N | NH2 | 5['\u2032] ) -
    | ^H- (?= .+ -(?: OH | NH2 )$ )
    | -(?: NH2 | CONH2 | COOH | OH | amide | 3['\u2032] )$
    | /[35i] [A-Za-z0-9-]{2,20}+ /                     # an oligonucleotide's /5Phos/
    | (?<=[A-Z\])_]) /\d$                              # a charge
"""
_TAGS = re.compile(_TAG, re.VERBOSE)
_MODIFIED = re.compile(rf"(?: {_TAG} | [A-Z_.-] )++", re.VERBOSE)
_FLANKED = re.compile(r"([A-Z-]\.)([A-Z]{5,})(\.[A-Z-])")
"""`K.PEPTIDE.R` has the residues that were on either side of the peptide."""
_UNDERSCORED = re.compile(r"_([A-Za-z]+)_")

LONGEST_NAME = 50
"""A longer run of letters is too long for a word or a name, and so is a sequence in any case."""
_RESIDUE_BYTES = (ascii_letters + GAPS + STOP + "?~").encode()
_THREE_LETTERS = "Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val"
_THREE_LETTER_CODES = re.compile(
    rf"(?:{_THREE_LETTERS}){{3}}|(?i:(?:{_THREE_LETTERS})[- ]){{2}}(?i:{_THREE_LETTERS})\b"
)
_FILE_NAME = re.compile(
    r"(?!.*\.\.\w).{1,200}\.(fa|faa|fna|fas|fq|gb|gbk|gz|aln|sto|seq|pep|pdb|(?i:fast[aq]|txt|[ct]sv|xlsx?|jsonl?|zip))"
)
_WORD = re.compile(r"[^\W\d_]+")
_NUMBER_IN_A_WORD = re.compile(r"(?<=[A-Za-z_])\d+|(?<!\d)\d++(?=[A-Za-z])")
_MUTATION = re.compile(r"(p\.)?[A-Z]([a-z]{2})?\d+[A-Z*]")


def is_plain_sequence(text: str) -> bool:
    """A quick test that nearly every sequence passes. True means that it needs no closer look.

    >>> is_plain_sequence("MKVL"), is_plain_sequence("mk-vl*" * 20), is_plain_sequence("MetLys" * 20)
    (True, True, False)
    """
    written = text.encode(errors="replace")
    if len(written) <= LONGEST_NAME:
        return written.isalpha() and written.isupper()
    letters = written if written.isalpha() else written.translate(None, (GAPS + STOP).encode())
    return letters.isalpha() and not text[:3].istitle() and not text.endswith("OH")


def without_tags(text: str) -> tuple[str, list[str]]:
    """A modified peptide's residues, and the tags that were set aside.

    >>> without_tags("_AM(Oxidation (M))C[+57.02]K_")
    ('AMCK', ['(Oxidation (M))', '[+57.02]'])
    """
    tags = _TAGS.findall(text) if _may_have_tags(text) else []
    residues = _TAGS.sub("", text) if tags else text
    if flanked := _FLANKED.fullmatch(residues):
        return flanked[2], [flanked[1], *tags, flanked[3]]
    if underscored := _UNDERSCORED.fullmatch(residues):
        return underscored[1], tags
    return residues.strip(GAPS) if tags else text, tags


def if_modified(text: str) -> str:
    """The residues of what is evidently a modified peptide. Any other text is returned as it is."""
    if is_plain_sequence(text) or not _MODIFIED.fullmatch(text):
        return text
    residues, _ = without_tags(text)
    return residues if len(residues) >= 4 else text


def _may_have_tags(text: str) -> bool:
    """A quick test, as the search for tags is slow."""
    has_bracket = "(" in text or "[" in text or "{" in text
    return has_bracket or "+" in text or "/" in text or ("-" in text and not is_plain_sequence(text))


def what_else(text: str) -> str | None:
    """What a text is, if it is evidently not a sequence. Tags have been set aside, but not its layout.

    >>> what_else("V39I:D40W"), what_else("new.fasta"), what_else("Not Found"), what_else("1 mkvla agiwh")
    ('a name of mutations', "a file's name", 'words', None)
    """
    text = text.strip()
    if text.startswith(">"):
        return "a FASTA record with its header"
    if _THREE_LETTER_CODES.match(text):
        return "in three-letter codes"
    if _FILE_NAME.fullmatch(text):
        return "a file's name"
    others = text.encode(errors="replace").translate(None, _RESIDUE_BYTES).decode()
    if not others and (len(text) > 30 or text.isupper()):
        return None
    letters = sum(map(len, _WORD.findall(text)))
    # Position numbers are ten or more residues apart.
    if letters < 10 * len(_NUMBER_IN_A_WORD.findall(text)):
        return "a name of mutations" if _MUTATION.match(text) else "an id or a code"
    if is_prose(text):
        return "words"
    symbols = sum(not (each.isspace() or each.isdecimal() or each == "\ufeff") for each in others)
    if 20 * symbols > letters and (symbols > 1 or not text.isupper()):
        return "other text"
    return None


def is_prose(text: str) -> bool:
    """Whether it is words, and not residues in blocks.

    >>> is_prose("Please try again later."), is_prose("rate limit exceeded"), is_prose("61 mkvlaagiwh de")
    (True, True, False)
    """
    words = [word for chunk in text.split() if (word := "".join(_WORD.findall(chunk)))]
    letters = "".join(words).lower()
    if not letters or sum(map(letters.count, "acgtun")) >= 0.9 * len(letters):
        return False
    if len(letters) > (20 if len(words) == 1 else 12) * len(words):
        return False
    # B, J, O, U and Z are an eighth of English letters, and vowels are twice as common as in proteins.
    rare_letters = sum(map(letters.count, "bjouz")) > 0.03 * len(letters)
    many_vowels = sum(map(letters.count, "aeiou")) >= 0.3 * len(letters)
    if words[0].istitle() and len(words[0]) > 2:
        return rare_letters or many_vowels
    if len(words) == 1:
        return rare_letters and not text.isupper()
    in_blocks = all(len(word) == len(words[0]) for word in words[:-1]) and len(words[-1]) <= len(words[0])
    if in_blocks and (len(words) > 2 or len(words[0]) % 5 == 0):
        return False
    return rare_letters or (many_vowels and len(words) > 2 and not text.isupper())
