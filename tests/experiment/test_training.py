import pytest

import smt
from smt.experiment.config_files import load_system


def stored(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("system", ["pos", "classes", "morphology"])
def test_one_seed_gives_one_model_on_any_number_of_threads(sample, tmp_path, system):
    settings = {"base": system, "tune": {"iterations": 2}}
    for threads in (1, 2):
        smt.train(*sample["train"], tmp_path / str(threads), system=settings, seed=3, threads=threads)
    assert stored(tmp_path / "1") == stored(tmp_path / "2")


def test_tuning_raises_the_dev_score_and_keeps_the_best_weights(sample, sample_model):
    tuned = smt.train(*sample["train"], dev=sample["dev"])
    before, after = (
        smt.score(m.translate(sample["dev"][0]), sample["dev"][1]).bleu for m in (smt.load(sample_model()), tuned)
    )
    assert after > before + 1
    assert after == pytest.approx(max(tuned.training["tuning"]["history"]), abs=0.3)


def test_held_out_pairs_tune_and_then_rejoin_the_tables(sample, sample_model):
    messages = []
    model, untuned = smt.train(*sample["train"], system="surface", report=messages.append), smt.load(sample_model())
    assert model.training["tuning"]["pairs"] == 104
    assert any("Holding out 104" in message for message in messages)
    assert model.weights != untuned.weights
    assert [len(f.table) for f in model.features.features[1:2]] == [len(untuned.features.features[1].table)]


def test_a_single_pair_makes_a_working_model():
    messages = []
    for system in ("surface", "pos", "morphology", "classes"):
        model = smt.train(["the report"], ["التقرير"], system=system, report=messages.append)
        assert model.translate("The report") == "التقرير"
    assert any("too small to hold out" in message for message in messages)


def test_bad_pairs_are_dropped_and_counted(sample):
    source = [*sample["train"][0][:50], "", "one", "word " * 1100]
    target = [*sample["train"][1][:50], "كلمة", "كلمة " * 40, "كلمة " * 1100]
    model = smt.train(source, target)
    assert model.training["dropped"] == {"empty": 1, "too_long": 1, "badly_proportioned": 1}
    assert model.translate(source[:1]) == target[:1]


def test_dev_lines_that_training_has_are_counted(sample):
    source, target = (train[:7] + dev[:5] for train, dev in zip(sample["train"], sample["dev"], strict=True))
    messages = []
    smt.train(*sample["train"], dev=([line.upper() for line in source], target), report=messages.append)
    assert "7 of the 12 lines of the dev source also occur in the training text." in messages


@pytest.mark.parametrize(
    ("source", "target", "options", "message"),
    [
        (["a", "b"], ["أ"], {}, "source has 2, the training target has 1"),
        (["الأمم"], ["nations"], {}, "look swapped"),
        (["", "a"], ["أ", ""], {}, "No pair .* 2 empty"),
        ([], [], {}, "No pair"),
        (["a"], ["أ"], {"dev": (["الأمم"], ["nations"])}, "look swapped: the dev source"),
        (["a"], ["أ"], {"dev": ([""], [""])}, "no pair to tune on"),
        (["a"], ["le"], {"system": "pos", "tgt_lang": "fr"}, "no built-in tagger for 'fr'"),
        (["a|DT " * 30], ["أ " * 30], {}, "look factored"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(tmp_path, source, target, options, message):
    with pytest.raises(smt.SmtError, match=message):
        smt.train(source, target, tmp_path / "model", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"base": "surfce"}, "Did you mean surface"),
        ({"serch": {}}, "serch is not a setting. Did you mean search"),
        ({"lm": {"surface": {"ordr": 3}}}, "lm.surface.ordr is not a setting. Did you mean order"),
        ({"lm": {"surface": {"order": 12}}}, "from 1 to 9"),
        ({"lm": {"surface": {"order": "high"}}}, "lm.surface.order: .*integer"),
        ({"phrases": {"smoothing": "kneser_ney"}}, "Did you mean kneser-ney"),
        ({"translation": {"main": {"target": ["surface", "POS"]}}}, "translation.main.target.*Did you mean pos"),
        ({"translation": {"main": {"target": "surface"}}}, "translation.main.target: .*list"),
        ({"translation": {"main": {"target": ["lemma"]}}}, "no step writes the target factor 'surface'"),
        ({"translation": {"main": False}}, r"no \[translation.NAME\]"),
        ({"lm": {"pos": {"factor": "pos"}}}, "'pos' before lm.pos"),
        ({"generation": {"g": {"input": ["lemma"], "output": ["pos"]}}}, "'lemma' before generation.g"),
        ({"generation": {"g": {"inputs": ["lemma"], "output": ["pos"]}}}, "Did you mean input"),
        ({"path": [{"steps": ["translation.man"]}]}, "Did you mean translation.main"),
        ({"path": [{"step": []}]}, "path.1.step is not a setting. Did you mean steps"),
        ({"path": [{"steps": ["translation.main"]}], "translation": {"b": {}}}, "translation.b is on no path"),
        ({"reordering": {"main": {"model": "msd-bidirectonal-fe"}}}, "Did you mean bidirectional"),
        ({"source": {"align": "stems"}}, "source.align.*Did you mean stem"),
        ({"base": "pos", "target": {"tagger": "stanze"}}, "Did you mean stanza"),
        ({"weights": {"lm": {"surfac": [1]}}}, "Did you mean lm.surface"),
        ({"weights": {"translation.main": [1]}}, "list of 4"),
        ({"search": {"distortion_limit": 99}}, "from 0 to 63"),
    ],
)
def test_a_wrong_setting_is_refused_before_any_training(settings, message):
    steps = []
    with pytest.raises(smt.SmtError, match=message):
        smt.train(["a"], ["أ"], system={"base": "surface"} | settings, progress=lambda *step: steps.append(step))
    assert not steps


def test_a_file_builds_on_its_base(tmp_path):
    (tmp_path / "first.toml").write_text('base = "POS"\nlm.pos.order = 4\nreordering.main = false\n')
    (tmp_path / "second.toml").write_bytes('\ufeffbase = "first.toml"\r\n\r\n[weights]\r\nlm.pos = [0.5]\r\n'.encode())
    config = load_system(tmp_path / "second.toml")
    assert (config.lm["pos"].factor, config.lm["pos"].order, config.reordering) == ("pos", 4, {})
    assert config.weights == {"lm.pos": (0.5,)}


@pytest.mark.parametrize(("text", "message"), [('base = "a.toml"', "its own base"), ("\n\nx = = 1", "line 3")])
def test_a_broken_file_is_named(tmp_path, text, message):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(smt.SmtError, match=rf"a\.toml.*{message}"):
        load_system(tmp_path / "a.toml")


GIVEN = {
    "base": "pos",
    "source": {"given": ["surface", "sense"]},
    "target": {"given": ["surface", "pos"]},
    "translation": {"main": {"source": ["surface", "sense"]}},
}


def test_text_may_bring_its_own_factors():
    model = smt.train(["Bank|money", "bank|river", "||bar"], ["مصرف|N", "ضفة|N", "||X"], system=GIVEN)
    assert model.translate(["bank|river", "BANK|money ||bar New|x"]) == ["ضفة", "مصرف | New"]
    with pytest.raises(smt.SmtError, match=r"the input, line 2: 'bank'.*surface\|sense"):
        model.translate(["bank|river", "bank"])


def conllu(path, sentences):
    rows = [
        "".join(f"{i}\t{form}\t{lemma}\t{tag}\t_\t_\t0\t_\t_\t_\n" for i, (form, lemma, tag) in enumerate(words, 1))
        for words in sentences
    ]
    path.write_text("\n".join(rows), "utf-8")
    return path


def test_a_corpus_may_be_in_conllu(tmp_path):
    source = conllu(tmp_path / "en.conllu", [[("Cats", "cat", "NOUN")], [("sleep", "sleep", "VERB")]])
    target = conllu(tmp_path / "fr.conllu", [[("chats", "chat", "NOUN")], [("dorment", "dormir", "VERB")]])
    model = smt.train(source, target, system="pos", tgt_lang="fr")
    assert list(model.pipeline.target.vocabularies["pos"]) == ["NOUN", "VERB"]
    assert model.translate("Cats sleep.") == "chats dorment."
    by_lemma = {"base": "surface", "translation": {"main": {"source": ["lemma"]}}}
    model = smt.train(source, target, system=by_lemma, tgt_lang="fr")
    assert model.translate("slept|VERB|sleep") == "dorment"
