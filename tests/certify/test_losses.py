"""`certify_losses`: its values, its coverage where the risks are known, and bad input."""

import io
import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import torch
from scipy import stats

import pacbayes_lib as pb
from pacbayes_lib.certify import certify_holdout, certify_losses

WRONG = np.arange(200)[:, None] < [30, 10, 20]
SHEET = pd.DataFrame(WRONG, columns=["terse", "polite", "long"], index=np.arange(200)[::-1])


@pytest.mark.parametrize(
    "form", [np.asarray, list, pd.Series, pl.Series, torch.tensor, lambda x: x.astype(object)]
)
def test_booleans_get_the_binomial_tail_and_numbers_chernoffs_bound(form):
    c = certify_losses(form(WRONG[:, 1]))
    assert (c.bound, c.q, c.n) == (pytest.approx(0.083335, abs=1e-6), 0.05, 200)
    assert (c.choice, c.class_bounds, c.inequality) == (None, None, "binomial tail")
    for numbers in (1 * WRONG[:, 1], np.full(200, 0.05)):
        bound = certify_losses(form(numbers)).bound
        assert pb.chernoff_bound(0.05, 200, 0.05) <= bound == pytest.approx(0.096970, abs=1e-3)


@pytest.mark.parametrize(
    ("table", "choice"),
    [
        (SHEET, "polite"),
        (SHEET.astype("boolean"), "polite"),
        (SHEET.to_dict("list"), "polite"),
        (SHEET.to_dict("records"), "polite"),
        (pl.DataFrame(SHEET.to_dict("list")), "polite"),
        (pd.read_csv(io.StringIO(SHEET.to_csv(index=False).upper())), "POLITE"),
        (WRONG, 1),
        (WRONG.tolist(), 1),
    ],
)
def test_the_best_column_is_chosen_and_the_choice_is_counted(table, choice):
    c = certify_losses(table)
    assert (c.choice, c.candidates, c.bound) == (
        choice,
        3,
        pb.binomial_tail_bound(10, 200, 0.05 / 3),
    )
    assert c.ledger == {"the bounds of the 3 candidates": 0.05}
    assert f"candidate {choice!r} is wrong on at most {pb.round_up(c.bound, 3):.1%}" in " ".join(
        str(c).split()
    )


def test_each_column_has_the_inequality_of_its_own_type():
    c = certify_losses(SHEET.astype({"polite": float}))
    assert (c.choice, c.inequality) == ("polite", "Chernoff") and "mean loss of at most" in str(c)


def test_it_is_the_step_in_which_certify_holdout_ends():
    rng = np.random.default_rng(0)
    y, answers, groups = *rng.integers(2, size=(2, 300)), rng.integers(40, size=300)
    ours = certify_losses(y != answers, groups=groups, classes=y)
    theirs = certify_holdout(np.copy, answers, y, prefit=True, groups=groups, per_class=True)
    for name in ("bound", "q", "n", "class_bounds", "class_n", "ledger"):
        assert getattr(ours, name) == getattr(theirs, name)


def test_the_classes_of_every_candidate_share_half_of_delta():
    c = certify_losses(SHEET, 0.12, classes=np.tile(["law", "art"], 100))
    assert c.bound == pb.binomial_tail_bound(10, 200, 0.02)
    assert c.class_bounds == dict.fromkeys(["art", "law"], pb.binomial_tail_bound(5, 100, 0.01))


@pytest.mark.parametrize("kind", ["booleans", "marks", "groups", "classes"])
def test_the_chosen_bound_covers_its_risk_and_one_that_ignores_the_choice_does_not(kind):
    rng, trials, delta, risk = np.random.default_rng(0), 150, 0.2, 0.3
    failures = np.zeros(2)
    for _ in range(trials):
        losses, options = rng.random((60, 12)) < risk, {}
        if kind == "marks":
            losses = rng.beta(0.1 * risk, 0.1 * (1 - risk), (60, 12))
        if kind == "groups":
            losses, options = losses.repeat(3, 0), {"groups": np.arange(180) // 3}
        if kind == "classes":
            options = {"classes": rng.integers(2, size=60)}
        counted = certify_losses(losses, delta, **options)
        ignored = certify_losses(losses[:, counted.choice], delta, **options)
        failures += [
            min([c.bound, *(c.class_bounds or {}).values()]) < risk for c in (counted, ignored)
        ]
    assert 0 < failures[0] <= delta * trials
    assert failures[1] > stats.binom.ppf(0.99, trials, delta)


def changed(value):
    sheet = (1.0 * SHEET).astype({"long": object})
    sheet.iloc[7, 2] = value
    return sheet


def read(text):
    return pd.read_csv(io.StringIO(text))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([changed(1.5)], r"outside \[0, 1\]: 1.5 in row 7, column 'long'"),
        ([changed(-1e-9)], "outside .* in row 7"),
        ([changed(np.inf)], "outside .* in row 7"),
        ([changed(np.nan)], "missing values: nan in row 7, column 'long'. Give the row a loss"),
        ([changed("wrong")], "text .*: wrong in row 7, column 'long'"),
        ([read("a,b\n0,TRUE\n1,FALSE\n1,?\n")], r"text .*: \? in row 2, column 'b'"),
        ([read("a,b\n0,TRUE\n1,\n")], "missing values: nan in row 1, column 'b'"),
        ([read('a\n0\n"0,5"\n')], '0,5 in row 1, .*decimal=","'),
        ([SHEET.reset_index()], "199 in row 0, column 'index'. Leave out"),
        ([[0, None, 1]], "missing values: None in row 1. "),
        ([np.ma.masked_equal([0, 1], 1)], "missing values: None in row 1"),
        ([[0.5j]], "not real numbers"),
        *(([x], "^losses must have one number for each row") for x in (0.5, "a.csv", [], {}, None)),
        ([np.zeros((2, 2, 2))], "^losses must have"),
        ([read("a,b\n")], "at least one row"),
        ([{"a": [0], "b": [0, 1]}], r"columns of equal length.*'a': \(1,\), 'b': \(2,\)"),
        ([["0.1", "0.2"]], "not real numbers: '0.1' in row 0"),
        ([WRONG, 0], "^delta"),
        ([WRONG, 0.05, np.arange(199)], "200 rows.* and 199 groups"),
        ([WRONG, 0.05, None, [None] * 200], "^classes has missing values, first in row 0"),
        ([WRONG, 0.05, None, np.linspace(0, 1, 200)], "^classes is real-valued"),
    ],
)
def test_bad_input_names_the_row_or_the_argument(arguments, message):
    with pytest.raises(ValueError, match=message):
        certify_losses(*arguments)


def test_the_record_is_json_and_the_statement_says_what_was_not_checked():
    c = certify_losses(SHEET, classes=np.arange(200) % 2, assume="dates")
    record = json.loads(json.dumps(c.to_dict(), allow_nan=False))
    assert (record["choice"], record["method"], record["assume"]) == (
        "polite",
        "certify_losses",
        ["dates"],
    )
    assert pickle.loads(pickle.dumps(c)).to_dict() == c.to_dict()
    assert str(c).isascii() and "none of it was checked" in " ".join(str(c).split())


def test_a_table_on_its_side_gets_a_caution():
    assert certify_losses(SHEET).cautions == ()
    assert "right way round" in certify_losses(SHEET.T).cautions[0]
