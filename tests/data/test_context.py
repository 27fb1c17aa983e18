"""Reading context columns."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from seqsvm.core.errors import Error
from seqsvm.data.duplicates import first_copies
from seqsvm.data.stream import read_batches, read_labelled
from tests.data.reading import as_items, load, write

TICKETS = "text;amount;plan;opened;label\nmy card broke;1.200,5;Free;13/02/2024;a\nmy card broke;n/a;NA;;b\n"
CONTEXT = {"context": ["amount", "plan", "opened"]}


def values(items):
    """Each column as a list, with None for a missing number or date."""
    return {
        name: column if isinstance(column, list) else [None if x != x else x for x in column.tolist()]
        for name, column in items.context.columns.items()
    }


def column(*cells):
    table = "text\tx\tlabel\n" + "".join(
        f"some words here\t{cell}\t{n % 2}\n" for n, cell in enumerate(cells)
    )
    return values(load(write("x.tsv", table), columns={"context": "x"}).items)["x"]


def new(content, name="new.csv", **overrides):
    reading = load(write("t.csv", TICKETS), columns=CONTEXT).reading
    (batch,) = read_batches([write(name, content)], reading, overrides)
    return values(batch.items)


def test_context_is_read_beside_the_content_and_is_no_part_of_it(warnings):
    dataset = load(write("t.csv", TICKETS), columns=CONTEXT)
    expected = {"amount": [1200.5, None], "plan": ["Free", "NA"], "opened": [datetime(2024, 2, 13), None]}
    assert values(dataset.items) == expected
    assert dataset.items.content() == ["my card broke"] * 2
    assert first_copies(dataset.items, dataset.kind).tolist() == [0, 0]
    assert values(read_labelled(["t.csv"], dataset.reading, {}).items) == expected
    assert not warnings


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["$1,200.50", "-$3", "NA"], [1200.5, -3, None]),
        (["12,5 %", "3%"], [12.5, 3]),
        (["02139", "10027"], ["02139", "10027"]),
        (["Email", "email", "chat"], ["Email", "Email", "chat"]),
        (["01/02/2024", "12/31/23 1:05 PM"], [datetime(2024, 1, 2), datetime(2023, 12, 31, 13, 5)]),
        (["01.02.2024", "31.12.2023"], [datetime(2024, 2, 1), datetime(2023, 12, 31)]),
        (["2024-03-01T09:30:00.5+05:30", "2024-03"], [datetime(2024, 3, 1, 9, 30), datetime(2024, 3, 1)]),
        (["3-Sep-24", "Tue, March 5, 2024 12:10 am"], [datetime(2024, 9, 3), datetime(2024, 3, 5, 0, 10)]),
    ],
)
def test_cells_as_people_write_them(cells, expected):
    assert column(*cells) == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/01/2024", "01/02/2024"], "x.tsv:3, column x: 01/02/2024 can be read with the day first or"),
        (["13/01/2024", "01/13/2024"], "x.tsv:3, column x: 01/13/2024 does not have the day first"),
        (["12", "1,234"], "x.tsv:3, column x: 1,234 can be read two ways"),
    ],
)
def test_a_cell_that_can_be_read_two_ways_is_named(cells, message):
    with pytest.raises(Error, match=message):
        column(*cells)


def test_stray_words_among_numbers_and_a_column_of_ids_are_named(warnings):
    assert column(1, 2, 3, "lots") == [1, 2, 3, None]
    column(*(f"name{number}" for number in range(12)))
    assert "x.tsv:5, column x: 'lots' is not a number" in warnings[0]
    assert "12 values in 12 items" in warnings[1]


def test_new_items_are_read_as_the_training_items_were(warnings):
    found = new("Opened,PLAN,text,amount\n01/02/2024,free,hi,7\nsoon,gold,hi,much\n")
    assert found == {"amount": [7, None], "plan": ["Free", "gold"], "opened": [datetime(2024, 2, 1), None]}
    assert [warning.split(" is ")[0] for warning in warnings] == [
        "new.csv:3, column amount: 'much'",
        "new.csv:3, column plan: 'gold'",
        "new.csv:3, column opened: 'soon'",
    ]


def test_context_that_new_items_lack_is_named(warnings):
    assert new("text,amount\nhi,7\n") == {"amount": [7], "plan": [""], "opened": [None]}
    assert new("just a line\n", "new.txt")["amount"] == [None]
    assert "new.csv lacks the context columns plan, opened" in warnings[0]
    assert "new.txt lacks the context columns amount, plan, opened" in warnings[1]


def test_new_items_may_have_other_names_for_their_context():
    table = "text,plan,sum,opened\nhi,NA,7,\n"
    found = new(table, columns={"context": ["opened", "sum", "plan"]})
    assert found == {"amount": [7], "plan": ["NA"], "opened": [None]}
    with pytest.raises(Error, match="lists 1 column, but the model reads amount, plan, opened"):
        new(table, columns={"context": "sum"})


def test_python_objects_give_what_a_file_does(warnings):
    from_file = load(write("t.csv", TICKETS), columns=CONTEXT)
    columns = {
        "amount": [1200.5, np.nan],
        "plan": ["Free", "NA"],
        "opened": [pd.Timestamp("2024-02-13"), pd.NaT],
    }
    table = pd.DataFrame({"text": "my card broke", **columns, "label": ["a", "b"]})
    for train in table, {"content": table["text"], "label": ["a", "b"], **columns}:
        assert values(load(train, columns=CONTEXT).items) == values(from_file.items)
    assert values(as_items(table, from_file.reading)) == values(from_file.items)
    assert values(as_items(table.assign(amount=1.234), from_file.reading))["amount"] == [1.234] * 2
    assert not warnings
    assert as_items(columns, from_file.reading).content() == ["", ""]
    assert "no field content" in warnings[0]


def test_test_items_have_no_say_in_how_context_is_read():
    test = write("test.csv", "text,amount,plan,opened,label\nhello,many,Gold,2024-01-01,a\n")
    train = write("t.csv", TICKETS)
    assert (
        load(train, test=test, columns=CONTEXT).reading.context
        == load(train, columns=CONTEXT).reading.context
    )


def test_mistakes_in_the_setting():
    with pytest.raises(Error, match="label is both context and label"):
        load(write("t.csv", TICKETS), columns={"context": "label", "label": "label"})
    with pytest.raises(Error, match=r"no column price for data\.columns\.context"):
        load("t.csv", columns={"context": ["price"]})
    with pytest.raises(Error, match=r"a\.fasta is not one"):
        load(write("a.fasta", ">a x\nMKVL\n>b y\nMKLL\n"), columns=CONTEXT, labels={"pattern": r" (\w)"})


def test_numbers_and_dates_among_the_content_are_named(warnings):
    load(write("t.csv", TICKETS), columns={"content": ["text", "amount", "plan", "opened"]})
    assert len(warnings) == 2
    assert "amount holds numbers" in warnings[0]
    assert "opened holds dates" in warnings[1]
    assert "data.columns.context" in warnings[1]
