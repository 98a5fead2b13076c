"""The strongest quick tagger known to us: a linear SVM for each tag, on TF-IDF of words, their
bigrams and their character n-grams.

Usage: svm_tagger.py TRAIN TEST, both as fastText's lines. Needs scikit-learn. Prints the P@1, and
the CPU seconds from texts in memory to the model.
"""

import sys
import time
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer  # type: ignore[import-not-found]
from sklearn.pipeline import make_union  # type: ignore[import-not-found]
from sklearn.svm import LinearSVC  # type: ignore[import-not-found]
from tagged_text import labelled_rows

# A Chinese character, or else a word of two letters or more.
TOKEN = r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]{2,}"


def main() -> None:
    train, test = (
        list(labelled_rows(Path(path).read_text(encoding="utf-8").split("\n")[:-1]))
        for path in sys.argv[1:]
    )
    tags = sorted({tag for own, _ in train for tag in own})
    start = time.process_time()
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, token_pattern=TOKEN),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2),
    )
    matrix = features.fit_transform([text for _, text in train])
    # Of two tags, one model decides both.
    models = [
        LinearSVC(dual=True, tol=0.1, random_state=0).fit(matrix, [tag in own for own, _ in train])
        for tag in (tags[:1] if len(tags) == 2 else tags)
    ]
    seconds = time.process_time() - start
    matrix = features.transform([text for _, text in test])
    scores = [model.decision_function(matrix) for model in models]
    best = np.argmax(scores + [-scores[0]] * (len(tags) - len(models)), axis=0)
    print(np.mean([tags[i] in own for i, (own, _) in zip(best, test, strict=True)]), seconds)


if __name__ == "__main__":
    main()
