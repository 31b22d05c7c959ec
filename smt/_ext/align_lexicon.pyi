from smt.arrays import Doubles, Floats, Ids

def summarise(
    given: Ids, generated: Ids, counts: Doubles, letters: Ids, classes: Ids, totals: Doubles, by_letter: Doubles
) -> None: ...
def estimate(
    given: Ids,
    generated: Ids,
    counts: Doubles,
    letters: Ids,
    classes: Ids,
    priors: Floats,
    twins: Ids,
    twin_count: float,
    scales: Floats,
    floor: float,
    probabilities: Floats,
) -> None: ...
