import json

import pytest

from smt import lexicon
from smt.corpus.text import Text
from smt.errors import SmtError
from smt.experiment.config_files import BUNDLED, convert, read_toml
from smt.experiment.lexicon_config import Grid, load_grid
from smt.experiment.lexicon_files import read_dictionary
from smt.experiment.lexicon_grid import run_grid, sampled

GRID = """
text = { en = "en.txt", xx = "xx.txt" }
dictionaries = { seed = "{pair}.seed", test = "{pair}.test", rare = "{pair}.rare", rare_words = 40 }
embed = { dimensions = 16, epochs = 2, pieces = 300 }
size.half = { tokens = 5000, pairs = ["en-xx"] }
"""


@pytest.fixture(scope="module")
def files(planted, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lexicon")
    source, target, pairs = planted()
    lexicon.save_embeddings(folder / "source", source)
    lexicon.save_embeddings(folder / "target", target)
    lexicon.save_embeddings(folder / "unrelated", planted(seed=1)[1])
    lexicon.save_map(folder / "map", lexicon.learn_map(source, target, "supervised", pairs[:200]))
    (folder / "test.tsv").write_text("".join(f"{word}\t{other}\n" for word, other in pairs[200:]))
    return folder


def test_embed_folds_text_as_translation_does(smt_cli, tmp_path):
    smt_cli("lexicon", "embed", "-o", tmp_path / "e", "--dimensions", 8, stdin="The State’s فِي well-being.\n" * 5)
    assert set(lexicon.load_embeddings(tmp_path / "e").words) == {"the", "state", "'s", "في", "well", "‐", "being", "."}


def test_a_failed_map_says_so_whenever_it_is_used(smt_cli, files, tmp_path):
    made = smt_cli("lexicon", "map", "source", "unrelated", "--method", "unsupervised", "-o", tmp_path / "m", cwd=files)
    scored = smt_cli("lexicon", "eval", tmp_path / "m", files / "test.tsv", "--json", "--quiet")
    assert "failed to converge" in made.stderr
    assert "failed to converge" in scored.stderr
    assert json.loads(scored.stdout)["converged"] is False


def test_induce_answers_line_by_line(smt_cli, files):
    result = smt_cli("lexicon", "induce", files / "map", "-n", 1, stdin="\ufeffS1\r\n\r\nnew\n s2 \n")
    assert result.stdout == "S1\tt1\n\nnew\ns2\tt2\n"
    result = smt_cli("lexicon", "induce", files / "map", "-n", 1, "--json", "--lambda", 0, stdin="t77")
    assert json.loads(result.stdout) == {"word": "t77", "known": False, "candidates": [{"word": "t77", "score": 1}]}


def test_eval_prints_a_table(smt_cli, files):
    result = smt_cli("lexicon", "eval", "map", "test.tsv", "--dev", "test.tsv", cwd=files)
    assert result.stdout.splitlines()[3].split()[2:6] == ["400", "100.00", "100.00", "100.00"]


def test_a_supervised_map_needs_a_dictionary(smt_cli, files):
    assert "--dictionary" in smt_cli("lexicon", "map", "source", "target", "-o", "m", cwd=files, status=2).stderr


def test_dictionaries_as_users_save_them(tmp_path):
    path = tmp_path / "d.tsv"
    path.write_bytes("\ufeffBook\tكِتاب\r\n\r\nbook  كتاب\nice cream\thelado\t\n".encode())
    assert read_dictionary(path) == [("book", "كتاب"), ("ice cream", "helado")]
    path.write_text("a\tb\nlonely\n")
    with pytest.raises(SmtError, match=r"d\.tsv, line 2"):
        read_dictionary(path)


def test_sampling_keeps_whole_lines():
    text = Text.from_tokenized(f"{i} a b" for i in range(100))
    assert sampled(text, 31, 0).lengths.tolist() == [3] * 11
    assert len(sampled(text, 1000, 0)) == 100


def test_the_grid_keeps_test_words_out_and_reuses_finished_steps(smt_cli, sample, tmp_path, monkeypatch):
    lines = sample["train"][0]
    words = list(dict.fromkeys(word for line in lines for word in line.lower().split() if word.isalpha()))
    (tmp_path / "en.txt").write_text("\n".join(lines), "utf-8")
    (tmp_path / "xx.txt").write_text("\n".join(lines), "utf-8")
    for name, chosen in {"seed": words[:100], "test": words[80:150], "rare": words}.items():
        (tmp_path / f"en-xx.{name}").write_text("".join(f"{word}\t{word}\n" for word in chosen), "utf-8")
    config, output = tmp_path / "grid.toml", tmp_path / "out"
    config.write_text(GRID)
    assert len(smt_cli("lexicon", "run", config, "-o", output).stdout.splitlines()) == 1 + 2 * 3
    cells = json.loads((output / "results.json").read_text())
    assert all(cell["source_words"] < cell["target_words"] for cell in cells)
    assert all(cell["scores"]["spelling"]["unknown"]["acc@1"] == 100 for cell in cells)
    seed, few, dev, test = (
        set(read_dictionary(output / f"dictionaries/en-xx.5000.{name}.tsv")) for name in ("seed", "few", "dev", "test")
    )
    assert len(few) == 25
    assert few < seed
    assert len(seed | dev | test) == len(seed) + len(dev) + len(test)

    monkeypatch.delattr(lexicon, "embed")
    with monkeypatch.context() as patch:
        patch.delattr(lexicon, "learn_map")
        assert run_grid(load_grid(config), output) == cells
    (tmp_path / "en-xx.test").write_text(f"{words[0]}\t{words[0]}\n")
    assert run_grid(load_grid(config), output) != cells


def test_the_bundled_grid_is_the_papers(tmp_path):
    main = convert(Grid, read_toml(BUNDLED / "lexicon.toml")).size["main"]
    assert len(main.pairs) * len(main.embeddings) * len(main.methods) == 24
    with pytest.raises(SmtError, match="--data"):
        load_grid("lexicon", tmp_path)
    (tmp_path / "grid.toml").write_text(GRID.replace("en-xx", "en-xy"))
    with pytest.raises(SmtError, match="Did you mean en-xx"):
        load_grid(tmp_path / "grid.toml")
