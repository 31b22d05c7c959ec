import random
from dataclasses import replace

import numpy as np
import pytest

import smt
from smt.experiment.guesser import USUAL_ODDS, Guess
from smt.experiment.guesser_training import _fitted_odds
from smt.lexicon import Embeddings, learn_map

LETTERS = dict(zip("bdfklmnrstzaio", "بدفكلمنرستزايو", strict=True))
COPIED = ["McKinsey", "UNDP", "x86", "https://example.org/Salamo", "A/RES/75/1"]


def spelt(name):
    return "".join(LETTERS[letter] for letter in name.lower())


@pytest.fixture(scope="module")
def corpus(sample):
    """The sample, and invented names of which one in five has an unrelated word for its translation."""
    rng = random.Random(0)
    names = sorted({"".join(rng.choice("bdfklmnrstz") + rng.choice("aio") for _ in range(3)) for _ in range(500)})
    targets = [spelt(name if rng.random() < 0.8 else rng.choice(names)) for name in names]
    source, target = sample["train"]
    return [*source, *(f"in {name.title()}" for name in names)], [*target, *(f"في {word}" for word in targets)]


@pytest.fixture(scope="module")
def lexicon():
    """Two sets of vectors that differ by a rotation."""
    draw = np.random.default_rng(0)
    vectors, rotation = draw.normal(size=(60, 16)), np.linalg.qr(draw.normal(size=(16, 16)))[0]
    seeds = [(f"w{i}", f"ك{i}") for i in range(59)]
    source, target = zip(("giraffe", "والزرافة"), *seeds, strict=True)
    return learn_map(
        Embeddings.of(source, vectors),
        Embeddings.of(target, vectors @ rotation),
        "supervised",
        [*seeds, ("zebra", "زرد")],
    )


@pytest.fixture(scope="module")
def model(corpus, lexicon, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unknown") / "model"
    smt.train(*corpus, folder, lexicon=lexicon, tune=False)
    return smt.load(folder)


def handled(model, line):
    return [(p.source, p.target, p.handling) for p in model.n_best([line], 1)[0][0].phrases if p.origin == "unknown"]


@pytest.mark.parametrize("name", ["Kamirato", "Salimo-Bonadi"])
def test_a_name_is_transliterated(model, name):
    written = " ".join(map(spelt, name.split("-")))
    assert handled(model, f"The meeting in {name}") == [(name, written, "name")]
    assert model.translate(f"The meeting in {name}").endswith(written)


def test_the_other_way_a_name_gets_its_capital(corpus):
    model = smt.train(*corpus[::-1], src_lang="ar", tgt_lang="en", tune=False)
    assert model.translate(f"الاجتماع في {spelt('Damirato')}").endswith(" in Damirato")


def test_an_unseen_form_is_translated_through_its_stem(model):
    [(_, target, handling)] = handled(model, "The government is rejecting the plan.")
    assert (handling, "رفض" in target) == ("stem", True)


def test_the_lexicon_translates_a_word_without_the_clitics_of_its_own_text(model):
    assert handled(model, "The report on the giraffe") == [("giraffe", "الزرافة", "lexicon")]


def test_the_lexicons_own_dictionary_serves_a_word_without_a_vector(model):
    assert handled(model, "The report on the zebra") == [("zebra", "زرد", "lexicon")]


def test_a_guess_has_every_factor_and_is_scored(corpus, lexicon):
    model = smt.train(*corpus, system="pos", lexicon=lexicon, tune=False)
    [[found]] = model.n_best(["The report on the giraffe"], 1)
    [guess] = (phrase for phrase in found.phrases if phrase.handling)
    assert guess.target == "والزرافة"
    assert found.features["guesses"] == pytest.approx([np.log(guess.confidence)], abs=1e-5)
    assert found.features["unknown"] == [0]


def test_a_weak_guess_is_not_made(model):
    guesser = model.pipeline.guesser
    wary = replace(guesser, settings=replace(guesser.settings, least_confidence=1))
    other = model.with_unknown("guess")
    other.pipeline = replace(other.pipeline, guesser=wary)
    assert handled(other, "The report on the giraffe") == [("giraffe", "giraffe", "copied")]


@pytest.mark.parametrize("handling", ["guess", "copy", "drop", "mark"])
def test_codes_and_addresses_always_stand(model, handling):
    for token in COPIED:
        assert token in model.with_unknown(handling).translate(f"The report of {token}").split()


def test_the_user_overrides_the_guesses(model):
    line = "The meeting in Kamirato"
    endings = [model.with_unknown(handling).translate(line).split()[-1] for handling in ("copy", "mark", "drop")]
    assert endings == ["Kamirato", "⟦Kamirato⟧", "في"]
    assert handled(model.with_unknown("drop"), line) == [("Kamirato", "", "dropped")]
    assert model.translate(line, glossary={"Kamirato": "المدينة"}).endswith("في المدينة")
    with pytest.raises(smt.SmtError, match="Did you mean drop"):
        model.with_unknown("dorp")


def test_confidence_follows_the_evidence():
    draw = np.random.default_rng(0)
    scores = draw.normal(size=5000)
    right = draw.random(5000) < 1 / (1 + np.exp(1 - 2 * scores))
    trials = [(Guess("stem", "", score), hit) for score, hit in zip(scores, right, strict=True)]
    assert _fitted_odds("stem", trials) == pytest.approx([-1, 2], abs=0.15)
    assert _fitted_odds("lexicon", trials) == list(USUAL_ODDS["lexicon"])


def test_text_for_both_sides_gives_a_lexicon(sample):
    source, target = sample["train"]
    model = smt.train(source[:300], target[:300], mono=[target, source], system="surface", tune=False)
    lexicon = model.pipeline.guesser.lexicon
    assert lexicon.fit.pairs > 20
    assert any(word not in model.pipeline.source.vocabularies["surface"] for word in lexicon.source.words)
    with pytest.raises(smt.SmtError, match="the other way"):
        smt.train(target, source, src_lang="ar", tgt_lang="en", lexicon=lexicon)
