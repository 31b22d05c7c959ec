"""Two tiny model-written treebanks."""

from itertools import product

import pytest


def conllu(sentences):
    """Each token is "form lemma UPOS XPOS FEATS", or a form and a list of such words."""
    lines = []
    for sentence in sentences:
        lines.append("# a comment")
        number = 1
        for token in sentence:
            words = [token] if isinstance(token, str) else token[1]
            if len(words) > 1:
                lines.append(f"{number}-{number + len(words) - 1}\t{token[0]}" + "\t_" * 8)
            for word in words:
                lines.append(
                    "\t".join([str(number), *word.split(), str(number - 1), "dep" if number > 1 else "root", "_\t_"])
                )
                number += 1
        lines.append("")
    return "\n".join(lines) + "\n"


@pytest.fixture(scope="session")
def english_conllu(tmp_path_factory):
    """Only context tells the noun "walks" from the verb."""
    stems = ["walk", "call", "plan", "talk", "look", "work"]
    sentences = []
    for noun, verb in product(stems, stems):
        the, stop = "The the DET DT Definite=Def", ". . PUNCT . _"
        singular = f"{noun} {noun} NOUN NN Number=Sing", f"{verb}s {verb} VERB VBZ Number=Sing|Person=3"
        plural = f"{noun}s {noun} NOUN NNS Number=Plur", f"{verb} {verb} VERB VBP Number=Plur|Person=3"
        sentences += [[the, *singular, stop], [the, *plural, stop]]
    sentences.append([the, "mice mouse NOUN NNS Number=Plur", "went go VERB VBD Tense=Past", stop])
    path = tmp_path_factory.mktemp("treebank") / "en.conllu"
    path.write_text(conllu(sentences), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def arabic_conllu(tmp_path_factory):
    sentences = []
    for stem, verb in product(["مدرس", "مكتب", "حكوم", "شرك", "لجن", "خط"], ["زار", "ترك", "شكر", "ذكر"]):
        noun = f"{stem}ة NOUN _ Gender=Fem|Number=Sing"
        opening = (f"و{verb}", ["و و CCONJ _ _", f"{verb} {verb} VERB _ Aspect=Perf"])
        sentences.append([opening, (f"{stem}تها", [f"{stem}ة {noun}", "ها هو PRON _ Person=3"]), ". . PUNCT _ _"])
        sentences.append([f"{verb} {verb} VERB _ Aspect=Perf", f"ال{stem}ة {noun}", ". . PUNCT _ _"])
    path = tmp_path_factory.mktemp("treebank") / "ar.conllu"
    path.write_text(conllu(sentences), encoding="utf-8")
    return path
