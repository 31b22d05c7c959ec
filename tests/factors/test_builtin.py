import json
import re
from dataclasses import replace

import numpy as np
import pytest

from smt.corpus.conllu import Token, Word, read_factored, read_treebank
from smt.corpus.files import read_lines
from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.errors import SmtError
from smt.factors import BuiltinTagger, TaggerSettings, evaluate_tagger, labeller, load_tagger, raw_lexicon, train_tagger
from smt.factors.edits import Edit, Edits
from smt.factors.segmenter import Segmenter

ALL = ("pos", "lemma", "morph")


def values(tagger, line, factor="pos"):
    return " ".join(next(tagger.annotate(Text.from_tokenized([line]), [factor])[factor].sentences()))


def as_lists(texts):
    return {factor: list(text.sentences()) for factor, text in texts.items()}


@pytest.fixture(scope="module")
def english(english_conllu):
    return train_tagger(read_treebank(english_conllu))


@pytest.fixture(scope="module")
def arabic(arabic_conllu):
    return train_tagger(read_treebank(arabic_conllu))


def test_context_decides_and_new_words_follow_the_rules(english):
    assert values(english, "The walks call .") == "DT NNS VBP ."
    assert values(english, "The call walks .") == "DT NN VBZ ."
    assert values(english, "The bird sings .", "lemma") == "the bird sing ."
    assert values(english, "The mice went .", "lemma") == "the mouse go ."


def test_a_new_word_is_split_and_its_spelling_restored(arabic):
    text = Text.from_tokenized(["وحضر جامعتها ."])
    assert next(arabic.segment(text).sentences()) == ["و+", "حضر", "جامعة", "+ها", "."]
    assert values(arabic, "وحضر جامعتها .") == "CCONJ+VERB NOUN+PRON PUNCT"


def test_no_split_can_invent_a_clitic():
    edits, _ = Segmenter.gold(["للجنة"] * 2, [["ل", "اللجنة"]] * 2)
    groups, candidates = edits.fitting(["للغة", "كتاب"])
    assert candidates.lengths[groups].tolist() == [2, 1]
    assert edits.edits[1].apply("للغة").split() == ["ل", "اللغة"]


def test_a_split_keeps_the_case_and_digits_of_its_token():
    tokens = [Token(f"{host}'ll", (Word(host, upos="PRON"), Word("'ll", upos="AUX"))) for host in ("i", "i", "1", "1")]
    tagger = train_tagger([[token] for token in tokens])
    assert list(tagger.split(Text.from_tokenized(["I'll 7'll"]))[1].sentences()) == [["I", "'ll"], ["7", "'ll"]]


def test_tagging_fuses_as_reading_does(arabic, arabic_conllu):
    gold = read_factored(arabic_conllu)
    assert as_lists(arabic.annotate(gold.pop("surface"), ALL)) == as_lists(gold)


def test_training_does_not_depend_on_threads_but_on_the_seed(arabic_conllu):
    sentences, raw = read_treebank(arabic_conllu), raw_lexicon(read_factored(arabic_conllu)["surface"])
    one, two, other = (
        train_tagger(sentences, TaggerSettings(seed=seed), raw, threads=threads).pack()
        for seed, threads in [(0, 1), (0, 2), (1, 1)]
    )
    assert json.dumps(one.settings) == json.dumps(two.settings)
    assert all(np.array_equal(one.arrays[name], two.arrays[name]) for name in one.arrays)
    assert not np.array_equal(one.arrays["pos-values"], other.arrays["pos-values"])
    assert "fine" in one.settings["pos"]["templates"]


def test_a_treebank_of_one_word_gives_only_its_tag():
    tagger = train_tagger([[Token("a", (Word("a", upos="X"),))]], raw=raw_lexicon(Text.from_sentences([])))
    assert values(BuiltinTagger.unpack(tagger.pack()), "b c") == "X X"
    with pytest.raises(SmtError, match="gives pos, but not 'lemma'"):
        values(tagger, "a", "lemma")


def test_a_treebank_without_tags_is_refused():
    with pytest.raises(SmtError, match="no tags to learn"):
        train_tagger([[Token("a", (Word("a"),))]])


def test_scores_count_words(arabic, arabic_conllu):
    verb, noun, stop = read_treebank(arabic_conllu)[0]
    assert evaluate_tagger(arabic, [[verb, noun, stop]]) == {
        "upos": 100,
        "xpos": None,
        "feats": 100,
        "lemma": 100,
        "word_f1": 100,
    }
    assert evaluate_tagger(arabic, [[verb, noun, Token(".", (Word(".", upos="SYM"),))]])["upos"] == 80
    unsplit = Token(verb.form, (Word(verb.form),))
    assert evaluate_tagger(arabic, [[unsplit, noun, stop]])["word_f1"] == pytest.approx(100 * 2 * 3 / (4 + 5))


@pytest.mark.parametrize(
    "damage",
    [
        lambda arrays, settings: arrays.update({"pos-parts": arrays["pos-parts"] + 999}),
        lambda arrays, settings: arrays.update({"pos-starts": arrays["pos-starts"] * 9}),
        lambda arrays, settings: arrays.update({"pos-values": arrays["pos-values"].astype(float)}),
        lambda arrays, settings: arrays.update({"words-tags": arrays["words-tags"][1:]}),
        lambda arrays, settings: settings["pos"].update(templates=["text text text text"]),
        lambda arrays, settings: settings["pos"].update(templates=["text@9"]),
        lambda arrays, settings: settings["pos"].update(templates=["nothing"]),
        lambda arrays, settings: settings["morph"]["by_tag"].pop(),
        lambda arrays, settings: settings["morph"]["by_tag"][0].append(999),
        lambda arrays, settings: settings["segmenter"]["edits"].reverse(),
    ],
)
def test_a_damaged_tagger_is_refused_before_any_kernel_runs(arabic, damage):
    packed = arabic.pack()
    arrays, settings = dict(packed.arrays), json.loads(json.dumps(packed.settings))
    damage(arrays, settings)
    with pytest.raises(SmtError, match="damaged"):
        BuiltinTagger.unpack(replace(packed, arrays=arrays, settings=settings))


@pytest.mark.parametrize(
    ("lang", "line", "factor", "expected"),
    [
        (
            "en",
            "China 's “ long ‐ term ” plans do n't work .",
            "pos",
            "NNP POS `` JJ HYPH NN '' NNS VBP RB VB .",
        ),
        ("en", "The children were running to London", "lemma", "the child be run to London"),
        ("en", "the treaties", "morph", "Definite=Def;PronType=Art Number=Plur"),
        (
            "ar",
            "وتطلب إلى الأمين العام تقديم تقريره للجمعية ،",
            "pos",
            "CCONJ+VERB ADP DTNOUN DTADJ NOUN NOUN+PRON ADP+DTNOUN PUNCT",
        ),
        ("ar", "ترحب باللجنة وبتقاريرها", "pos", "VERB ADP+DTNOUN CCONJ+ADP+NOUN+PRON"),
        ("ar", "( ب ) القرار 75 / 1", "pos", "PUNCT X PUNCT DTNOUN NUM PUNCT NUM"),
        ("ar", "حُقُوق الأطفال وحكوماتهم", "lemma", "حق طفل حكومة"),
    ],
)
def test_bundled_taggers(lang, line, factor, expected):
    assert values(load_tagger("builtin", lang), line, factor) == expected


@pytest.mark.parametrize("lang", ["en", "ar"])
@pytest.mark.parametrize(
    "sentences",
    [
        [],
        [[], []],
        [["جمييييل"], [], ["a|b", "|||", "<s>", "10\xa0000", "ﷺ", "\u200f", "İΣ", "ً", "", "وب" * 5000, "😀"]],
    ],
)
def test_odd_tokens_get_one_plain_value_each(lang, sentences):
    text = Text.from_sentences(sentences, Vocabulary(["unused"]))
    for annotated in load_tagger("builtin", lang).annotate(text, ALL).values():
        assert np.array_equal(annotated.offsets, text.offsets)
        assert len(annotated.ids) == len(text.ids)
        assert all(re.fullmatch(r"[^\s|]+", value) for value in annotated.vocabulary)


def test_an_empty_word_may_stay_as_it_is():
    groups, candidates = Edits([Edit()]).fitting(["", "a"])
    assert candidates.select(groups).ids.tolist() == [0, 0]


def test_a_sentence_is_tagged_alike_in_any_company(shared, monkeypatch):
    tagger, lines = load_tagger("builtin", "ar"), read_lines(shared / "moses" / "train.ar")[:200]
    together = as_lists(tagger.annotate(Text.from_tokenized(lines), ALL, threads=1))
    monkeypatch.setattr(labeller, "_SHARD", 500)
    assert as_lists(tagger.annotate(Text.from_tokenized(lines), ALL, threads=2)) == together
    assert [values(tagger, line, "morph").split() for line in lines[:20]] == together["morph"][:20]


@pytest.mark.parametrize(
    ("lang", "treebank", "floors"),
    [
        ("en", "en_ewt-ud", {"xpos": 94.2, "feats": 95, "lemma": 96.5}),
        ("ar", "ar_padt-upos", {"upos": 93.5, "word_f1": 97.5}),
    ],
)
def test_accuracy_of_the_bundled_taggers(shared, lang, treebank, floors):
    dev = read_treebank(shared / "data" / "treebanks" / f"{treebank}-dev.conllu.gz")
    scores = evaluate_tagger(load_tagger("builtin", lang), dev)
    assert all(scores[name] >= floor for name, floor in floors.items()), scores


def test_accuracy_after_brief_training_on_padt(shared):
    train, dev = (read_treebank(shared / f"data/treebanks/ar_padt-upos-{part}.conllu.gz") for part in ("train", "dev"))
    scores = evaluate_tagger(train_tagger(train[::3], TaggerSettings(epochs=3)), dev)
    assert scores["upos"] >= 95.3
    assert scores["word_f1"] >= 97.7


@pytest.mark.parametrize(
    ("name", "lang", "message"),
    [
        ("builtin", "fr", "only for ar and en.*smt tagger train"),
        ("stanze", "en", "Did you mean stanza"),
        (".", "en", "not a tagger"),
    ],
)
def test_a_missing_tagger_is_named(name, lang, message):
    with pytest.raises(SmtError, match=message):
        load_tagger(name, lang)
