import pytest
from hypothesis import given
from hypothesis import strategies as st

from pacbayes_lib._core.ledger import Ledger


@given(st.floats(1e-100, 0.999), st.lists(st.floats(0.01, 0.6), max_size=5))
def test_the_shares_never_add_up_to_more_than_delta(delta, parts):
    ledger = Ledger(delta)
    for number, part in enumerate(parts):
        if part * delta > ledger.left * (1 + 1e-9):
            with pytest.raises(ValueError, match=f"cannot spend .* on part {number}"):
                ledger.spend(f"part {number}", part * delta)
        elif part * delta < ledger.left:
            assert ledger.spend(f"part {number}", part * delta, among=4) == part * delta / 4
    assert sum(ledger.shares.values()) <= delta * (1 + 1e-15)


def test_nothing_is_left_after_the_rest_and_a_name_is_spent_once():
    ledger = Ledger(0.1)
    ledger.spend("the draws", 0.01)
    with pytest.raises(ValueError, match="cannot spend"):
        ledger.spend("the draws", 0.01)
    assert ledger.spend("the bounds", among=3) == pytest.approx(0.03)
    with pytest.raises(ValueError, match="cannot spend"):
        ledger.spend("another")
    assert str(ledger) == "0.01 is for the draws. 0.09 is for the bounds."
