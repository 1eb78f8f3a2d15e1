"""The neural processes: maps from a data set to features, a prior and the posterior's sites.

Stored weights depend on every size and name here. A new architecture needs a new name in MODELS.
No layer touches torch's global generator.
"""

import itertools
import math

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, linear, relu, softplus

from pacbayes_lib.meta.gaussians import LARGEST_LOG_PRECISION, Marginals, Prior, Sites

_FEATURES = 48
_FACTORS, _SMOOTH = 8, 16  # columns of the prior's root: put out freely, and of a shared shape
_CHANNELS, _WIDTH, _WAVES = 32, 128, 32
_SCALE = 3.0  # of outputs that would otherwise take long to grow


def bump(distance: Tensor) -> Tensor:
    """exp(-distance²/2), held above 2e-9: denormal numbers would slow a CPU tenfold."""
    return torch.exp((-0.5 * distance.square()).clamp(min=-20))


def parameter(*values: float) -> nn.Parameter:
    return nn.Parameter(torch.tensor(values, dtype=torch.float32))


def uniform(rng: torch.Generator, limit: float, *shape: int) -> nn.Parameter:
    return nn.Parameter(
        torch.empty(shape, dtype=torch.float32).uniform_(-limit, limit, generator=rng)
    )


class Dense(nn.Module):
    def __init__(self, rng: torch.Generator, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = uniform(rng, inputs**-0.5, outputs, inputs)
        self.bias = uniform(rng, inputs**-0.5, outputs)

    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias)


def perceptron(rng: torch.Generator, *widths: int) -> nn.Sequential:
    layers = [x for pair in itertools.pairwise(widths) for x in (nn.ReLU(), Dense(rng, *pair))]
    return nn.Sequential(*layers[1:])


class Waves(nn.Module):
    """A first layer of cosines. From raw inputs a perceptron is slow to learn fine detail."""

    def __init__(self, rng: torch.Generator, count: int) -> None:
        super().__init__()
        self.frequencies, self.phases = uniform(rng, 6.0, count), uniform(rng, math.pi, count)

    def forward(self, x: Tensor) -> Tensor:
        return torch.cos(x[..., None] * self.frequencies + self.phases)


class SetConvolution(nn.Module):
    """A data set seen from each place, at each length scale: its log density and its mean label."""

    def __init__(self, *scales: float) -> None:
        super().__init__()
        self.log_scales = nn.Parameter(torch.tensor(scales, dtype=torch.float32).log())

    def forward(self, places: Tensor, x: Tensor, y: Tensor) -> Tensor:
        distances = (places[:, None] - x[:, None])[:, None]
        weights = bump(distances * torch.exp(-self.log_scales)[:, None, None])
        mass, labels = (weights @ torch.stack([torch.ones_like(y), y], -1)[:, None]).unbind(-1)
        mass = mass + 1e-7
        return torch.cat([mass.log() / 5, labels / mass], 1).mT


class Convolutions(nn.Module):
    """Residual dilated convolutions of width 3, on (tasks, places, channels)."""

    def __init__(self, rng: torch.Generator, channels: int, dilations: tuple[int, ...]) -> None:
        super().__init__()
        self.dilations, limit = dilations, (3 * channels) ** -0.5
        self.weights = uniform(rng, limit, len(dilations), channels, 1, 3, channels)
        self.biases = uniform(rng, limit, len(dilations), channels)

    def forward(self, h: Tensor) -> Tensor:
        # Images one pixel high, with the channels last in memory, are faster than conv1d.
        h = h[:, None].permute(0, 3, 1, 2)
        kernels = self.weights.permute(0, 1, 4, 2, 3)
        for kernel, bias, gap in zip(kernels, self.biases, self.dilations, strict=True):
            h = h + conv2d(relu(h), kernel, bias, padding=(0, gap), dilation=(1, gap))
        return h.permute(0, 2, 3, 1)[:, 0]


class NeuralProcess(nn.Module):
    """`summarise` and `features` define the prior, and are never shown the risk set.

    A test-set learner is not `gaussian`: its weights are the prior's mean, and it has no more.
    """

    learning_rate: float

    def __init__(self, rng: torch.Generator, gaussian: bool, local: int) -> None:
        super().__init__()
        self.outputs = 2 + _FACTORS if gaussian else 1
        if gaussian:
            self.site = perceptron(rng, 2 * local + 2, 64, 64, 2)

    def features(self, x: Tensor) -> Tensor:
        raise NotImplementedError

    def summarise(self, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        """From the prior set: a hidden state, and `outputs` numbers for each feature."""
        raise NotImplementedError

    def smooth(self) -> Tensor:
        """The root of the covariance that all tasks share, before each scales its rows."""
        raise NotImplementedError

    def describe(self, state: Tensor, x: Tensor, y: Tensor, features: Tensor) -> Tensor:
        """From all the points: `local` numbers for each point whose features are given."""
        raise NotImplementedError

    def mean(self, outputs: Tensor) -> Tensor:
        return _SCALE * outputs[..., 0]

    def prior(self, outputs: Tensor) -> Prior:
        scale = softplus(outputs[..., 1:2]) + 1e-3
        return Prior(self.mean(outputs), torch.cat([outputs[..., 2:], scale * self.smooth()], -1))

    def sites(self, local: Tensor, y: Tensor, prior: Marginals) -> Sites:
        agreement = (y * prior.margins)[..., None]
        seen = [local, local * y[..., None], agreement.clamp(-6, 6) / 2, agreement.tanh()]
        raw_precision, raw_target = self.site(torch.cat(seen, -1)).unbind(-1)
        below_cap = softplus(LARGEST_LOG_PRECISION - _SCALE * raw_precision).clamp(max=25)
        return Sites(LARGEST_LOG_PRECISION - below_cap, y * (raw_target + 0.7))


class ConvolutionalProcess(NeuralProcess):
    """The CNN-NP. A feature is a bump at a grid point, and convolutions run along the grid."""

    learning_rate = 5e-3

    def __init__(self, rng: torch.Generator, gaussian: bool) -> None:
        super().__init__(rng, gaussian, _CHANNELS)
        self.grid = _places(2.05, _FEATURES)
        self.log_width = parameter(math.log(0.06))
        self.prior_set, self.prior_in = SetConvolution(0.08, 0.25), Dense(rng, 5, _CHANNELS)
        self.prior_net = Convolutions(rng, _CHANNELS, (1, 2, 4, 8, 16, 1))
        self.prior_out = Dense(rng, _CHANNELS, self.outputs)
        if gaussian:
            self.centres, self.log_length = _places(2.2, _SMOOTH), parameter(math.log(0.3))
            self.whole_set, self.site_in = SetConvolution(0.05, 0.2), Dense(rng, 4, _CHANNELS)
            self.site_net = Convolutions(rng, _CHANNELS, (1, 2, 4, 8, 16))

    def features(self, x: Tensor) -> Tensor:
        bumps = bump((x[..., None] - self.grid) * torch.exp(-self.log_width))
        return bumps / bumps.sum(-1, keepdim=True)

    def summarise(self, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        position = self.grid.expand(len(x), -1)[..., None]
        seen = torch.cat([self.prior_set(self.grid, x, y), position], -1)
        state = self.prior_net(self.prior_in(seen))
        return state, self.prior_out(relu(state))

    def smooth(self) -> Tensor:
        return bump((self.grid[:, None] - self.centres) * torch.exp(-self.log_length))

    def describe(self, state: Tensor, x: Tensor, y: Tensor, features: Tensor) -> Tensor:
        return features @ self.site_net(state + self.site_in(self.whole_set(self.grid, x, y)))


class DeepSetProcess(NeuralProcess):
    """The MLP-NP. A data set is the sum of its points' codes, and nothing knows of distance."""

    learning_rate = 2e-3

    def __init__(self, rng: torch.Generator, gaussian: bool) -> None:
        super().__init__(rng, gaussian, _FEATURES)
        self.feature_map = perceptron(rng, _WAVES, _WIDTH, _FEATURES)
        self.waves = Waves(rng, _WAVES)
        self.prior_set = perceptron(rng, 2 * _WAVES, _WIDTH, _WIDTH)
        self.prior_net = perceptron(rng, _WIDTH, _WIDTH, _WIDTH, _WIDTH)
        self.prior_out = Dense(rng, _WIDTH, _FEATURES * self.outputs)
        if gaussian:
            self.shared = uniform(rng, 0.5, _FEATURES, _SMOOTH)
            self.whole_set = perceptron(rng, 2 * _WAVES, _WIDTH, _WIDTH)
            self.site_net = perceptron(rng, 2 * _WIDTH, _WIDTH, _WIDTH, 2 * _FEATURES)

    def features(self, x: Tensor) -> Tensor:
        return self.feature_map(self.waves(x))

    def summarise(self, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        state = self.prior_net(self._pooled(self.prior_set, x, y))
        return state, self.prior_out(relu(state)).unflatten(-1, (_FEATURES, -1))

    def smooth(self) -> Tensor:
        return self.shared

    def describe(self, state: Tensor, x: Tensor, y: Tensor, features: Tensor) -> Tensor:
        seen = torch.cat([state.expand(len(x), -1), self._pooled(self.whole_set, x, y)], -1)
        gain, offset = self.site_net(seen)[:, None].chunk(2, -1)
        return gain * features + offset

    def _pooled(self, encoder: nn.Module, x: Tensor, y: Tensor) -> Tensor:
        waves = self.waves(x)
        codes = encoder(torch.cat([waves, waves * y[..., None]], -1))
        return codes.sum(1) / math.sqrt(max(x.shape[1], 1))


def _places(edge: float, count: int) -> Tensor:
    places = torch.linspace(-edge, edge, count, dtype=torch.float64).float()
    return nn.Buffer(places, persistent=False)


MODELS: dict[str, type[ConvolutionalProcess | DeepSetProcess]] = {
    "cnn": ConvolutionalProcess,
    "mlp": DeepSetProcess,
}
