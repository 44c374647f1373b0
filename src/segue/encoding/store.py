"""Putting a sentence model into a home, from the Hugging Face hub or a folder, and finding it there."""

import json
import os
import re
from collections.abc import Collection
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from segue.encoding.encoder import Encoder, Runner
from segue.errors import SegueError
from segue.storage import Home, HomeLike, Snapshot
from segue.storage.threads import Mapper, on_threads

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
KEY = "encoder"

_TOKENISER = "tokenizer.json"
_POOLING = "1_Pooling/config.json"  # as sentence-transformers saves it
_USUAL_FILES = ("model_quantized.onnx", "model.onnx")  # the first is a quarter of the size, and faster
_TRIAL = ["A slow, rainy night in Lisbon.", "Jazz"]


def add_encoder(home: HomeLike = None, model: str | os.PathLike[str] = DEFAULT_MODEL) -> Encoder:
    """Copy an ONNX sentence model into the home, in place of any other. The next build uses it.

    `model` is a folder, or else a name on the hub, which is then downloaded.
    """
    if not find_spec("onnxruntime"):  # which has no wheel for an Intel Mac with Python 3.14
        raise SegueError(
            "An encoder needs ONNX Runtime, which is not installed. Use Python 3.13.", "bad-model"
        )
    name, folder = os.fspath(model), Path(model).expanduser()
    if not folder.is_dir():
        name = DEFAULT_MODEL if name == DEFAULT_MODEL.partition("/")[2] else name
        folder = _download(name)
    files = {path.relative_to(folder).as_posix() for path in folder.rglob("*")}
    graph, tokeniser = (folder / _model_file(name, files)).read_bytes(), (folder / _TOKENISER).read_bytes()
    try:
        pools = json.loads((folder / _POOLING).read_bytes()) if _POOLING in files else {}
        pooling = "first" if pools.get("pooling_mode_cls_token") else "mean"
        trial = Runner(graph, tokeniser.decode(), pooling=pooling)(_TRIAL)
        if trial.ndim != 2 or len(trial) != len(_TRIAL) or not np.isfinite(trial).all():
            raise ValueError("it gives no vector for a text")
    except Exception as error:  # ONNX Runtime's errors have no common base
        problem = f"{name} is cut off, or is not a sentence model ({str(error).splitlines()[0][:200]})."
        raise SegueError(f"{problem} Download it again, or choose another.", "bad-model") from error

    digest = blake2b(graph + tokeniser + pooling.encode(), digest_size=8).hexdigest()
    with Home(home).edit() as edit:
        with edit.write(KEY) as part:
            part.meta |= {"name": name, "digest": digest, "dimensions": trial.shape[1], "pooling": pooling}
            part.add(
                {"model": np.frombuffer(graph, np.uint8), "tokeniser": np.frombuffer(tokeniser, np.uint8)}
            )
        return Encoder(edit.open(KEY))


def remove_encoder(home: HomeLike = None) -> None:
    with Home(home).edit() as edit:
        if KEY not in edit:
            raise SegueError("There is no encoder to remove.")
        edit.drop(KEY)


def encoder_in(snapshot: Snapshot, mapper: Mapper = on_threads) -> Encoder | None:
    """The home's encoder, with its cache, ready to encode a catalogue."""
    if KEY not in snapshot:
        return None
    return Encoder(snapshot.open(KEY), Home(snapshot.folder.parent).folder("vectors"), mapper)


def _model_file(name: str, files: Collection[str]) -> str:
    """The ONNX file to use, among those of a model."""
    usual = [f"{folder}{file}" for file in _USUAL_FILES for folder in ("onnx/", "")]
    found = [file for file in usual if file in files] or sorted(f for f in files if f.endswith(".onnx"))
    if not found or _TOKENISER not in files:
        lacking = _TOKENISER if found else ".onnx file"
        remedy = f"Choose a model that has been exported to ONNX, such as {DEFAULT_MODEL}."
        raise SegueError(f"{name} has no {lacking}. {remedy}", "bad-model")
    return found[0]


def _download(name: str) -> Path:
    """Fetch only the graph, the tokeniser and the pooling setting, into the hub's own cache."""
    import huggingface_hub as hub

    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        problem = f"{name} is neither a folder nor a name on the Hugging Face hub, such as {DEFAULT_MODEL}."
        raise SegueError(problem, "bad-model")
    try:
        wanted = [_model_file(name, hub.list_repo_files(name)), _TOKENISER, _POOLING]
        return Path(hub.snapshot_download(name, allow_patterns=wanted))
    except SegueError:
        raise
    except Exception as error:  # the hub's own errors, and those of whichever HTTP library it uses
        problem = f"Could not download {name}: {str(error).splitlines()[0][:200].rstrip('.')}."
        remedy = "Check the name and the network, or give a folder that holds the model."
        raise SegueError(f"{problem} {remedy}", "model-unavailable") from error
