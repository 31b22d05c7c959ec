"""Finding a tagger by its name."""

from difflib import get_close_matches
from pathlib import Path

from smt.corpus.text import Text
from smt.errors import SmtError
from smt.factors.builtin import BuiltinTagger
from smt.factors.libraries import NltkTagger, StanzaTagger
from smt.factors.tagger import Tagger

BUNDLED = Path(__file__).with_name("bundled")
NAMES = ("builtin", "stanza", "nltk")


def load_tagger(name: str, lang: str) -> Tagger:
    """The tagger "builtin", "stanza" or "nltk" for `lang`, or the one that was trained into the folder `name`."""
    if name.lower() == "builtin":
        return bundled_tagger(lang)
    if name.lower() == "stanza":
        return StanzaTagger(lang, bundled_tagger(lang) if lang == "ar" else None)
    if name.lower() == "nltk":
        return NltkTagger(lang)
    if not Path(name).exists():
        nearest = "".join(f" Did you mean {match}?" for match in get_close_matches(name.lower(), NAMES, 1))
        raise SmtError(f"{name}: no such tagger. Give {', '.join(NAMES)} or the folder of a trained one.{nearest}")
    return BuiltinTagger.load(name)


def bundled_tagger(lang: str) -> BuiltinTagger:
    languages = sorted(path.name for path in BUNDLED.iterdir() if path.is_dir())
    if lang not in languages:
        raise SmtError(
            f"There is no built-in tagger for {lang!r}, only for {' and '.join(languages)}. Train one on a treebank "
            "with `smt tagger train TREEBANK.conllu -o TAGGER` and give its folder as the tagger, or use stanza."
        )
    return BuiltinTagger.load(BUNDLED / lang)


def clitic_splitter(lang: str) -> BuiltinTagger:
    tagger = bundled_tagger(lang)
    if not tagger.segmenter:
        raise SmtError(f"The built-in tagger for {lang!r} splits no clitics. Only Arabic text needs segmenting.")
    return tagger


def split_clitics(text: Text, lang: str = "ar", *, threads: int | None = None) -> Text:
    """`BuiltinTagger.segment` with the bundled weights."""
    return clitic_splitter(lang).segment(text, threads=threads)
