import json


def test_tag_answers_line_by_line(smt_cli):
    result = smt_cli("tag", "--lang", "AR", stdin="\ufeffجمييييل\r\n\r\nفِي البيت،")
    first, *rest = result.stdout.split("\n")
    assert first.startswith("جمييييل|")
    assert rest == ["", "في|ADP البيت|DTNOUN ،|PUNCT", ""]


def test_train_then_eval_then_tag(smt_cli, english_conllu, tmp_path):
    tagger, raw = tmp_path / "tagger", tmp_path / "raw"
    raw.write_text("The walk works .\n" * 3)
    assert (
        "pos, lemma, morph from 73 sentences"
        in smt_cli("tagger", "train", english_conllu, "-o", tagger, "--raw", raw).stderr
    )
    scores = json.loads(smt_cli("tagger", "eval", english_conllu, "--tagger", tagger, "--json").stdout)
    assert min(scores[name] for name in ("upos", "xpos", "feats", "lemma", "word_f1")) > 99
    options = "--lang", "xx", "--tagger", tagger, "--factors", "Lemma,POS", "--tokenized"
    assert (
        smt_cli("tag", *options, stdin="The plan works .\n").stdout == "The|the|DT plan|plan|NN works|work|VBZ .|.|.\n"
    )

    array = next(tagger.glob("*pos-values*"))
    array.write_bytes(array.read_bytes()[:-20])
    assert array.name in smt_cli("tag", *options, status=1).stderr


def test_bad_input_is_named(smt_cli, english_conllu, tmp_path):
    (tmp_path / "notes").write_text("keep me\n")
    assert "left alone" in smt_cli("tagger", "train", english_conllu, "-o", tmp_path, status=1).stderr
    assert "notes, line 1" in smt_cli("tagger", "train", tmp_path / "notes", "-o", tmp_path / "t", status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes"]
    assert "--lang" in smt_cli("tagger", "eval", english_conllu, "--tagger", "builtin", status=2).stderr
    assert "not 'stem'" in smt_cli("tag", "--lang", "en", "--factors", "stem", status=1).stderr
    assert "--encoding" in smt_cli("tag", "--lang", "ar", stdin="في".encode("windows-1256"), status=1).stderr
