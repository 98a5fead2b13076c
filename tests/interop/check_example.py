"""Runs the ONNX example of docs/export.md as it stands, and holds it to the answers of `predict`.

Usage: check_example.py ROWHOUSE. tools/interop.sh runs it with the packages that it needs.
"""

import contextlib
import json
import re
from pathlib import Path
from typing import Any

import onnxruntime  # type: ignore[import-untyped]
from harness import Workplace, check_all
from numpy.testing import assert_allclose

PAGE = Path(__file__).resolve().parents[2] / "docs/export.md"
ROWS = {
    "cards\u2028lost": "I've LOST my card, can't find it (again)!",
    "back\\slash": "Stra\u00dfe \uff26\uff55\uff4c\uff4c cafe\u0301 soft\u00adhyphen snake_case",
    "chinese": "\u4eca\u5929\u5929\u6c14abc\u5f88\u597d \u2764\ufe0f\U0001f600",
    "kana and thai": "\u3053\u3093\u306b\u3061 \u306f \u0e2a\u0e27\u0e31\u0e2a\u0e14\u0e35",
    "hindi": "\u0928\u092e\u0938\u094d\u0924\u0947 \u0130stanbul \u00bd 3.14",
}


class Example(Workplace):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        lines = (json.dumps({"label": tag, "text": text}) + "\n" for tag, text in ROWS.items())
        (folder / "train.jsonl").write_text("".join(lines) * 10)
        self.run("train --input=train.jsonl --model_dir=m")
        self.run("export --model_dir=m --out=tagger.onnx")
        (code,) = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
        self.names: dict[str, Any] = {}
        with contextlib.chdir(folder), contextlib.redirect_stdout(None):
            exec(code, self.names)


def it_finds_exactly_the_words_of_the_vocabulary(example: Example) -> None:
    found = {token for text in ROWS.values() for token in example.names["tokens"](text)}
    assert found == set(example.names["ids"]), found ^ set(example.names["ids"])


def it_gives_the_tags_of_predict(example: Example) -> None:
    texts = [*ROWS.values(), "LOST?!", "STRASSE", "unseen"]
    lines = example.run("predict --model_dir=m --json", "\n".join(texts) + "\n").split("\n")[:-1]
    expected = [answers[0]["tag"] if answers else None for answers in map(json.loads, lines)]
    assert len(set(expected)) == len(ROWS) + 1
    assert [example.names["best_tag"](text) for text in texts] == expected


def the_graph_for_text_tokenises_every_script(example: Example) -> None:
    example.run("export --model_dir=m --onnx_input=text --out=text.onnx")
    # An accent that is written apart is the one thing here that the graph does not fold.
    texts = [text.replace("e\u0301", "\u00e9") for text in ROWS.values()]
    texts += [text[1:-2] for text in texts] + ["\u96e8\u5929 strasse\u00a0losst\u2026"]
    session = onnxruntime.InferenceSession(example.folder / "text.onnx")
    (scores,) = session.run(None, {"text": texts})
    lines = example.run("predict --model_dir=m --json", "\n".join(texts) + "\n").split("\n")[:-1]
    assert_allclose(scores.max(axis=1), [json.loads(line)[0]["score"] for line in lines], atol=1e-5)


if __name__ == "__main__":
    checks = [
        it_finds_exactly_the_words_of_the_vocabulary,
        it_gives_the_tags_of_predict,
        the_graph_for_text_tokenises_every_script,
    ]
    check_all({"the manual's example": Example}, checks)
