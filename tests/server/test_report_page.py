import json

import pytest

from smt.experiment.experiments import load_experiment
from smt.experiment.runner import run_experiment

expect = pytest.importorskip("playwright.sync_api").expect

SCRIPT = "</script><script>alert(1)</script> <img src=x onerror=alert(2)> <!--"
MIXED = ("UNICEF Geneva: 12 reports in 2019.", "UNICEF Geneva له 12 تقريرًا 2019.")


@pytest.fixture(scope="module")
def run(sample, tmp_path_factory):
    """The folder of an experiment with two systems and two test sets."""
    folder = tmp_path_factory.mktemp("report")
    parts = {"train": sample["train"], "dev": [side[:10] for side in sample["dev"]], "<i>": ([SCRIPT], [SCRIPT])}
    parts["test"] = [[line, *side[:40]] for line, side in zip(MIXED, sample["test"], strict=True)]
    for name, sides in parts.items():
        for lang, lines in zip(("en", "ar"), sides, strict=True):
            (folder / f"{name}.{lang}").write_text("\n".join(lines), "utf-8")
    (folder / "x.toml").write_text(
        'systems = ["short", "surface"]\ndata = { dev = "dev", test = ["test", "<i>"] }\nall.tune.iterations = 2\n'
        '[system.short]\nbase = "surface"\nphrases.max_length = 1\n'
    )
    run_experiment(load_experiment(folder / "x.toml"), folder)
    return folder


@pytest.fixture
def page(visit, run):
    return visit((run / "report.html").as_uri())


def test_the_figures_are_those_of_the_results(page, run):
    results = json.loads((run / "results.json").read_text("utf-8"))
    scores = results["tests"]["test"]["scores"]["all"]["surface"]
    row = page.locator("#scores table").first.get_by_role("row", name="surface")
    low, high = scores["intervals"]["bleu"]
    expect(row).to_contain_text(f"{scores['bleu']:.2f} {low:.2f} to {high:.2f}")
    assert scores["p_values"]["bleu"] < 0.05
    expect(row.locator(".better").first).to_contain_text("*")
    expect(page.locator("#ngrams")).to_contain_text(f"{scores['tables']['nist']['cumulative'][8]:.4f}")
    expect(page.locator("#systems").get_by_role("row", name="phrases.max_length")).to_contain_text("1")
    expect(page.locator("#tuning circle")).to_have_count(
        sum(len(system["tuning"]["history"]) for system in results["systems"].values())
    )
    expect(page.locator("#time").get_by_role("row", name="aligning").get_by_text("reused")).to_have_count(1)


def test_sentences_are_searched_filtered_and_ordered(page, run):
    cards, count = page.locator(".card"), page.locator("#count")
    expect(cards).to_have_count(25)
    page.get_by_role("button", name="Show more").click()
    expect(cards).to_have_count(41)

    for query in ("unicef GENEVA", "12 تقريرا"):
        page.get_by_label("Search").fill(query)
        expect(page.locator(".card .source")).to_have_text([MIXED[0]])
    page.get_by_label("Search").fill("")

    outputs = [(run / f"{name}.ar").read_text("utf-8").splitlines() for name in ("short", "surface")]
    page.locator("#filter").select_option("differing")
    expect(count).to_have_text(f"{sum(map(str.__ne__, *outputs))} of 41 lines")
    page.locator("#order").select_option(label="largest gains of surface")
    shares = [int(text.split()[1][:-1]) for text in page.locator(".card .system").all_inner_texts()]
    gains = [ours - theirs for theirs, ours in zip(shares[::2], shares[1::2], strict=True)]
    assert gains == sorted(gains, reverse=True) and gains[0] > 0

    page.locator("#unknown").get_by_role("button", name="UNICEF").first.click()
    expect(count).to_have_text("1 of 41 lines")


def test_differences_links_and_direction(page, left_edges):
    card = page.locator(".card").nth(1)
    reference, short, _ = card.locator(".target").all()
    marked = " ".join(short.locator(".differs").all_inner_texts()).split()
    extra = set(short.inner_text()[:-1].split()) - set(reference.inner_text()[:-1].split())
    assert extra and extra <= set(marked) and len(marked) < len(short.inner_text().split())
    short.locator(".phrase", has_text="اللجنة").hover()
    expect(card.locator(".lit")).to_have_text(["committee", "اللجنة"])
    page.locator("#compared").select_option("nothing")
    expect(page.locator(".card .differs")).to_have_count(0)

    edges = left_edges(page.locator(".card .target").first, ["Geneva", "UNICEF", "له", "12", "2019", "."])
    assert edges == sorted(edges, reverse=True)


def test_markup_stays_text(page):
    page.locator("#test").select_option(label="<i>")
    expect(page.locator(".card .source")).to_have_text([SCRIPT])
    expect(page.locator(".card .target").first).to_have_text(SCRIPT)
    assert (page.locator("script").count(), page.locator("img, i").count()) == (2, 0)
