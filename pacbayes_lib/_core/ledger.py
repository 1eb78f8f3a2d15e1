"""The ledger of δ. Every bound of a certificate takes its share from one, by name."""

from pacbayes_lib._core.rounding import EPS

ONE_BOUND = "the one bound"


class Ledger:
    """By the union bound, bounds whose shares add up to at most δ hold together (Lemma 2.1)."""

    def __init__(self, delta: float) -> None:
        self.delta = delta
        self.shares: dict[str, float] = {}

    @property
    def left(self) -> float:
        return self.delta - sum(self.shares.values())

    def spend(self, name: str, share: float | None = None, among: int = 1) -> float:
        """Enter a share, by default all that is left. Returns the δ of each of `among` bounds."""
        share = self.left if share is None else share
        # A sum may be off in its last digit, which every bound's upward rounding covers.
        rounding = 2 * EPS * self.delta
        if name in self.shares or not rounding < share <= self.left + rounding:
            raise ValueError(f"cannot spend {share:g} of {self.delta:g} on {name}. {self}")
        self.shares[name] = share
        return share / among

    def __str__(self) -> str:
        if list(self.shares.values()) == [self.delta]:
            return f"All of it is for {next(iter(self.shares))}."
        return " ".join(f"{share:g} is for {name}." for name, share in self.shares.items())
