from smt._ext.search_beam import Strategy

LONGEST_JUMP: int

class Search:
    def __init__(self, strategy: Strategy, distortion_limit: int) -> None: ...
