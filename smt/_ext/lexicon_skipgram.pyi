from smt.arrays import Floats, Ids, Offsets

NOISE_WORDS: int
ROW_MULTIPLE: int

def learn(
    inputs: Floats,
    outputs: Floats,
    scratch: Floats,
    unit_offsets: Offsets,
    units: Offsets,
    tokens: Ids,
    first: Ids,
    last: Ids,
    noise: Ids,
    rate: float,
) -> None: ...
