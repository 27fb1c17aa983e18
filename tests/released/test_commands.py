"""The commands, flags, names and YAML keys of the first release (commit 7f4d9cc) remain."""

import json

import pytest

from tests.released import offered

RELEASED = offered.record("commands")
KEYS = offered.record("keys")


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    pages = [f"{name} --help" for name in RELEASED["commands"]]
    others = ["list", "schema", "--version", "-h", "run absent.yaml"]
    return offered.Session(tmp_path_factory.mktemp("commands"), [*pages, *others])


@pytest.mark.parametrize("name", RELEASED["commands"])
def test_commands_keep_their_arguments_and_flags(session, name):
    released, found = RELEASED["commands"][name], offered.command_line(session.output(f"{name} --help"))
    count = len(released["arguments"])
    assert len(found["arguments"]) >= count
    for before, now in zip(released["arguments"], found["arguments"], strict=False):
        assert now in (before, f"optional {before}")
    assert all(each.startswith("optional") for each in found["arguments"][count:])
    for option, facts in released["options"].items():
        assert set(facts) - {"required"} <= set(found["options"][option]), option
    for option, facts in found["options"].items():
        assert "required" not in facts or "required" in released["options"].get(option, []), option


def test_version_and_short_help_remain(session):
    assert session.output("--version").startswith("seqsvm ")
    assert "predict" in session.output("-h")


def test_a_mistake_exits_with_2_and_prints_no_results(session):
    assert session.output("run absent.yaml", code=2) == ""


@pytest.mark.parametrize("heading", RELEASED["list"])
def test_bundled_names_remain(session, heading):
    assert set(RELEASED["list"][heading]) <= set(offered.listed(session.output("list"))[heading])


@pytest.mark.parametrize("section", KEYS)
def test_yaml_keys_keep_their_defaults_and_values(session, section):
    found = offered.yaml_keys(json.loads(session.output("schema")))[section]
    for key, released in KEYS[section].items():
        assert set(released["takes"]) <= set(found[key]["takes"]), key
        if "default" in released:
            assert found[key]["default"] == released["default"], key
