import pytest

import smt

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)


def test_typing_shows_the_translation_its_links_and_alternatives(visit, server, sample_model, left_edges):
    text = "The committee adopted the McKinsey Digital report in 2019."
    best, *others = smt.load(sample_model("best")).n_best([text], 4)[0]
    page = visit(server.url)
    page.get_by_label("English").fill(text)
    output = page.get_by_label("Arabic")
    expect(output).to_have_text(best.text)
    expect(page.locator(".alternatives .target")).to_have_text([other.text for other in others])

    opening, name, second_name, year = left_edges(output, [best.text.split()[0], "McKinsey", "Digital", "2019"])
    assert opening > second_name > name > year

    page.locator(".target.linked .phrase", has_text="اللجنة").hover()
    expect(page.locator(".source .lit")).to_contain_text("committee")
    page.locator(".alternatives .unknown", has_text="McKinsey").first.hover()
    expect(page.locator(".lit")).to_have_text(["McKinsey", "McKinsey"])


def test_markup_stays_text_and_refusals_are_shown(visit, server):
    page = visit(server.url)
    text = "The <script>alert(1)</script> report <img src=x onerror=alert(2)>"
    page.get_by_label("English").fill(text)
    expect(page.locator(".card > .source")).to_have_text(text)
    expect(page.get_by_label("Arabic")).to_contain_text("script")
    assert page.locator("main script, main img").count() == 0

    page.get_by_label("English").fill("word " * 500)
    expect(page.get_by_role("alert")).to_contain_text("limit of 2,000 characters")
    expect(page.get_by_label("Arabic")).to_have_text("")


def test_the_api_page_lists_the_routes(visit, server):
    page = visit(f"{server.url}docs")
    expect(page.get_by_role("heading", name="POST /translate")).to_be_visible()
    expect(page.get_by_role("row", name="format text or html")).to_be_visible()
