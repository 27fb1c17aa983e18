"""The context stage, and models that read it."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import scipy.stats

import seqsvm
from seqsvm.core.errors import Error
from seqsvm.core.items import ContextTable
from seqsvm.explain.explanations import item_explainer
from seqsvm.features import Context
from tests.data.reading import as_items
from tests.explain.models import explain_model


def encoded(new=None, **columns):
    """The features of the training columns, or of new ones, by name."""
    state, rows = Context().fit_apply(ContextTable(columns))
    rows = rows if new is None else Context().apply(state, ContextTable(new))
    rows = rows.toarray() if scipy.sparse.issparse(rows) else rows
    return pd.DataFrame(rows, columns=Context().column_names(state, None))


def test_a_number_is_squashed_and_standardised_on_the_training_items():
    amounts = np.random.default_rng(0).lognormal(3, 2, 200)
    squashed = np.arcsinh((amounts - np.median(amounts)) / scipy.stats.iqr(amounts, scale=1.349))
    assert encoded(amount=amounts)["amount"].tolist() == pytest.approx(scipy.stats.zscore(squashed))
    alone = encoded({"amount": amounts[:1]}, amount=amounts)
    assert alone["amount"][0] == pytest.approx(scipy.stats.zscore(squashed)[0])


def test_one_huge_amount_does_not_flatten_the_rest():
    assert encoded(amount=np.array([*range(100), 1e9]))["amount"][:100].std() > 0.3
    mostly_zero = encoded(amount=np.array([0.0] * 90 + [10] * 9 + [1e9]))["amount"]
    assert mostly_zero[90] - mostly_zero[0] > 0.3


def test_missing_values_and_unseen_categories_give_zeros():
    training = {"amount": np.array([1, 3, np.nan]), "plan": ["free", "paid", "paid"]}
    rows = encoded({"amount": np.array([np.nan, 3]), "plan": ["gold", ""]}, **training)
    assert list(rows) == ["amount", "amount is missing", "plan = free", "plan = paid"]
    assert np.sign(rows).to_numpy().tolist() == [[0, 1, 0, 0], [1, 0, 0, 0]]


def test_dates_give_a_trend_and_the_parts_of_the_calendar_that_vary():
    dates = pd.date_range("1969-11-20", periods=90, freq="31h")
    rows = encoded(opened=dates.to_numpy("datetime64[s]"))
    assert rows["opened (trend)"].is_monotonic_increasing
    for names in dates.day_name(), dates.month_name(), dates.strftime("%H:00–%H:59"):
        for name in set(names):
            assert (rows[f"opened = {name}"] > 0).tolist() == (names == name).tolist()
    mondays = np.array(["2024-01-01", "2024-01-08", "NaT"], "datetime64[s]")
    assert list(encoded(opened=mondays)) == ["opened (trend)", "opened is missing"]


@pytest.mark.parametrize("shops", [3, 150], ids=["dense", "sparse"])
def test_each_column_has_the_same_variance(shops):
    random = np.random.default_rng(1)
    rows = encoded(
        amount=np.where(random.random(600) < 0.2, np.nan, random.lognormal(size=600)),
        shop=[f"s{number}" for number in random.integers(shops, size=600)],
        opened=random.integers(10**9, size=600).astype("datetime64[s]"),
        constant=np.ones(600),
    )
    for column in "amount", "shop", "opened":
        assert rows.filter(regex=f"^{column}").var(ddof=0).sum() == pytest.approx(1 / 3)


def test_columns_that_never_vary_give_one_feature_of_zeros():
    assert encoded(plan=["free", "free"]).to_numpy().tolist() == [[0], [0]]


PIPELINE = {
    "extends": "context",
    "features": {"counts": {"type": "words"}},
    "kernels": {
        "words": {"type": "cosine", "input": "counts"},
        "kernel": {"type": "sum", "input": ["words", "context-linear", "context-rbf"]},
    },
    "models": {"svm": {"type": "svm", "input": "kernel"}, "nb": {"type": "naive_bayes", "input": "counts"}},
    "evaluation": {"folds": 2},
}


def tickets():
    """The amount tells the label, and the text tells nothing."""
    amounts = np.random.default_rng(2).uniform(1, 2, 40) * np.tile([10, 1000], 20)
    return pd.DataFrame(
        {
            "text": ["please help me", "please help me", "my order again", "my order again"] * 10,
            "amount": amounts,
            "plan": ["free"] * 20 + ["paid"] * 20,
            "opened": pd.date_range("2024-01-01", periods=20).repeat(2),
            "label": ["small", "large"] * 20,
        }
    )


def train(table, out=None, **changes):
    data = {"train": table, "columns": {"context": ["amount", "plan", "opened"]}}
    return seqsvm.run({**PIPELINE, "data": data, **changes}, out).models


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    train(tickets(), folder := tmp_path_factory.mktemp("context") / "run")
    return {name: seqsvm.load(folder / "models" / f"{name}.seqsvm") for name in ("svm", "nb")}


def test_a_saved_model_labels_items_by_their_context_even_with_no_text(models):
    known = {"plan": "free", "opened": "2024-01-05"}
    items = [{"text": "", "amount": 1500, **known}, {"text": "help", "amount": "12,5", **known}, {"text": ""}]
    assert models["svm"].predict(items) == ["large", "small", None]
    assert models["svm"].predict(tickets()) == tickets()["label"].tolist()


def test_only_a_model_that_reads_context_asks_for_it_or_holds_it(models, recwarn):
    with pytest.warns(UserWarning, match="lacks the context columns amount, plan, opened"):
        models["svm"].predict(["please help"])
    recwarn.clear()
    models["nb"].predict(["please help"])
    assert not recwarn.list
    assert "paid" not in str(models["nb"]._predictor.reading.written())


def test_explanations_name_the_columns_and_add_up(models):
    listings = explain_model(models["svm"], category="large").categories["large"]
    assert next(each for each in listings if each.stage == "context").positive[0][0] == "amount"
    predictor = models["svm"]._predictor
    (item,) = item_explainer(predictor, "large", 3)(as_items(tickets()[1:2], predictor.reading))
    assert item.bias + sum(each.total for each in item.listings) == pytest.approx(item.score, abs=1e-5)
    assert [track.text for track in item.tracks] == ["please help me"]


def test_other_context_for_the_same_text_is_not_taken_from_the_cache(monkeypatch):
    monkeypatch.setattr("seqsvm.storage.cache._LEAST_SECONDS", -1)
    train(table := tickets())
    table["amount"] = table["amount"].to_numpy()[::-1]
    assert train(table)["svm"].predict(table) == table["label"].tolist()


def test_the_stage_needs_context_columns_and_takes_no_field():
    with pytest.raises(Error, match=r"features\.context.*list its columns in data\.columns\.context"):
        train(None, data={"train": tickets()[["text", "label"]]})
    features = {**PIPELINE["features"], "context": {"field": "content"}}
    with pytest.raises(Error, match="reads the context columns, not a field"):
        train(tickets(), features=features)
