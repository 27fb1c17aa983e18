"""Downloads, from a small imitation of the Hugging Face hub on this machine."""

import hashlib
import json
import threading
import warnings
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml

import seqsvm
from seqsvm.core.errors import Error
from seqsvm.features import Embedding


class Hub(BaseHTTPRequestHandler):
    """Every model has the server's files. One whose name ends in `gated` lists them, but withholds them."""

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def do_HEAD(self):
        self.server.requests += 1
        status, headers, body = self.answer(self.path.partition("?")[0])
        self.send_response(status)
        for name, value in {
            "Content-Length": len(body),
            "X-Repo-Commit": self.server.commit,
            **headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        return body

    def answer(self, path):
        files, commit = self.server.files, self.server.commit
        if "/revision/" in path:
            return 200, {}, json.dumps({"id": "lab/tiny", "sha": commit}).encode()
        if "/tree/" in path:
            tree = [{"type": "file", "path": name, "size": len(files[name]), "oid": name} for name in files]
            return 200, {}, json.dumps(tree).encode()
        model, _, rest = path.partition("/resolve/")
        if model.endswith("gated"):
            return 403, {"X-Error-Code": "GatedRepo", "X-Error-Message": "Your request awaits review."}, b""
        body = files[rest.partition("/")[2]]
        return 200, {"ETag": hashlib.sha256(body).hexdigest()}, body

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tiny, tmp_path, monkeypatch):
    from huggingface_hub import constants

    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.requests, server.commit = 0, hashlib.sha256(bytes(tmp_path)).hexdigest()[:40]
    server.files = {path.name: path.read_bytes() for path in Path(tiny.model).iterdir()}
    server.files["sentence_bert_config.json"] = b'{"max_seq_length": 16}'
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(
        constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
    )
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def download_as_transformers_does(hub):
    from huggingface_hub import hf_hub_download

    for name in hub.files.keys() - {"sentence_bert_config.json"}:
        hf_hub_download("lab/tiny", name)


def test_a_model_is_downloaded_once_and_progress_bars_are_left_as_they_were(hub):
    from huggingface_hub.utils import are_progress_bars_disabled

    before = are_progress_bars_disabled()
    assert Embedding(model="lab/tiny").fit().revision == hub.commit
    assert are_progress_bars_disabled() == before
    hub.requests = 0
    with warnings.catch_warnings(action="error"):
        assert Embedding(model="lab/tiny").fit().window == 16
    assert hub.requests == 0


def test_a_partly_filled_cache_is_completed(hub):
    download_as_transformers_does(hub)
    assert Embedding(model="lab/tiny").fit().window == 16


def test_a_cache_that_cannot_be_checked_gets_a_warning(hub, monkeypatch):
    download_as_transformers_does(hub)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.warns(UserWarning, match="may lack the files that declare its window"):
        assert Embedding(model="lab/tiny").fit().window == 32


def test_a_gated_model_gives_the_hubs_reason_every_time(hub):
    for _ in range(2):
        with pytest.raises(Error, match=r"is gated.*HF_TOKEN.*Your request awaits review"):
            Embedding(model="lab/gated").fit()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_config_pins_a_revision_on_the_hub(hub, tiny, tmp_path):
    def written(model, **svm):
        proteins = ["MKV", "MKVLAAGIW", "WWYHE", "MKVLA", "DEDEKR"]
        pipeline = {
            "data": {"train": {"content": proteins, "label": list("ababa")}, "kind": "protein"},
            "features": {"vectors": {"type": "embedding", "model": model}},
            "models": {"svm": {"type": "svm", "input": "vectors", **svm}},
        }
        config = seqsvm.run(pipeline, tmp_path / "run").folder / "config.yaml"
        return yaml.safe_load(config.read_text())["features"]["vectors"]["revision"]

    assert written("lab/tiny") == hub.commit
    assert written("lab/tiny", tune={"vectors.model": ["lab/tiny", "lab/other"]}) is None
    assert written(tiny.model) is None
