"""Checks that no part of a model has seen the rows on which it is to be tested."""

import copy
import dis
import sys
import types
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.base import clone
from sklearn.pipeline import Pipeline

import pacbayes_lib as pb
from pacbayes_lib._core import NDArray, refusal
from pacbayes_lib.certify import tables
from pacbayes_lib.certify.assumptions import table

_MOST_PARTS, _MOST_TREES = 20_000, 50
_SET_BY_ANY_FIT = ("n_features_in_", "feature_names_in_")
_CLOSED = (str, int, float, type, types.ModuleType, pd.DataFrame, pd.Series)


def parts(model: Any) -> list[Any]:
    """The model and all that it holds, also through its methods and the names that they use."""
    found, seen = [model], {id(model)}
    for part in found:
        for inner in _held_by(part) if len(found) < _MOST_PARTS else ():
            if id(inner) not in seen and not isinstance(inner, _CLOSED):
                seen.add(id(inner))
                found.append(inner)
    return found


def _held_by(x: Any) -> list[Any]:
    if isinstance(x, dict | list | tuple):
        return list(x.values() if isinstance(x, dict) else x)[:1000]
    if isinstance(x, np.ndarray):
        return list(x.flat[:1000]) if x.dtype == object else []
    if isinstance(x, types.MethodType):
        return [x.__self__, x.__func__]
    if isinstance(x, partial):
        return [x.func, x.args, x.keywords]
    if isinstance(x, types.FunctionType):
        cells = [cell.cell_contents for cell in x.__closure__ or () if cell != types.CellType()]
        names = () if "-packages" in x.__code__.co_filename else _global_names(x.__code__)
        return [*cells, x.__defaults__, x.__kwdefaults__, *map(x.__globals__.get, names)]
    methods = [getattr(type(x), name, None) for name in ("transform", "predict", "__call__")]
    return [] if is_module(x) else [*getattr(x, "__dict__", {}).values(), *methods]


def _global_names(code: types.CodeType) -> list[str]:
    own = [step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"]
    inner = (x for x in code.co_consts if isinstance(x, types.CodeType))
    return [*own, *(name for x in inner for name in _global_names(x))]


def is_module(x: Any) -> bool:
    return "torch" in sys.modules and isinstance(x, sys.modules["torch"].nn.Module)


def require_unfitted(model: Any, X: Any, y: NDArray[Any], rng: np.random.Generator) -> None:
    """A clone keeps whatever is frozen or held by a function, and the weights of a torch module."""
    held, cloned = parts(model), parts(clone(model))
    kept = [x for x in cloned if _fitted(x)]
    modules = [x for x in cloned if is_module(x) and list(x.parameters())]
    # A predictor that is given a module, as skorch's is, trains it. Any other holder only uses it.
    predictors = (x for x in cloned if hasattr(type(x), "fit") and hasattr(type(x), "predict"))
    given = {id(value) for x in predictors for value in getattr(x, "__dict__", {}).values()}
    kept += [x for x in modules if id(x) not in given]
    if modules:  # Each step of training raises a tensor's _version.
        kept += [x for x in held if is_module(x) and any(p._version > 8 for p in x.parameters())]
        kept += [x for x in held if _fitted(x) and is_module(getattr(x, "module", None))]
    if kept:
        raise refusal(
            f"The model holds a {type(kept[0]).__name__} that is already fitted, and a new copy of "
            "the model would keep it. If it was fitted to these rows, it has seen the test rows.",
            "Make it an unfitted step of a Pipeline, or start from fresh weights.",
            "pretrained",
        )
    for module in modules:
        from pacbayes_lib.certify.assumptions import weights  # It loads torch.

        weights.require_fresh_if_it_takes(module, X, y, rng)


def _fitted(x: Any) -> bool:
    if not hasattr(type(x), "get_params") or not hasattr(type(x), "fit"):
        return type(x).__name__ == "Booster"  # XGBoost's and LightGBM's
    own = {*x.get_params(deep=False), *_SET_BY_ANY_FIT}
    learned = (v for k, v in vars(x).items() if k.endswith("_") and k[0] != "_" and k not in own)
    return any(bool(v) if isinstance(v, bool | dict | list) else v is not None for v in learned)


def require_new_rows(model: Any, X: Any) -> None:
    """Refuse a model that keeps these rows or their mean, or whose trees were grown on them."""
    held = parts(model)
    estimators = [vars(x) for x in held if hasattr(type(x), "fit") and hasattr(x, "__dict__")]
    trees = [own["tree_"] for own in estimators if hasattr(own.get("tree_"), "n_node_samples")]
    means = [own["mean_"] for own in estimators if np.ndim(own.get("mean_")) == 1]
    names = "_fit_X", "support_vectors_", "X_train_", "X_fit_"
    stored = [_numbers(own[name]) for own in estimators for name in names if name in own]
    if not (trees or means or stored):
        return
    inputs = [X]
    for pipeline in (x for x in held if isinstance(x, Pipeline)):
        with suppress(Exception):  # This Pipeline may not be the one that takes X.
            step_input = X
            for _, step in pipeline.steps[:-1]:
                if hasattr(step, "transform"):
                    inputs.append(step_input := step.transform(copy.deepcopy(step_input)))
    for x in (x for x in map(_numbers, inputs) if x.size):
        fitting = [tree for tree in trees if tree.n_features == x.shape[1]][:_MOST_TREES]
        signs = {
            "their mean": any(_is_mean_of(mean, x) for mean in means),
            "a copy of some of them": any(_shares_rows(rows, x) for rows in stored),
            "trees whose leaves count them": _fills_every_leaf(fitting, x),
            "trees that split halfway between them": _halfway_splits(fitting, x[:3000]) >= 4,
        }
        for sign in (sign for sign, seen in signs.items() if seen):
            seen = f"The model was fitted to these {len(x):,} rows, or to some: it holds {sign}."
            remedy = "Pass rows that it has never seen, or leave out prefit."
            raise refusal(seen, remedy, "pretrained")


def _numbers(X: Any) -> NDArray[Any]:
    """Empty for anything but a table of numbers."""
    with suppress(TypeError, ValueError):
        return np.asarray(tables.frame(X), np.float64)
    return np.empty((0, 0))


def _is_mean_of(mean: NDArray[Any], x: NDArray[Any]) -> bool:
    possible = mean.shape == x.shape[1:] and len(set(mean)) > 2
    return possible and np.allclose(mean, x.mean(0), rtol=1e-6, atol=0)


def _shares_rows(stored: NDArray[Any], x: NDArray[Any]) -> bool:
    """Whether far more rows of one table are in the other than repeat within that other."""
    if stored.shape[1] != x.shape[1] or not stored.size:
        return False
    with np.errstate(over="ignore"):
        keys = [pd.Series(table.hashes(pd.DataFrame(np.float32(one)))) for one in (stored, x)]
    return any(
        pb.kl_inverse_lower(ours.isin(theirs).mean(), 7 / len(ours))
        > 2 * theirs.duplicated(keep=False).mean() + 0.02
        for ours, theirs in (keys, keys[::-1])
    )


def _fills_every_leaf(trees: list[Any], x: NDArray[Any]) -> bool:
    """Whether each leaf gets at least as many rows as it was grown from, against the odds."""
    log_chance = 0.0
    for tree in trees:
        leaves = tree.children_left < 0
        counts = np.bincount(tree.apply(np.float32(x)), minlength=len(leaves))[leaves]
        sizes = tree.n_node_samples[leaves]
        if np.any(counts < sizes):
            return False
        law = stats.poisson(sizes * len(x) / sizes.sum())
        log_chance += np.sum(law.logpmf(sizes) if len(x) == sizes.sum() else law.logsf(sizes - 1))
    return bool(log_chance < -12 - 2 * len(trees) ** 0.5)


def _halfway_splits(trees: list[Any], x: NDArray[Any]) -> int:
    """How many thresholds lie exactly between the nearest rows on each side, in exact columns."""
    x, found = x.astype(np.float32), 0
    exact = np.array([table.too_exact_to_recur(pd.Series(column)) for column in x.T if trees])
    for tree in trees:
        rows, nodes = tree.decision_path(x).nonzero()
        offsets = pd.Series(x[rows, tree.feature[nodes].clip(0)] - tree.threshold[nodes], nodes)
        offsets = offsets[(tree.feature[nodes] >= 0) & exact[tree.feature[nodes].clip(0)]]
        above, below = offsets[offsets > 0].groupby(level=0), offsets[offsets < 0].groupby(level=0)
        found += int((above.min() + below.max() == 0).sum())
    return found
