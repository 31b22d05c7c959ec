"""The stanza and nltk back ends, with tiny models that those libraries train here."""

import json
import sys

import pytest

from smt.corpus.conllu import read_factored, read_treebank
from smt.corpus.text import Text
from smt.errors import SmtError
from smt.factors import evaluate_tagger, libraries, load_tagger


def annotated(tagger, lines, factors):
    texts = tagger.annotate(Text.from_tokenized(lines), factors, threads=1)
    return [[" ".join(sentence) for sentence in texts[factor].sentences()] for factor in factors]


@pytest.fixture(scope="module")
def stanza_models(tmp_path_factory, english_conllu, arabic_conllu):
    """One model for both treebanks, installed as English and Arabic. French is listed but not downloaded."""
    folder = tmp_path_factory.mktemp("stanza")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STANZA_RESOURCES_DIR", str(folder))  # read on import
        pytest.importorskip("stanza", reason="needs the stanza extra")
    import torch
    from stanza.models import lemmatizer, tagger

    torch.set_num_threads(1)
    both = folder / "both.conllu"
    both.write_bytes(english_conllu.read_bytes() + arabic_conllu.read_bytes())
    common = f"--train_file {both} --eval_file {both} --shorthand en_tiny --save_name tiny.pt --seed 1 --cpu"
    sizes = "hidden_dim deep_biaff_hidden_dim composite_deep_biaff_hidden_dim word_emb_dim tag_emb_dim"
    tagger.main(
        f"{common} --save_dir {folder}/en/pos --no_pretrain --no_char --num_layers 1 --word_cutoff 1 --lr 0.03 "
        "--dropout 0 --word_dropout 0 --max_steps 60 --eval_interval 60 --batch_size 32 --augment_nopunct 0".split()
        + [f"--{size}=16" for size in sizes.split()]
    )
    lemmatizer.main(f"{common} --save_dir {folder}/en/lemma --dict_only".split())
    (folder / "ar").symlink_to(folder / "en")
    processors = dict.fromkeys(["tokenize", "pos", "lemma"], "tiny")
    listing = {"packages": {"default": processors}} | {name: {"tiny": {}} for name in processors}
    (folder / "resources.json").write_text(json.dumps(dict.fromkeys(["en", "ar", "fr"], listing)))


def test_stanza_keeps_blank_lines_and_gives_penn_tags(stanza_models):
    lines = ["", "The mice walk .", "", "The plan works ."]
    pos, lemma, morph = annotated(load_tagger("stanza", "en"), lines, ["pos", "lemma", "morph"])
    assert pos == ["", "DT NNS VBP .", "", "DT NN VBZ ."]
    assert lemma == ["", "the mouse walk .", "", "the plan work ."]
    assert morph[3] == "Definite=Def Number=Sing Number=Sing;Person=3 _"


def test_stanza_sees_arabic_clitics_as_words(stanza_models):
    pos, lemma = annotated(load_tagger("Stanza", "ar"), ["وذكر حكومتها .", "شكر الشركة ."], ["pos", "lemma"])
    assert pos == ["CCONJ+VERB NOUN+PRON PUNCT", "VERB DTNOUN PUNCT"]
    assert lemma == ["ذكر حكومة .", "شكر شركة ."]


def test_stanza_gives_one_value_per_token_of_a_long_odd_line(stanza_models, monkeypatch):
    monkeypatch.setattr(libraries, "_LONGEST", 4)
    (lemma,) = annotated(load_tagger("stanza", "en"), ["a|b 10\xa0000 \u200f _ # The mice walk ."], ["lemma"])
    assert lemma[0].split(" ")[:2] + lemma[0].split(" ")[6:] == ["a¦b", "10_000", "mouse", "walk", "."]


@pytest.mark.parametrize("lang", ["fr", "zz"])
def test_a_missing_stanza_model_comes_with_its_command(stanza_models, lang):
    with pytest.raises(SmtError, match=rf"stanza\.download\('{lang}'"):
        load_tagger("stanza", lang)


def test_nltk_with_and_without_its_model(english_conllu, tmp_path, monkeypatch):
    nltk = pytest.importorskip("nltk", reason="needs the nltk extra")
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    with pytest.raises(SmtError, match=r"python -m nltk\.downloader averaged_perceptron_tagger_eng"):
        load_tagger("nltk", "en")

    gold = read_factored(english_conllu)
    sentences = [
        list(zip(*pair, strict=True)) for pair in zip(gold["surface"].sentences(), gold["pos"].sentences(), strict=True)
    ]
    model = tmp_path / "taggers" / "averaged_perceptron_tagger_eng"
    model.parent.mkdir()
    nltk.tag.PerceptronTagger(load=False).train(sentences, save_loc=str(model))
    tagger = load_tagger("nltk", "en")
    assert annotated(tagger, ["The walks call .", "", "The call walks ."], ["pos"]) == [
        ["DT NNS VBP .", "", "DT NN VBZ ."]
    ]
    assert evaluate_tagger(tagger, read_treebank(english_conllu))["xpos"] > 95


def test_nltk_is_for_english():
    with pytest.raises(SmtError, match="for English, not 'ar'"):
        load_tagger("nltk", "ar")


@pytest.mark.parametrize(("name", "module"), [("stanza", "stanza"), ("nltk", "nltk.tag")])
def test_a_missing_library_comes_with_its_extra(monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(SmtError, match=rf"factored-smt\[{name}\]"):
        load_tagger(name, "en")
