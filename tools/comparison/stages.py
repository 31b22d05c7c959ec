"""One of our training stages as a process of its own, on the files `en`, `ar` and `links` and the peers' settings.

python stages.py lm|tables THREADS
"""

import sys

from smt.corpus.files import read_lines
from smt.corpus.store import Component, save_folder
from smt.corpus.text import Text


def language_model(threads: int) -> tuple[Component, list[Text]]:
    from smt.lm import estimate

    text = Text.from_tokenized(read_lines("ar"))
    return estimate(text, 5, threads=threads).pack(), [text]


def tables(threads: int) -> tuple[Component, list[Text]]:
    from smt.align.formats import read_links
    from smt.phrases import PhraseSettings, ReorderingModel, extract_phrases

    source, target = (Text.from_tokenized(read_lines(name)) for name in ("en", "ar"))
    settings = PhraseSettings(max_length=7, smoothing="good-turing")
    table = extract_phrases([source], [target], read_links("links"), settings, ReorderingModel(), threads=threads)
    return table.pack(), [source, target]


if __name__ == "__main__":
    model, texts = {"lm": language_model, "tables": tables}[sys.argv[1]](int(sys.argv[2]))
    words = {f"side{side}": text.vocabulary.to_array() for side, text in enumerate(texts)}
    save_folder(f"our-{sys.argv[1]}", "stage", {"model": model, "words": Component("words", 1, words)})
