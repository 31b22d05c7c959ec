import json
from dataclasses import replace

import numpy as np
import pytest

from smt.align import AlignSettings, align, evaluate, load_aligner, misaligned, save_aligner, shards, train_aligner
from smt.align.formats import format_links, read_gold, read_pairs, require_links_fit
from smt.align.lexicon import Counts
from smt.align.settings import SCHEDULES
from smt.align.stems import Stemmer
from smt.corpus.text import Text
from smt.errors import SmtError

CLASSIC = AlignSettings(agreement=False, stems=False, smoothing=False, symmetrize="grow-diag-final-and")
EVERY_MODEL = "ibm1:2,ibm2:1,diagonal:1,hmm:2,ibm3:2,ibm4:2"


def texts(*sides):
    return [Text.from_tokenized(lines) for lines in sides[:2]]


@pytest.mark.parametrize("settings", [AlignSettings(), CLASSIC], ids=["default", "classic"])
@pytest.mark.parametrize("model", SCHEDULES)
def test_every_model_learns_a_toy_language(toy, model, settings):
    links = align(*texts(*toy), replace(settings, model=model))
    assert np.mean([found == right for found, right in zip(links, toy[2], strict=True)]) > 0.9


@pytest.mark.parametrize(("before", "model"), [("", "ibm1"), ("ibm1:2,", "ibm2"), ("ibm1:2,", "hmm")])
def test_likelihood_never_falls_under_exact_em(un_lines, before, model):
    distinct = list(dict.fromkeys(zip(*un_lines, strict=True)))[:150]
    source, target = texts(*zip(*distinct, strict=True))
    # A score is the log-likelihood of both directions, less a constant, per word and empty word.
    words = source.lengths + target.lengths + 2
    schedules = [replace(CLASSIC, model=f"{before}{model}:{n}") for n in range(1, 9)]
    likelihoods = [train_aligner(source, target, settings)[1].scores @ words for settings in schedules]
    assert np.all(np.diff(likelihoods) > 0)


def test_the_diagonal_tightens_on_monotone_text(toy):
    aligner, _ = train_aligner(*texts(toy[0], toy[0]), AlignSettings("diagonal"))
    assert aligner.parameters[-1][0][0] > 10


def test_threads_change_no_bit(toy, monkeypatch):
    monkeypatch.setattr(shards, "_SHARD_CELLS", 2000)
    (one, first), (three, second) = (train_aligner(*texts(*toy), AlignSettings(EVERY_MODEL), threads=n) for n in (1, 3))
    assert np.array_equal(one.counts.values, three.counts.values)
    assert np.array_equal(first.scores, second.scores)
    assert list(first.links) == list(second.links)


@pytest.mark.parametrize("settings", [AlignSettings(), AlignSettings(EVERY_MODEL), replace(CLASSIC, model=EVERY_MODEL)])
def test_awkward_pairs_get_a_line_each(toy, settings):
    awkward = [("", "a"), ("a", ""), ("", ""), ("noun1", "اسم1 " * 40), ("noun2 " * 40, "x"), ("<s> ||| NULL", "|||")]
    long = " ".join(toy[0][:30]), " ".join(toy[1][:30])
    source, target = texts(*zip(*awkward, long, *zip(toy[0], toy[1], strict=True), strict=True))
    found = train_aligner(source, target, settings)[1]
    require_links_fit(found.links, source, target)
    assert list(found.links)[:3] == [[], [], []]
    assert np.isneginf(found.scores[:3]).all() and np.isfinite(found.scores[3:]).all()


def test_a_pair_of_a_thousand_words(toy):
    source, target = ([" ".join(side[:260]), *side] for side in toy[:2])
    links = next(iter(align(*texts(source, target))))
    assert len(source[0].split()) > 1000
    assert np.mean([abs(i - j) <= 1 for i, j in links]) > 0.99 and len(links) > 1000


def test_words_that_a_paragraph_repeats_are_linked(toy):
    source, target = ([" , ".join(side[n : n + 25]) for n in range(0, 375, 2)] for side in toy[:2])
    source, target = texts(source, target)
    commas = source.ids == source.vocabulary.id_of(",")
    links = align(source, target)
    linked = np.repeat(source.offsets[:-1], np.diff(links.offsets)) + links.pairs[:, 0]
    assert commas[np.unique(linked)].sum() > 0.95 * commas.sum()


@pytest.mark.parametrize(
    ("source", "target", "links"),
    [
        ([], [], []),
        ([""], [""], [""]),
        (["house"], ["بيت"], ["0-0"]),
        (["a b c"], ["x y z"], ["0-0 1-1 2-2"]),
        (["the house"] * 50, ["البيت"] * 50, ["0-0 1-0"] * 50),
        (["the house", "the book", "a book"], ["das Haus", "das Buch", "ein Buch"], ["0-0 1-1"] * 3),
    ],
)
def test_the_smallest_corpora(source, target, links):
    assert list(format_links(align(*texts(source, target)))) == links


def test_unusable_corpora_are_refused():
    with pytest.raises(SmtError, match="source has 2, the target has 1"):
        align(*texts(["a", "b"], ["c"]))
    with pytest.raises(SmtError, match="Line 2 has 10001 words"):
        align(*texts(["a", "b " * 10001], ["c", "d"]))


@pytest.mark.parametrize("model", ["ibm5", "hmm:0", "hmm:5,", "ibm1,hmm", "ibm4:3", ""])
def test_bad_schedules_are_refused(model):
    with pytest.raises(SmtError, match=repr(model)):
        AlignSettings(model)


def test_one_direction_links_each_of_its_words_once(toy):
    source, target = texts(toy[0], [f"{line} {line.split()[-1]}" for line in toy[1]])
    for side, method in enumerate(["reverse", "forward"]):
        links = list(align(source, target, replace(CLASSIC, symmetrize=method)))
        assert all(len({link[side] for link in pair}) == len(pair) for pair in links)
    assert any(len({i for i, _ in pair}) < len(pair) for pair in links)


def test_prefixes_are_learnt_from_the_words():
    nouns = [a + b + c + "ون" for a in "كدرس" for b in "تمح" for c in "بعق"]
    stemmer = Stemmer.learn(Text.from_sentences([nouns, [f"ال{noun}" for noun in nouns], [f"و{n}" for n in nouns]]))
    assert stemmer.prefixes == {"ال", "و"}
    assert [stemmer(word) for word in ("الجديدات", "وكتبون", "وزارات", "Nations", "A/RES/75/1")] == [
        ("ال ", "جديدا"),
        ("و ", "كتبون"),
        ("وزارا",),
        ("natio",),
        ("a/res/75/1",),
    ]


def test_misaligned_pairs_are_found(toy):
    target = [*toy[1][10:20], *toy[1][10:-1], ""]
    found = misaligned(*texts(toy[0], target))
    assert found[:10].sum() >= 8 and found[10:-1].sum() <= 4 and found[-1]
    assert misaligned(*texts(["a b", "c", "d"], ["x", "y z", ""])).tolist() == [False, False, True]


@pytest.mark.parametrize("settings", [AlignSettings(), replace(CLASSIC, model=EVERY_MODEL)])
def test_a_saved_aligner_repeats_its_training_links(toy, tmp_path, settings):
    aligner, trained = train_aligner(*texts(*toy), settings)
    save_aligner(aligner, tmp_path / "saved")
    again = load_aligner(tmp_path / "saved").align(*texts(["new words", *toy[0][:99:-1]], ["جديد", *toy[1][:99:-1]]))
    assert list(again.links)[1:] == list(trained.links)[:99:-1]
    assert np.array_equal(again.scores[1:], trained.scores[:99:-1])


def test_unseen_words_are_placed_by_context_and_spelling(toy):
    aligner, _ = train_aligner(*texts(*toy))
    source, target = ["noun1 zebra noun2", "Oslo 1987 noun3", "qq", ""], ["اسم1 حمار اسم2", "اسم3 1987 oslo", "zz", "x"]
    links = list(aligner.align(*texts(source, target)).links)
    assert links == [[(0, 0), (1, 1), (2, 2)], [(0, 2), (1, 1), (2, 0)], [(0, 0)], []]


def test_an_inconsistent_aligner_never_reaches_a_kernel(toy, tmp_path):
    aligner, _ = train_aligner(*texts(*toy))
    counts = aligner.counts
    save_aligner(replace(aligner, counts=Counts(counts.sources + 10**6, counts.targets, counts.values)), tmp_path / "a")
    save_aligner(aligner, tmp_path / "b")
    manifest = json.loads((tmp_path / "b" / "manifest.json").read_text())
    manifest["components"]["aligner"]["settings"]["model"] = "ibm1:1,ibm4:1"
    (tmp_path / "b" / "manifest.json").write_text(json.dumps(manifest))
    for name in "ab":
        with pytest.raises(SmtError, match=r"manifest\.json: damaged"):
            load_aligner(tmp_path / name)


@pytest.mark.parametrize(("name", "language", "target_aer"), [("hansards", "fr", 7.0), ("msa", "ar", 14.8)])
def test_the_default_beats_the_peers(shared, name, language, target_aer):
    folder = shared / "data" / "alignment"
    source, target = read_pairs(folder / f"{name}.en.gz", folder / f"{name}.{language}.gz")
    assert evaluate(align(source, target), read_gold(folder / f"{name}.gold", source, target)).aer < target_aer
