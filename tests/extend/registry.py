"""Keeps the stages that tests define out of other tests' lists, schemas and reference pages."""

import pytest

from seqsvm.core.stage import Stage


def only_in_this_module(*stages):
    """A fixture under which alone these stages are registered. Assign it to a name in the test module."""
    own = {stage.type: Stage.registry.pop(stage.type) for stage in stages}

    @pytest.fixture(autouse=True)
    def registered(monkeypatch):
        monkeypatch.setattr(Stage, "registry", Stage.registry | own)

    return registered
