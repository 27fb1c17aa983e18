import contextlib

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import seqsvm
from seqsvm.data.load import load_dataset
from seqsvm.pipeline.extends import bundled_files, parse_assignments
from seqsvm.pipeline.load import graph_for, load_pipeline
from tests import samples

BASE = """\
data: {train: docs.csv}
features:
  counts: {type: words, min_df: 2}
  tfidf: {type: tfidf, input: counts}
kernels:
  linear: {type: linear, input: tfidf}
models:
  svm: {type: svm, input: linear, C: 2}
  nb: {type: naive_bayes, input: counts}
"""


@pytest.fixture
def graph(tmp_path):
    samples.write_csv(tmp_path / "docs.csv", samples.documents(30))
    (tmp_path / "base.yaml").write_text(BASE)

    def graph(text, *assignments):
        (tmp_path / "p.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        pipeline = load_pipeline(tmp_path / "p.yaml", parse_assignments(list(assignments)), "--set")
        found = graph_for(pipeline, load_dataset(pipeline.data))
        return {spec.node.name: spec for spec in found.specs}

    return graph


def problems(graph, *arguments):
    with pytest.raises(seqsvm.Error) as error:
        graph(*arguments)
    return [line.rpartition("/")[2] for line in str(error.value).splitlines()]


def test_numbers_in_exponent_form_are_numbers(graph):
    svm = graph(BASE.replace("C: 2", "C: 1.0e3, tol: 1e-3"))["svm"].node.stage
    assert (svm.C, svm.tol) == (1000, 0.001)
    assert graph(BASE, "models.svm.tol=1e-4")["svm"].node.stage.tol == 0.0001


@pytest.mark.parametrize("infinite", ["inf", ".inf", ".Inf"])
def test_a_hard_margin_can_be_written_either_way(graph, infinite):
    assert float("inf") == graph(BASE, f"models.svm.C={infinite}")["svm"].node.stage.C


@pytest.mark.parametrize("text", ["no", "on", "010", "1.10", "2024-01-01", "1e3"])
def test_text_stays_as_typed(graph, text):
    assert graph(BASE.replace("C: 2", f"title: {text}"))["svm"].title == text
    assert graph(BASE, f"models.svm.title={text}")["svm"].title == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows_editors(graph, encoding):
    text = BASE.replace("C: 2", "title: Café").replace("\n", "\r\n")
    assert graph(text.encode(encoding))["svm"].title == "Café"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BASE.replace("C: 2", "title: Café").encode("cp1252"), "p.yaml:8: this is not UTF-8 text; save"),
        (f"```yaml\n{BASE}```\n", "p.yaml:1: the lines with ``` mark code"),
        (f"{BASE}```\n", "p.yaml:10: the lines with ``` mark code"),
        (BASE.replace("  nb", "\xa0 nb"), "p.yaml:9: YAML is laid out with ordinary spaces"),
        (BASE.replace("C: 2", "C:\xa02"), "p.yaml:8: YAML is laid out with ordinary spaces"),
        (BASE.replace("  ", "\xa0 ").replace(": ", ":\xa0"), "no-break spaces"),
        ("# Ωmega\n" * 9 + "a: \x07\n", "p.yaml:10: the control character U+0007"),
    ],
    ids=["ansi", "fences", "last fence", "indent", "after a colon", "everywhere", "control"],
)
def test_a_file_that_is_not_quite_yaml_is_told_why(graph, text, cause):
    assert cause in problems(graph, text)[0]


def test_a_no_break_space_within_text_is_text(graph):
    assert graph("# Note:\xa0x\n" + BASE.replace("C: 2", "title: 10\xa0kDa"))["svm"].title == "10\xa0kDa"


def test_accents_are_composed_as_in_data(graph):
    assert graph(BASE.replace("C: 2", "title: cafe\u0301"))["svm"].title == "caf\xe9"


def test_a_key_twice_names_both_lines(graph):
    assert problems(graph, BASE + "  svm: {type: svm}\n") == [
        "p.yaml:10: models.svm: this key is also on line 8"
    ]


def test_all_problems_come_at_once_before_the_data_is_read(graph):
    text = """\
data: {train: absent.csv}
kernels:
  mm: {type: mismatch, kk: 1}
  a: {type: rbf, input: b}
  b: {type: rbf, input: a}
  c: {type: spectrm}
models:
  nb: {type: naive_bayes, input: mm}
  svm: {type: svm, input: nm, C: -1}
  mm: {type: svm}
evaluaton: {}
"""
    assert problems(graph, text) == [
        "p.yaml:3: kernels.mm.kk: unknown key; did you mean k?",
        "p.yaml:4: kernels.a.input: these stages read each other in a circle: a → b → a",
        "p.yaml:6: kernels.c.type: unknown type spectrm; did you mean spectrum?",
        "p.yaml:8: models.nb.input: naive_bayes reads features, but mm gives a kernel",
        "p.yaml:9: models.svm.C: should be greater than 0, not '-1'",
        "p.yaml:9: models.svm.input: no stage is named nm",
        "p.yaml:10: models.mm: this name is taken by kernels.mm",
        "p.yaml:11: evaluaton: unknown key; did you mean evaluation?",
    ]


@pytest.mark.parametrize(
    ("assignment", "problem"),
    [
        ("models.svm.threshold=f1", "3 exclusive classes"),
        ("models.svm.at_least_one=true", "for multilabel data"),
        ("models.svm.abstain_below=0.5", "needs `probabilities: true`"),
        ("models.svm.tune.counts.min_dff=[1]", "did you mean counts.min_df?"),
        ("models.svm.tune.C=[1, 0]", "should be greater than 0"),
        ("models.svm.tune.solver=[smo, linear]", "no tunable setting"),
        ("models.svm.tune.C=[]", "at least one value"),
        ("features.counts.field=body", "no field named body"),
        ("features.tfidf.input=null", "cannot read text or sequences itself"),
        ("models.svm={type: svr, input: linear}", "svr is for regression, but the task is multiclass"),
        ("models.svm.input=[linear, linear]", "reads one stage"),
        ("models.svm.C", "KEY=VALUE"),
        ("evaluation.folds=1", "greater than or equal to 2"),
    ],
)
def test_settings_that_could_not_take_effect_are_refused(graph, assignment, problem):
    assert problem in problems(graph, BASE, assignment)[0]


def test_a_problem_names_the_file_that_wrote_it(graph, tmp_path):
    (tmp_path / "base.yaml").write_text(BASE.replace("min_df", "mindf"))
    first, second = sorted(problems(graph, "extends: base.yaml\n", "models.svm.CC=1"))
    assert first.startswith("--set: models.svm.CC: unknown key")
    assert second.startswith("base.yaml:3: features.counts.mindf")


def test_extends_merges_replaces_and_removes(graph):
    specs = graph("extends: base.yaml\nmodels: {svm: {tol: 0.01}, nb: null}\n")
    assert list(specs) == ["svm"]
    assert (specs["svm"].node.stage.C, specs["svm"].node.stage.tol) == (2, 0.01)
    replaced = graph("extends: base.yaml\nmodels: {svm: {type: knn, input: linear}}\n")
    assert replaced["svm"].node.stage.type == "knn"


def test_paths_are_relative_to_the_file_that_wrote_them(tmp_path):
    (tmp_path / "base.yaml").write_text(BASE.replace("docs.csv", "docs.csv, encoding: cp1251"))
    (tmp_path / "deep").mkdir()
    child = tmp_path / "deep" / "p.yaml"
    child.write_text("extends: ../base.yaml\n")
    assert load_pipeline(child, {}).data.train == str(tmp_path / "docs.csv")
    assert load_pipeline(child, {"data.train": "/other.csv"}).data.encoding == "cp1251"
    child.write_text("extends: ../base.yaml\ndata: {train: new.csv}\n")
    data = load_pipeline(child, {}).data
    assert (data.train, data.encoding) == (str(tmp_path / "deep" / "new.csv"), None)


def test_extending_in_a_circle(graph):
    assert "leads back to this file" in problems(graph, "extends: p.yaml\n")[0]


def test_only_data_gives_the_defaults(graph):
    specs = graph("data: {train: docs.csv}\n")
    assert list(specs) == ["svm", "nb", "knn", "tree"]
    assert specs["svm"].tune["C"] and specs["svm"].labelling.probabilities


def test_defaults_can_be_adjusted_and_a_set_value_is_not_tuned_away(graph):
    specs = graph("data: {train: docs.csv}\nmodels: {tree: null}\n", "models.svm.C=7")
    assert list(specs) == ["svm", "nb", "knn"]
    assert specs["svm"].node.stage.C == 7
    assert "C" not in specs["svm"].tune


@pytest.mark.filterwarnings("error")
def test_defining_kernel_swaps_it(graph):
    specs = graph("data: {train: docs.csv}\nkernels: {kernel: {type: spectrum, k: 4}}\n")
    for name in ("svm", "knn"):
        kernel = specs[name].node.inputs[0].stage
        assert (kernel.type, kernel.k, kernel.alphabet) == ("spectrum", 4, "text")


@pytest.mark.parametrize("text", ["lot #2", "Ticket #", "batch #2.csv", "-", "?"])
def test_an_assigned_value_keeps_marks_that_yaml_would_act_on(text):
    assert parse_assignments([f"key={text}", f'quoted="{text}"']) == {"key": text, "quoted": text}


def test_extends_among_the_overrides_is_said_to_have_no_effect(graph):
    with pytest.warns(UserWarning, match="extends has no effect in --set"):
        graph(BASE, "extends=text")


def test_a_tuned_path_starts_from_the_file_that_holds_it(graph, tmp_path):
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).touch()
    specs = graph(
        "data: {train: docs.csv}\nkernels: {own: {type: precomputed, path: a.csv}}\n"
        "models: {svm: {type: svm, input: own, tune: {own.path: [a.csv, b.csv]}}}\n"
    )
    assert specs["svm"].tune["own.path"] == (str(tmp_path / "a.csv"), str(tmp_path / "b.csv"))


def test_an_unused_stage_is_named_in_a_users_own_folder_of_pipelines(graph, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pipelines").mkdir()
    (tmp_path / "pipelines/p.yaml").write_text("extends: ../base.yaml\nkernels: {spare: {type: spectrum}}\n")
    pipeline = load_pipeline("pipelines/p.yaml", {})
    with pytest.warns(UserWarning, match="kernels.spare: no model uses this stage"):
        graph_for(pipeline, load_dataset(pipeline.data))


def test_an_unused_stage_gets_a_warning(graph):
    with pytest.warns(UserWarning, match="kernels.spare: no model uses this stage"):
        graph("extends: base.yaml\nkernels: {spare: {type: spectrum}}\n")


def test_all_that_follows_tune_is_one_key(graph):
    assert graph(BASE, "models.svm.tune.counts.min_df=[1, 2]")["svm"].tune == {"counts.min_df": (1, 2)}


def test_a_kernel_machine_reads_features_through_the_linear_kernel(graph):
    kernel = graph(BASE, "models.svm.input=tfidf", "kernels.linear=null")["svm"].node.inputs[0]
    assert (kernel.stage.type, kernel.inputs[0].name) == ("linear", "tfidf")


def test_anchors_and_merge_keys(graph):
    text = BASE.replace("svm: {type", "svm: &plain {type") + "  soft: {<<: *plain, C: 0.5}\n"
    assert graph(text)["soft"].node.stage.C == 0.5


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (
            "a: &a0 [x]\n" + "".join(f"a{n}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)),
            "passes the limit",
        ),
        ("a: &a [*a]\n", "passes the limit"),
        ("[" * 5000, "nested too deeply"),
        ("#" * 1_000_001, "the limit for a pipeline"),
        ("data: !!python/object/apply:print [x]\n", "means nothing here"),
        ("data:\n\ttrain: x\n", "p.yaml:2: YAML is indented with spaces"),
        ("", "should be a mapping"),
        (
            BASE.replace("C: 2", f"tune: {{C: {[*range(1, 200)]}, tol: {[n / 1e3 for n in range(1, 99)]}}}"),
            "this grid has",
        ),
    ],
    ids=["aliases", "self-reference", "depth", "size", "tag", "tab", "empty", "grid"],
)
def test_limits_and_bad_syntax(graph, text, problem):
    with pytest.raises(seqsvm.Error, match=problem):
        graph(text)


@pytest.mark.parametrize("name", bundled_files("pipelines"))
def test_bundled_pipelines_are_valid(name):
    assert load_pipeline(name, {}).name == name


def test_an_unknown_pipeline_gets_a_hint():
    with pytest.raises(seqsvm.Error, match="did you mean reuters"):
        load_pipeline("reuter", {})


WORDS = st.sampled_from(
    [
        "data",
        "train",
        "test",
        "extends",
        "features",
        "kernels",
        "models",
        "type",
        "input",
        "tune",
        "C",
        "k",
        "svm",
        "sum",
        "rbf",
        "words",
        "linear",
        "counts",
        "field",
        "weights",
        "auto",
        "threshold",
        "f1",
        "precision",
        "evaluation",
        "folds",
        "seed",
        "1",
        "0",
        "-1",
        "inf",
        "true",
        "labels",
        "from",
        "columns",
    ]
)
TREES = st.recursive(
    st.none() | WORDS | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=12,
)


@settings(max_examples=300)
@given(
    keys=st.lists(WORDS, min_size=1, max_size=4),
    value=TREES,
    section=st.sampled_from(["", "models.svm.", "data."]),
)
@pytest.mark.filterwarnings("ignore")
def test_any_structure_gives_a_result_or_our_error(graph, keys, value, section):
    with contextlib.suppress(seqsvm.Error):
        assert graph(
            BASE,
            f"{section}{'.'.join(keys)}={yaml.safe_dump([value], default_flow_style=True).strip()[1:-1]}",
        )
    with contextlib.suppress(seqsvm.Error):
        assert graph(yaml.safe_dump(yaml.safe_load(BASE) | {keys[0]: value}))


@settings(max_examples=300)
@given(
    place=st.integers(0, len(BASE)),
    cut=st.integers(0, 5),
    junk=st.binary(max_size=4) | st.text(":-{}[]&*!|>'\"\\\n ", max_size=4).map(str.encode),
)
@pytest.mark.filterwarnings("ignore")
def test_mangled_text_gives_a_result_or_our_error(graph, place, cut, junk):
    with contextlib.suppress(seqsvm.Error):
        assert graph(BASE.encode()[:place] + junk + BASE.encode()[place + cut :])
