import csv
import gzip
import io
import json
from unicodedata import normalize

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from seqsvm import Error
from tests.data.reading import labels, load, rows, streamed, workbook, write, zipped

HEADER = ("id", "text", "label")
ROWS = [
    ("t1", "Please refund the café order, today", "billing"),
    ("t2", 'The "export" button; it crashes', "técnico"),
    ("t3", "I was charged twice\nthis month", "billing"),
    ("t4", "It doesn't start after the update", "técnico"),
    ("t5", "Send the invoice to Zürich", "billing"),
]


def table(cells=(HEADER, *ROWS), **dialect):
    csv.writer(text := io.StringIO(), **{"lineterminator": "\n", **dialect}).writerows(cells)
    return text.getvalue()


def objects():
    return [dict(zip(HEADER, row, strict=True)) for row in ROWS]


SAME_AS_CLEAN = {
    "clean.csv": table(),
    "semicolons.csv": table(delimiter=";"),
    "tabs.csv": table(delimiter="\t"),
    "tabs.tsv": table(delimiter="\t"),
    "bars.txt": table(delimiter="|"),
    "no-suffix": table(),
    "stated.csv": "sep=;\n" + table(delimiter=";"),
    "crlf.CSV": table().replace("\n", "\r\n"),
    "cr.csv": table().replace("\n", "\r"),
    "all-quoted.csv": table(quoting=csv.QUOTE_ALL),
    "single-quotes.csv": table(quotechar="'", quoting=csv.QUOTE_ALL),
    "backslashes.csv": table(doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL),
    "title.csv": "Tickets for March,,\nExported:,3 May,\n,,\n" + table(),
    "comments.csv": "# exported by hand\n" + table(),
    "empty-rows.csv": table([(), HEADER, (), ROWS[0], ("", "", ""), ("  ",), *ROWS[1:], ()]),
    "empty-columns.csv": table([(*row, "", "") for row in (HEADER, *ROWS)]),
    "no-header.csv": table(ROWS),
    "odd-names.csv": table([(" ID", "Text ", "LABEL"), *ROWS]),
    "own-names.csv": table([("ref", "what happened", "team"), *ROWS]),
    "reordered.csv": table([row[::-1] for row in (HEADER, *ROWS)]),
    "padded.csv": table([[f"{cell} " for cell in row] for row in (HEADER, *ROWS)]),
    "bom.csv": table().encode("utf-8-sig"),
    "utf-16.txt": table(delimiter="\t").encode("utf-16"),
    "unmarked-16.csv": table().encode("utf-16-be"),
    "not-packed.csv.gz": table(),
    "decomposed.csv": normalize("NFD", table()),
    "packed.csv.gz": gzip.compress(table().encode()),
    "one-file.zip": zipped({"export/t.csv": table(), "__MACOSX/._t.csv": "\0"}),
    "book.xlsx": workbook(HEADER, *ROWS),
    "titled.xlsx": workbook(["Tickets"], [], HEADER, *ROWS[:2], [], *ROWS[2:]),
    "sheets.xlsx": workbook(About=[["Read me first"]], Data=[HEADER, *ROWS]),
    "book-named.csv": workbook(HEADER, *ROWS),
    "lines.jsonl": "".join(json.dumps(row) + "\n\n" for row in objects()),
    "printed.txt": "\n".join(json.dumps(row, indent=2) for row in objects()),
    "array.json": json.dumps(objects(), indent=1),
}


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_same_as_clean(name, warnings):
    dataset = load(write(name, SAME_AS_CLEAN[name]))
    assert (rows(dataset), dataset.kind, warnings) == (ROWS, "text", [])
    assert rows(load(**dataset.settings.written())) == ROWS


CELLS = st.text(st.sampled_from("ab é,;\t\n\"'|\\"), min_size=1, max_size=12).map(str.strip).filter(bool)


@given(st.lists(CELLS, min_size=2, max_size=12), st.sampled_from(",;\t"), st.sampled_from([csv.QUOTE_ALL, 0]))
def test_what_the_csv_module_writes_is_read_back(texts, delimiter, quoting):
    expected = [(f"t{n}", text, "xy"[n % 2]) for n, text in enumerate(texts)]
    write("t.csv", table([HEADER, *expected], delimiter=delimiter, quoting=quoting))
    assert rows(load("t.csv", kind="text")) == expected


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("copies", [1, 200])
def test_a_row_with_more_cells_is_an_error_at_its_line(delimiter, copies):
    write("t.csv", table([HEADER, *ROWS * copies, ("t6", "one", "two", "billing")], delimiter=delimiter))
    with pytest.raises(Error, match=f"t.csv:{6 * copies + 2}: this row has 4 cells"):
        load("t.csv")


def test_of_delimiters_that_fit_equally_the_one_that_gives_numbers_wins():
    dataset = load(write("t.csv", "1,5;2,5;x\n0,5;3,5;y\n" * 9 + "1,5;2,5;x\0\n"), header=False)
    assert dataset.items.content()[:2].tolist() == [[1.5, 2.5], [0.5, 3.5]]


def test_an_unclosed_quote_is_an_error_at_its_line():
    with pytest.raises(Error, match=r"t.csv:8: a quote opens a cell"):
        load(write("t.csv", table() + 't6,"it never ends,billing\nt7,more text here,billing\n'))


def test_rows_that_are_passed_over_are_told(warnings):
    assert rows(load(write("t.csv", table([HEADER, *ROWS[:2], HEADER, *ROWS[2:], ("Total", "5")])))) == ROWS
    assert [warning.partition(",")[0] for warning in warnings] == [
        "t.csv:4 repeats the header",
        "t.csv:9: fewer than 3 cells",
        "Left out 1 item with no label: Total (t.csv:9)",
    ]


@pytest.mark.parametrize(
    "texts",
    [
        ['"Hello there my friend', "See you at noon", 'He is 6 foot 2"', "Call me back now"],
        ['"Yes" he said to me', 'A 5" disk for sale', '"Never closed at all', "The last of them"],
    ],
)
@pytest.mark.parametrize("before", [0, 600])
def test_stray_quotes_in_tsv_swallow_no_rows(texts, before):
    texts = [f"plain message number {n}" for n in range(before)] + texts
    write("t.tsv", "".join(f"{['ham', 'spam'][n % 2]}\t{text}\n" for n, text in enumerate(texts)))
    assert load("t.tsv").items.content() == texts


@pytest.mark.parametrize("encoding", ["cp1251", "koi8-r", "shift_jis"])
def test_other_encodings_can_be_named(encoding):
    expected = [("a1", "Цены на пшеницу выросли", "зерно"), ("a2", "Банк поднял свои ставки", "деньги")]
    write("t.csv", table([HEADER, *expected]).encode(encoding))
    assert rows(load("t.csv", encoding=encoding)) == expected
    with pytest.raises(Error, match=r"t.csv:2: this is not ascii"):
        load("t.csv", encoding="ascii")


def test_an_encoding_that_was_guessed_is_told(warnings):
    text = "Цены на пшеницу снова выросли на этой неделе, сообщило министерство сельского хозяйства"
    dataset = load(write("t.csv", table([HEADER, ("a", text, "x"), ("b", text, "y")]).encode("cp1251")))
    assert dataset.items.content() == [text, text]
    assert warnings == ["t.csv seems to be in cp1251; if not, set data.encoding"]


def test_a_stray_byte_far_down_is_told_by_line(warnings):
    content = table([HEADER, *[("t", "plain words " * 100, "x")] * 1000]).encode() + b"t,caf\xe9 au lait,y\n"
    assert load(write("t.csv", content)).items.content()[-1] == "café au lait"
    assert warnings[0].startswith("t.csv:1002: bytes that are not UTF-8")


@pytest.mark.parametrize("text", ["café au lait", "a £100 prize", "naïve in der Straße", "I don’t know"])
def test_a_few_windows_accents_are_read_and_the_guess_is_named(text, warnings):
    write("t.csv", f"text,label\n{text},x\nplain words here,y\n".encode("cp1252"))
    assert load("t.csv").items.content()[0] == text
    assert warnings == ["t.csv seems to be in cp1252; if not, set data.encoding"]
    assert (load("t.csv", encoding="cp1252").items.content()[0], len(warnings)) == (text, 1)


def test_a_given_encoding_is_never_overridden():
    write("t.csv", table().encode() + b"t6,caf\xe9 au lait,billing\n")
    with pytest.raises(Error, match=r"t.csv:8: this is not utf-8 text"):
        load("t.csv", encoding="utf-8")
    guessed = load("t.csv")
    assert (
        rows(guessed)
        == rows(load(**guessed.settings.written()))
        == [*ROWS, ("t6", "café au lait", "billing")]
    )


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("lines.jsonl", "skip", 1),
        ("lines.jsonl", "delimiter", ";"),
        ("lines.jsonl", "sheet", "Data"),
        ("lines.jsonl", "header", False),
        ("clean.csv", "sheet", "Data"),
        ("book.xlsx", "delimiter", ";"),
        ("book.xlsx", "encoding", "cp1251"),
        ("book.xlsx", "format", "csv"),
    ],
)
def test_a_key_that_does_nothing_for_the_format_is_named(name, key, value, warnings):
    assert rows(load(write(name, SAME_AS_CLEAN[name]), **{key: value})) == ROWS
    assert warnings == [f"data.{key} does not apply to {name}, which was read as {name.split('.')[1]}"]


def test_the_csv_modules_limit_is_left_as_it_was():
    before = csv.field_size_limit(1000)
    try:
        load(write("t.csv", table([HEADER, ("t0", "many words " * 500, "billing"), *ROWS])))
        assert csv.field_size_limit() == 1000
    finally:
        csv.field_size_limit(before)


def test_a_comma_and_a_space_is_prose_where_another_delimiter_fits_as_well():
    write("t.csv", "x;one thing, then another\ny;first this, then that\n" * 3)
    assert load("t.csv", columns={"label": 1, "content": 2}).items.content()[0] == "one thing, then another"


@pytest.mark.parametrize("delimiter", ",\t")
def test_a_very_long_cell(delimiter):
    expected = [("t0", 'many "words",\n' * 100_000 + "end", "billing"), *ROWS]
    assert rows(load(write("t.csv", table([HEADER, *expected], delimiter=delimiter)))) == expected


AS_TYPED = ["NA", "None", "no", "1", "01", "1.1", "1.10"]


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx", "t.jsonl"])
def test_labels_are_kept_as_typed_and_only_an_empty_one_is_missing(name, warnings):
    cells = [("text", "label"), *(("some words here", label) for label in [*AS_TYPED, ""])]
    values = ['"NA"', '"None"', '"no"', "1", '"01"', "1.1", "1.10", "null"]
    contents = {
        "t.csv": table(cells),
        "t.xlsx": workbook(*cells),
        "t.jsonl": "".join(f'{{"text": "some words here", "label": {value}}}\n' for value in values),
    }
    assert labels(load(write(name, contents[name]))) == AS_TYPED
    assert warnings[0].startswith("Left out 1 item with no label")


@pytest.mark.parametrize(("other", "how"), [("Spam", "case"), ("spam.", "case, spacing or punctuation")])
def test_labels_that_nearly_agree_get_a_warning(other, how, warnings):
    dataset = load(write("t.csv", f"text,label\na b c,spam\nd e f,{other}\ng h i,spam \n"))
    assert labels(dataset) == ["spam", other, "spam"]
    assert warnings[0].startswith(f"Labels that differ only in {how} are")


@pytest.mark.parametrize("mark", "|;,")
def test_joined_labels_get_a_warning_until_the_separator_is_set(mark, warnings):
    write("t.csv", table([("text", "label"), ("a b c", "Cyto"), ("d e", f"Cyto{mark} Nuc"), ("f g", "Nuc")]))
    dataset = load("t.csv", labels={"separator": mark})
    assert (labels(dataset), dataset.target.task.name, warnings) == (
        ["Cyto", "Cyto+Nuc", "Nuc"],
        "multilabel",
        [],
    )
    assert len(load("t.csv").target.categories) == 3
    assert warnings[0].endswith(f"set data.labels.separator to '{mark}'")


def test_a_mark_inside_a_label_is_no_separator(warnings):
    load(write("t.csv", table([("text", "label"), ("a b c", "Food, drink"), ("d e f", "Travel")])))
    assert not warnings


def test_json_has_lists_nested_keys_and_exact_text():
    lines = [
        '{"meta": {"id": 7}, "text": "a \\u00e9 \\ud83d", "labels": ["x", "y"]}',
        '{"meta": {"id": 8}, "Text": "b", "labels": []}',
    ]
    dataset = load(write("t.jsonl", "\n".join(lines)), columns={"id": "meta.id"})
    assert rows(dataset) == [("7", "a é ?", "x+y"), ("8", "b", "")]
    with pytest.raises(Error, match=r"t.jsonl:3: this is not valid JSON"):
        load(write("t.jsonl", "\n".join([*lines, '{"text": }'])))


def test_a_workbook_shows_numbers_as_the_sheet_does():
    book = load_workbook(
        io.BytesIO(workbook(HEADER, (7, "a b c", 1.1), (8.0, "d e f", 2), (9, "g h i", True)))
    )
    book.active["A2"].number_format, book.active["C2"].number_format = "000", "0.00"
    book.save("t.xlsx")
    assert rows(load("t.xlsx")) == [("007", "a b c", "1.10"), ("8", "d e f", "2"), ("9", "g h i", "TRUE")]


@pytest.mark.parametrize(
    "text",
    [
        "a,b,class\n0.5,-1200.25,x\n1e-3,3,y\n",
        "a;b;class\n0,5;−1200,25;x\n0,001;3;y\n",
        "a;b;class\n0,5;-1.200,25;x\n0,001;3;y\n",
        'a,b,class\n.5,"-1,200.25",x\n0.001,+3,y\n',
        "0.5\t-1200.25\tx\n0.001\t3\ty\n",
    ],
)
def test_numeric_tables(text):
    dataset = load(write("t.csv", text))
    assert (dataset.kind, labels(dataset)) == ("vectors", ["x", "y"])
    np.testing.assert_array_equal(dataset.items.content(), [[0.5, -1200.25], [0.001, 3]])


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("", "a number is missing"),
        ("n/a", "'n/a' is not a finite"),
        ("inf", "'inf' is not"),
        ("1,234", "two ways"),
    ],
)
def test_a_bad_number_is_told_by_line_and_column(cell, message):
    with pytest.raises(Error, match=f"t.csv:8, column b: .*{message}"):
        load(write("t.csv", "a;b;class\n" + "1;2;x\n3;4;y\n" * 3 + f"5;{cell};x\n"))


def test_words_among_numbers_are_left_out_only_on_request(warnings):
    write("t.csv", "a,b,remark,class\n1,2,odd,x\n3,4,,y\n")
    with pytest.raises(Error, match="most columns hold numbers, but remark does not"):
        load("t.csv")
    assert load("t.csv", kind="vectors").items.content().tolist() == [[1, 2], [3, 4]]
    assert "left out remark" in warnings[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no items"),
        (b"id,text,label\n", "holds no items"),
        (b"id,text,label\n1,,x\n2,,y\n", "every item's content is empty"),
        (b"id,text,label\n1,a b,\n2,c d,\n", "there are only items with no label"),
        (b"%PDF-1.7\n", "is a PDF"),
        (b"\xd0\xcf\x11\xe0\xa1", "save it as .xlsx"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "a Word document"),
        (workbook(HEADER, *ROWS)[:-30], "truncated or damaged"),
    ],
    ids=range(8),
)
def test_what_is_no_data_is_named(content, message):
    with pytest.raises(Error, match=f"t.csv.* {message}"):
        load(write("t.csv", content))


def test_a_single_column_keeps_its_empty_rows_at_prediction():
    write("t.csv", 'text\nthe first of them\n""\nthe last of them\n')
    assert streamed("t.csv", "text") == [("1", "the first of them"), ("2", ""), ("3", "the last of them")]


SENTENCES = ["where is my card", "the app keeps crashing", "please refund the order"]


def test_a_single_column_under_an_unfamiliar_word_is_all_items_with_a_warning(warnings):
    write("t.csv", "\n".join(["Anliegen", *SENTENCES]))
    assert [text for _, text in streamed("t.csv", "text")] == ["Anliegen", *SENTENCES]
    assert [warning.split(", but")[0] for warning in warnings] == ["t.csv:1: 'Anliegen' may be a header"]


@pytest.mark.parametrize(
    ("top", "header", "items"),
    [("Anliegen", True, 3), ("Anliegen", False, 4), ("text", None, 3), ("my card is lost", None, 4)],
)
def test_a_single_column_whose_header_is_not_in_doubt_gives_no_warning(top, header, items, warnings):
    write("t.csv", "\n".join([top, *SENTENCES]))
    assert (len(streamed("t.csv", "text", header=header)), warnings) == (items, [])
