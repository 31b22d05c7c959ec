POSITION_TABLE: tuple[int, int, int]

class Model:
    @property
    def size(self) -> int: ...
