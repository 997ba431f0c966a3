"""Runs in a child process, without Django: the embedding model, and the vectors searched lately."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from apps.core.errors import Refusal

if TYPE_CHECKING:
    from fastembed import TextEmbedding
    from numpy import float32
    from numpy.typing import NDArray

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
WEIGHTS = "onnx/model.onnx"
FILES = (
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    WEIGHTS,
)

NEAREST = 50
# Below this cosine, texts have nothing to do with each other.
RELATED = 0.28
MOST_HELD = 200_000

# By subject: the ids of its passages, and their vectors. A subject's passages never change.
_held: dict[int, tuple[Sequence[int], NDArray[float32]]] = {}


def download(folder: Path) -> None:
    """The weights arrive last, so a folder that has them is complete."""
    from huggingface_hub import snapshot_download

    if (folder / WEIGHTS).is_file():
        return  # it was asked for twice
    try:
        (folder / WEIGHTS).parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            snapshot_download(MODEL, local_dir=scratch, allow_patterns=list(FILES))
            for name in FILES:
                shutil.move(Path(scratch, name), folder / name)
    except Exception as error:
        message = (
            f"{MODEL} could not be downloaded ({type(error).__name__}). Check that this server "
            "reaches huggingface.co and can write to its data folder, or set EMBEDDING_MODEL_DIR "
            "to a folder that has a copy."
        )
        raise Refusal(message, code="download_failed", status=502) from None


def embed(folder: Path, texts: Sequence[str]) -> list[bytes]:
    return [vector.astype("<f2").tobytes() for vector in _model(folder).embed(texts, batch_size=1)]


def hold(subjects: Mapping[int, tuple[Sequence[int], bytes]]) -> None:
    for subject, (ids, vectors) in subjects.items():
        _held[subject] = ids, _matrix(vectors)


def nearest(folder: Path, query: str, counts: Mapping[int, int]) -> tuple[list[int], list[int]]:
    """The nearest passages of these subjects, and the subjects whose vectors must be sent first."""
    import numpy

    if sum(len(ids) for ids, _ in _held.values()) > MOST_HELD:
        for subject in _held.keys() - counts.keys():
            del _held[subject]
    missing = [pk for pk, count in counts.items() if pk not in _held or len(_held[pk][0]) < count]
    held = [_held[pk] for pk in counts if pk in _held]
    if not held:
        return [], missing
    vector = _matrix(embed(folder, [query])[0])[0]
    scores = numpy.concatenate([matrix @ vector for _, matrix in held])
    passages = [pk for ids, _ in held for pk in ids]
    related = numpy.flatnonzero(scores >= RELATED)
    return [passages[at] for at in related[numpy.argsort(-scores[related])[:NEAREST]]], missing


def _matrix(vectors: bytes) -> NDArray[float32]:
    import numpy

    return numpy.frombuffer(vectors, "<f2").astype(numpy.float32).reshape(-1, DIMENSIONS)


@cache
def _model(folder: Path) -> TextEmbedding:
    try:
        return _library()(MODEL, str(folder), threads=1, specific_model_path=str(folder))
    except Exception as error:
        message = f"The model in {folder} does not load. Empty that folder and download it again."
        raise Refusal(f"{message} ({error})", code="bad_model", status=503) from None


@cache
def _library() -> type[TextEmbedding]:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    TextEmbedding.add_custom_model(MODEL, PoolingType.MEAN, True, ModelSource(hf=MODEL), DIMENSIONS)
    return TextEmbedding
