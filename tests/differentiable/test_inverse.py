import numpy as np
import pytest
import torch
from hypothesis import given

import pacbayes_lib as pb
from pacbayes_lib.differentiable import comparator_inverse, kl_inverse, maurer_bound
from tests import exact
from tests.strategies import levels, risks


def leaf(values, dtype=torch.float64):
    return torch.tensor(values, dtype=dtype, requires_grad=True)


def catoni(beta):
    return lambda q, p: -torch.log1p(p * torch.expm1(-beta)) - beta * q


def kl(q, p):
    return q * torch.log(q / p) + (1 - q) * torch.log((1 - q) / (1 - p))


@given(risks, levels)
def test_kl_inverse_matches_numpy_and_is_never_low(q, c):
    assert kl_inverse(q, c).item() == pytest.approx(pb.kl_inverse(q, c), rel=1e-14, abs=0)
    q, c = leaf(q, torch.float32), leaf(c, torch.float32)
    p = kl_inverse(q, c)
    assert p.dtype == torch.float32
    assert p == 1 or exact.kl(q.item(), p.item()) >= c.item()


def test_kl_inverse_is_not_low_when_a_python_float_meets_float32():
    tensor = torch.linspace(0, 0.9, 200)
    for number in (0.01, 0.7):  # float32 rounds both down.
        assert (kl_inverse(tensor, number).numpy() >= pb.kl_inverse(tensor, number)).all()
        assert (kl_inverse(number, tensor).numpy() >= pb.kl_inverse(number, tensor)).all()


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_the_inverses_work_without_gradients_and_on_tensors_made_that_way(mode):
    c, beta = leaf(0.1), leaf(2.0)

    def both(q):
        return torch.stack([kl_inverse(q, c), comparator_inverse(catoni(beta), q, c)])

    with mode():
        q = torch.tensor([0.02, 0.4], dtype=torch.float64)
        inside = both(q)
    outside = both(q)
    assert torch.equal(inside, outside) and not inside.requires_grad
    assert torch.autograd.grad(outside.sum(), c)[0] > 0


def test_kl_inverse_passes_gradcheck_with_broadcasting():
    assert torch.autograd.gradcheck(
        kl_inverse, (leaf([[1e-3], [0.3], [0.9]]), leaf([1e-3, 0.2, 4]))
    )


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_gradients_are_finite_at_every_end(dtype):
    q, c = leaf([[0], [1e-30], [0.5], [1]], dtype), leaf([0, 1e-30, 0.1, 1e30, np.inf], dtype)
    kl_inverse(q, c).sum().backward()
    assert all(grad.isfinite().all() and (grad >= 0).all() for grad in (q.grad, c.grad))


def test_only_the_gradient_is_floored_at_no_errors():
    q, c = leaf(0.0), leaf(0.1)
    (p := kl_inverse(q, c)).backward()
    assert p.item() == pytest.approx(-np.expm1(-0.1), rel=1e-14)
    assert c.grad == pytest.approx(np.exp(-0.1))
    assert q.grad > 10


def test_comparator_inverse_gives_the_numpy_bounds():
    q, kls = np.array([0, 0.02, 0.4, 1]), np.array([[0], [3], [500]])
    alpha = (kls + np.log(10)) / 30
    by_catoni = comparator_inverse(catoni(leaf(2.0)), q, alpha).detach()
    assert by_catoni.numpy() == pytest.approx(pb.catoni_bound(q, kls, 30, 0.1, 2), rel=1e-13)

    def square(q, p):
        return 2 * (p - q) ** 2

    by_square = comparator_inverse(square, q, alpha + pb.log_moment(square, 30) / 30)
    assert by_square.numpy() == pytest.approx(pb.generic_bound(square, q, kls, 30, 0.1), rel=1e-13)


def test_comparator_inverse_passes_gradcheck_in_its_parameters_too():
    def bound(q, level, beta):
        return comparator_inverse(catoni(beta), q, level)

    assert torch.autograd.gradcheck(bound, (leaf([0.02, 0.4]), leaf([[0.1], [9]]), leaf(2.0)))


def test_the_two_inverses_have_the_same_gradients_where_kl_is_infinite_at_the_ends():
    q, c = leaf([0.02, 0.5]), leaf([0.1, 0.3])
    general, special = (
        torch.cat(torch.autograd.grad(p.sum(), (q, c)))
        for p in (comparator_inverse(kl, q, c), kl_inverse(q, c))
    )
    assert general.numpy() == pytest.approx(special.numpy())


def test_comparator_inverse_has_finite_gradients_at_no_errors_and_none_when_vacuous():
    q, level, beta = leaf([0, 1, 0.2]), leaf([0.1, 0.1, np.inf]), leaf(2.0)
    comparator_inverse(catoni(beta), q, level).sum().backward()
    assert beta.grad.isfinite()
    for grad in (q.grad, level.grad):
        assert 0 < grad[0] < np.inf
        assert not grad[1:].any()


def test_a_narrow_dip_is_found_and_an_empty_set_gives_one():
    p = comparator_inverse(lambda q, p: (p - 0.7001).abs(), 0.1, [1e-6, -1])
    assert p.tolist() == pytest.approx([0.700101, 1])


def test_nothing_waits_for_the_host_on_another_device():
    q, beta = (torch.ones(shape, device="meta", requires_grad=True) for shape in (3, ()))
    (kl_inverse(q, 0.1) + comparator_inverse(catoni(beta), q, 0.1)).sum().backward()
    assert q.grad.device.type == beta.grad.device.type == "meta"


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (kl_inverse, (torch.tensor([0.1, 1.5]), 0.1), r"q\[1\] = 1.5"),
        (kl_inverse, (0.1, torch.tensor(np.nan)), "c = nan"),
        (kl_inverse, ("0.1", 0.1), "q must be a real number"),
        (kl_inverse, (torch.zeros(2), torch.zeros(3)), "do not broadcast"),
        (comparator_inverse, (kl, 0.1, np.nan), "level = nan"),
        (comparator_inverse, (kl, 0.0, 0.1), r"comparator is nan at \(q, p\) = \(0, 0\)"),
    ],
)
def test_bad_input_is_named(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_maurers_bound_is_never_below_the_librarys_and_has_its_slopes(dtype):
    q, kl = (torch.tensor(x, dtype=dtype, requires_grad=True) for x in (0.125, 20.0))
    bound = maurer_bound(q, kl, 500, 0.05)
    bound.backward()
    exact = pb.maurer_bound([0.125, 0.125 + 1e-7, 0.125], [20, 20, 20 + 1e-5], 500, 0.05)
    assert bound.dtype == dtype and exact[0] - 1e-15 <= bound.item() < exact[0] + 1e-6
    slopes = (exact[1:] - exact[0]) / [1e-7, 1e-5]
    assert [q.grad.item(), kl.grad.item()] == pytest.approx(slopes, rel=1e-4)
    with pytest.raises(ValueError, match="kl must be zero or positive"):
        maurer_bound(q, -kl, 500, 0.05)
