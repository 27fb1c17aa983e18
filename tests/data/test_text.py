"""Text from a file all the way to a prediction."""

import pytest

import seqsvm
from seqsvm import Error
from tests.data.reading import write
from tests.samples import documents, text_pipeline

SCRIPTS = {
    "Russian": ("пшеница урожай {}", "банк кредит {}", "сегодня"),
    "Greek": ("σιτάρι συγκομιδή {}", "τράπεζα δάνειο {}", "σήμερα"),
    "Hindi": ("कील दिल {}", "काल दाल {}", "आज"),  # the classes differ only in their vowel signs
    "Chinese": ("小麦收成很好{}", "银行贷款利率{}", "今天"),
}


@pytest.mark.parametrize("script", SCRIPTS)
def test_other_scripts_give_usable_tokens(script):
    farm, money, today = SCRIPTS[script]
    write("t.csv", "text,label\n" + f"{farm.format('')},farm\n{money.format('')},money\n" * 6)
    model = seqsvm.run(text_pipeline("t.csv")).models["svm"]
    assert model.predict([farm.format(today), money.format(today), today]) == ["farm", "money", None]


def test_when_nothing_survives_the_filters_it_names_the_setting():
    pipeline = text_pipeline(documents(12))
    with pytest.raises(Error, match="min_df"):
        seqsvm.run(pipeline, overrides={"features.counts.min_df": 50})


def test_stop_words_and_stems_need_no_nltk_data(monkeypatch):
    monkeypatch.setattr("nltk.data.path", [])
    changes = {"features.counts.stop_words": "english", "features.counts.stem": "porter"}
    seqsvm.run(text_pipeline(documents()), overrides=changes).models["svm"].save("m.seqsvm")
    assert seqsvm.load("m.seqsvm").predict(["the harvests", "the"]) == ["farm", None]
