import pytest

from smt.align import symmetrize
from smt.align.formats import read_links
from smt.align.settings import HEURISTICS
from smt.corpus.links import Links

FORWARD_A3 = """\
# Sentence pair (2) source length 1 target length 1 alignment score : 0.5
#
NULL ({ }) ({ ({ 1 }) 
# Sentence pair (1) source length 3 target length 4 alignment score : 1.5e-07
la maison bleue !
NULL ({ 4 }) the ({ 1 }) blue ({ 3 }) house ({ 2 })
"""  # noqa: W291
REVERSE_A3 = """\
# Sentence pair (1) source length 4 target length 3 alignment score : 2e-05
the blue house
NULL ({ }) la ({ }) maison ({ 1 3 }) bleue ({ 2 }) ! ({ })
# Sentence pair (2) source length 1 target length 1 alignment score : 0.5
({
NULL ({ 1 }) # ({ })
"""


@pytest.fixture
def run(smt_cli, tmp_path):
    def run(forward, reverse, method="union", status=0):
        (tmp_path / "forward").write_bytes(forward.encode())
        (tmp_path / "reverse").write_bytes(reverse.encode())
        return smt_cli("symmetrize", "forward", "reverse", "--method", method, status=status, cwd=tmp_path)

    return run


@pytest.mark.parametrize("method", HEURISTICS)
def test_equals_moses_link_for_link(shared, method):
    forward, reverse, moses = (read_links(shared / "moses" / f"{n}.align") for n in ("forward", "reverse", method))
    assert list(symmetrize(forward, reverse, method)) == list(moses)


def test_huge_positions_cost_no_memory():
    far = 999_999_998
    forward, reverse = Links.from_lists([[(far, far), (0, 5)]]), Links.from_lists([[(far, far), (far + 1, far)]])
    assert list(symmetrize(forward, reverse, "grow")) == [[(far, far), (far + 1, far)]]


def test_links_may_be_untidy(run):
    result = run("\ufeff2-2\t0-0  0-0 \r\n\r\n1-0", "0-0 1-1\n \n\n", "Grow-Diag-Final-AND")
    assert result.stdout == "0-0 1-1 2-2\n\n1-0\n"


def test_a3_files(run):
    expected = "0-0 0-1 1-2 2-1\n0-0\n"
    assert run(FORWARD_A3, REVERSE_A3).stdout == expected
    assert run("\ufeff" + FORWARD_A3.replace("\n", "\r\n") + "\r\n", "0-1 1-2 2-1\n\n").stdout == expected


@pytest.mark.parametrize(
    ("forward", "reverse", "message"),
    [
        ("0-0\n1-x\n", "0-0\n\n", "forward, line 2: '1-x' is not a link"),
        ("0-0\n", "0-0\n\n", "forward has 1, reverse has 2"),
        (FORWARD_A3, FORWARD_A3, "lengths of sentence pair 1"),
        (FORWARD_A3.replace("({ 3 })", "({ 5 })"), REVERSE_A3, "forward, line 6"),
        (FORWARD_A3, REVERSE_A3[:-5], "reverse, line 6"),
        (FORWARD_A3.replace("(2)", "(3)"), REVERSE_A3, "pair 2 is missing"),
    ],
)
def test_bad_files_are_named(run, forward, reverse, message):
    assert message in run(forward, reverse, status=1).stderr


def test_an_unknown_method_is_bad_usage(run):
    assert "grow-diag" in run("0-0\n", "0-0\n", "posterior", status=2).stderr
