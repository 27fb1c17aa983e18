import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqsvm.letters.alphabets import BREAK, LETTERS, LetterSettings
from seqsvm.letters.residues import has_no_layout, residues, without_layout

SEQUENCES = st.text("ACGTUMKXacgtu*-. \t\n\x1f\xa0\u3000\ufeff09#;?é", max_size=20)


@pytest.mark.parametrize(
    ("sequence", "alphabet", "expected"),
    [
        ("  1 mkv-l..A\n 11 XU*", "protein", "MKVLAXU"),
        ("MK*VL* -*\n", "protein", "MK*VL"),
        ("\ufeffacgu\xa0N", "dna", "ACGTN"),
        ("--", "dna", ""),
        (" Rule 34-b. ", "text", " Rule 34-b. "),
    ],
)
def test_residues_by_hand(sequence, alphabet, expected):
    assert residues(sequence, alphabet) == expected


@given(SEQUENCES, st.sampled_from(["protein", "dna"]))
def test_the_compiled_encoder_reads_the_same_residues(sequence, alphabet):
    expected = [LETTERS[alphabet].find(letter) for letter in residues(sequence, alphabet)]
    assert LetterSettings(alphabet=alphabet).encode([sequence]).codes.tolist() == [*expected, BREAK]


@given(st.lists(SEQUENCES, max_size=4))
def test_only_white_space_and_numbers_are_layout(sequences):
    expected = ["".join(c for c in each if not (c.isspace() or c.isdigit())) for each in sequences]
    assert list(map(without_layout, sequences)) == expected


@pytest.mark.parametrize("character", " \t\n\xa009#;")
def test_the_quick_test_sees_layout_and_comments(character):
    assert has_no_layout("mk-V.L*")
    assert not has_no_layout(f"MKV{character}L")
