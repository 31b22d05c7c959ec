import json
import math
from collections import Counter
from dataclasses import replace

import pytest

import smt
from smt.corpus.text import Text
from smt.experiment.explanation import Explainer
from smt.experiment.inspection import ngram_backoffs, phrase_options, word_alignments
from smt.experiment.lines import Lines
from smt.experiment.phrase_links import locate
from smt.lm.index import list_ngrams

SYSTEMS = ["surface", "morphology", "best"]


def explain(model, sources, references):
    return list(Explainer(model).explain(Lines(sources, "source"), Lines(references, "reference")))


@pytest.mark.parametrize("system", SYSTEMS)
def test_forced_decoding_finds_each_listed_translation_at_its_score(sample_model, sample, system):
    model = smt.load(sample_model(system))
    lines = sample["test"][0][:6]
    listed = [(line, t) for line, found in zip(lines, model.n_best(lines, 5), strict=True) for t in found]
    views = explain(model, [line for line, _ in listed], [t.text for _, t in listed])
    reached = [(view, t) for view, (_, t) in zip(views, listed, strict=True) if view.reference.derivation]
    assert len(reached) >= len(listed) - 2 * (system == "best")  # a joined word may be split in another way
    for view, translation in reached:
        forced = view.reference.derivation
        assert forced.text == translation.text
        assert forced.score == pytest.approx(translation.score, abs=1e-3)
        assert sum(forced.weighted.values()) == pytest.approx(forced.score, abs=1e-3)
        assert view.reference.verdict == ("produced" if translation.text == view.best.text else "scored lower")


def test_reachability_agrees_with_an_exhaustive_search(sample_model):
    model = smt.load(sample_model()).with_search(algorithm="stack", beam=10**5, threshold=1e9, distortion_limit=2)
    line = "McKinsey Bain committee Deloitte"
    scores = {t.text: t.score for t in model.n_best([line], 10**4)[0]}
    wider = [t.text for t in model.with_search(distortion_limit=6).n_best([line], 10**4)[0]]
    assert len(wider) > len(scores) > 5
    for text, view in zip(wider, explain(model, [line] * len(wider), wider), strict=True):
        if text in scores:
            assert view.reference.derivation.score == pytest.approx(scores[text], abs=1e-3)
        else:
            assert (view.reference.verdict, view.reference.remedy) == ("unreachable", "a distortion limit of 20")


def test_a_narrow_beam_loses_what_a_wide_one_finds(sample_model, sample):
    model, lines = smt.load(sample_model()), sample["test"][0][:40]
    narrow, wide = model.with_search(beam=1), model.translate(lines)
    verdicts = Counter(view.reference.verdict for view in explain(narrow, lines, wide))
    assert verdicts["lost in search"] == sum(a != b for a, b in zip(narrow.translate(lines), wide, strict=True)) > 0


def test_an_unreachable_reference_shows_what_is_missing(sample_model):
    model = smt.load(sample_model())
    source = "The committee adopted the report ."
    odd, short, blank = explain(model, [source] * 3, ["اعتمدت اللجنة الزرافة.", "اعتمدت اللجنة", ""])
    diagnosis = odd.reference
    assert (diagnosis.verdict, diagnosis.reached, diagnosis.remedy) == ("unreachable", 2, None)
    assert (diagnosis.unwritten, diagnosis.untranslated) == (["الزرافة"], ["report"])
    assert (short.reference.verdict, blank.reference) == ("unreachable", None)


@pytest.fixture(scope="module")
def limited(sample):
    system = {"base": "surface", "translation": {"main": {"limit": 2}}}
    return smt.train(*sample["train"], system=system, tune=False)


def test_a_table_limit_is_named_as_the_cause(limited):
    model = limited
    last = " ".join(phrase_options(model, "in", unlimited=True).options[-1].target["surface"])
    assert "limit = 0" in explain(model, ["in"], [last])[0].reference.remedy


def test_slots_must_carry_the_references_values(sample_model):
    model = smt.load(sample_model("best")).with_search(distortion_limit=0)
    same, swapped = explain(model, ["2019 2020"] * 2, ["2019 2020", "2020 2019"])
    assert (same.reference.derivation.text, swapped.reference.verdict) == ("2019 2020", "unreachable")


def test_a_phrases_options_are_its_table_entries(limited):
    model = limited
    table = next(feature.table for feature in model.features.features if feature.name == "translation.main")
    source, target = (side.vocabularies["surface"] for side in (model.pipeline.source, model.pipeline.target))
    wanted = ((source.id_of("in"),),)
    entries = {tuple(target.spell(w for (w,) in e.target)): e for e in table.entries() if e.source == wanted}
    options = phrase_options(model, "In", unlimited=True).options
    assert len(options) == len(entries) > len(phrase_options(model, "In").options)
    assert [option.estimate for option in options] == sorted((option.estimate for option in options), reverse=True)
    for option in options:
        entry = entries[tuple(option.target["surface"])]
        assert option.probabilities["translation.main"] == pytest.approx(list(map(math.exp, entry.scores)))
        assert tuple(option.links) == entry.links


def test_options_name_the_steps_that_built_them(sample_model):
    options = phrase_options(smt.load(sample_model("morphology")), "the committee").options
    paths = {tuple(option.probabilities) for option in options}
    assert paths == {("translation.main",), ("translation.lemma", "translation.morph", "generation.surface")}


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_words_alignments(sample_model, system):
    view = word_alignments(smt.load(sample_model(system)), "Committee")
    assert view.alignments[0].target == "اللجنة" and view.alignments[0].forward > 0.5
    assert sum(alignment.share for alignment in view.alignments) == pytest.approx(1)
    assert len(view.examples) == 5 * (system == "best")
    assert all("committee" in example.source.lower() and example.linked for example in view.examples)


def test_backoffs_are_the_listed_ngrams_and_add_up_to_the_score(sample_model, sample):
    model = smt.load(sample_model())
    lm, vocabulary = model.features.features[0].model, model.pipeline.target.vocabularies["surface"]
    names = ["<unk>", "<s>", "</s>", *[""] * len(lm.unigrams)]
    for word, token in zip(vocabulary, lm.tokens.tolist(), strict=True):
        names[token] = word
    listed = {
        tuple(names[token] for token in row): (score / math.log(10), backoff / math.log(10))
        for columns in list_ngrams(lm)
        for row, score, backoff in zip(*(column.tolist() for column in columns), strict=True)
    }
    for line in sample["test"][1][:30] + sample["train"][1][:5]:
        view = ngram_backoffs(model, line, sentence=True)
        text = Text.from_sentences([[word.word for word in view.words[:-1]]])
        (expected,) = lm.score(replace(text, ids=vocabulary.lookup(text.vocabulary)[text.ids]))
        assert view.score * math.log(10) == pytest.approx(expected, abs=1e-3)
        for word in view.words:
            assert word.probability == pytest.approx(listed[tuple(word.ngram)][0])
            for history, weight in word.backoffs:
                assert weight == pytest.approx(listed[tuple(history)][1])
                assert (*history, word.ngram[-1]) not in listed


@pytest.mark.parametrize(
    ("pieces", "text", "runs"),
    [
        (["the state", "'s", "", "plan ."], "The  State’s plan.", ["The  State", "’s", "", "plan."]),
        (["ل", "المجلس", "سنويا", "390"], "للمجلس سنوياً 390", ["ل", "لمجلس", "سنوياً", "390"]),
        (["a"], "", [""]),
        ([], "", []),
    ],
)
def test_phrases_are_found_in_the_typed_line(pieces, text, runs):
    assert [text[start:end] for start, end in locate(pieces, text)] == runs


def test_the_commands(smt_cli, sample_model, sample, tmp_path):
    folder = sample_model("morphology")
    (tmp_path / "ref").write_text(f"{sample['test'][1][0]}\n\nزرافة\n", "utf-8")
    text = f"{sample['test'][0][0]}\n\nthe committee\n"
    result = smt_cli("explain", folder, "--ref", tmp_path / "ref", stdin=text)
    assert "committee|committee|NN" in result.stdout and "No option writes: زرافة" in result.stdout
    assert "1 unreachable" in result.stderr
    records = list(map(json.loads, smt_cli("explain", folder, "--json", stdin=text).stdout.splitlines()))
    assert [record["best"]["text"] for record in records] == smt.load(folder).translate(text.splitlines())
    assert "line counts differ" in smt_cli("explain", folder, "--ref", tmp_path / "ref", stdin="a", status=1).stderr

    assert "translation.lemma" in smt_cli("inspect", folder).stdout
    assert "اللجنة|" in smt_cli("inspect", folder, "--phrase", "the committee").stdout
    assert "اللجنة" in smt_cli("inspect", folder, "--word", "committee").stdout
    assert "2-gram  VERB NOUN" in smt_cli("inspect", folder, "--ngram", "VERB NOUN", "--lm", "lm.pos").stdout


def test_what_cannot_be_looked_up_is_said(sample_model):
    model = smt.load(sample_model())
    assert phrase_options(model, "McKinsey").options == word_alignments(model, "McKinsey").alignments == []
    for call, message in [
        (lambda: word_alignments(model, "the committee"), "use --phrase"),
        (lambda: phrase_options(model, " "), "nothing to look up"),
        (lambda: ngram_backoffs(model, "a", "surface"), "Did you mean lm.surface"),
    ]:
        with pytest.raises(smt.SmtError, match=message):
            call()
