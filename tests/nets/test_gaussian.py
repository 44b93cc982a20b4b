import copy

import numpy as np
import pytest
import torch
from scipy import stats
from torch import nn
from torch.nn import functional

from pbutils import bounds
from pbutils.nets import GaussianNet, bounded_cross_entropy, certify, certify_one, train


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


class Custom(nn.Module):
    def __init__(self, run, **parts):
        super().__init__()
        self.run, self.parts = run, nn.ModuleDict(parts)

    def forward(self, x):
        return self.run(self.parts, x)


def tied():
    first, second = nn.Linear(4, 4), nn.Linear(4, 4)
    second.weight = first.weight
    return nn.Sequential(first, nn.Tanh(), second)


def shared(run):
    return Custom(run, a=nn.Linear(4, 4))


# Each module, with the number of its layers that may be reparameterised locally.
MODULES = {
    "dense": (lambda: nn.Sequential(nn.Linear(4, 5), nn.ReLU(True), nn.Linear(5, 2, False)), 2),
    "bare": (lambda: nn.Linear(4, 1), 1),
    "convolution": (
        lambda: nn.Sequential(
            nn.Unflatten(1, (1, 2, 2)), nn.Conv2d(1, 2, 1), nn.Tanh(), nn.Flatten(), nn.Linear(8, 2)
        ),
        1,
    ),
    "used twice": (lambda: shared(lambda p, x: p["a"](x) + p["a"](x)), 0),
    "lent": (lambda: shared(lambda p, x: p["a"](x) + functional.linear(x, p["a"].weight)), 0),
    "tokens": (lambda: shared(lambda p, x: p["a"](torch.stack([x, x], 1)).sum(1)), 0),
    "folded": (
        lambda: shared(lambda p, x: p["a"](x.repeat_interleave(2, 0)).view(len(x), 2, 4).sum(1)),
        0,
    ),
    "tied": (tied, 0),
    "branching": (lambda: shared(lambda p, x: p["a"](x) if x.max() < 99 else x), 0),
    "recurrent": (
        lambda: Custom(
            lambda p, x: p["a"](x[..., None])[0][:, -1], a=nn.GRU(1, 2, batch_first=True)
        ),
        0,
    ),
}


def moved(module, std=0.7):
    net = GaussianNet(module, std)
    with torch.no_grad():
        for parameter in net.parameters():
            parameter += 0.3 * torch.randn_like(parameter)
    return net


@pytest.mark.parametrize(("make", "local"), MODULES.values(), ids=MODULES)
def test_draw_for_each_example_has_the_plain_law(make, local):
    net, x = moved(make()), torch.tensor([[1.0, 0.8, 1.2, 0.9]])
    with torch.no_grad():
        cheap = net(x.expand(3000, -1))[:, -1].numpy()
        plain = [net.draw()[0](x)[0, -1].item() for _ in range(1000)]
    assert len(net._plan(x).local) == local
    assert stats.ks_2samp(cheap, plain).pvalue > 1e-3
    assert abs(np.corrcoef(cheap[:-1], cheap[1:])[0, 1]) < 0.07


def test_convolution_shares_its_kernel_between_positions():
    """Local reparameterisation would give 0.079."""
    convolution = nn.Conv1d(1, 1, 1, bias=False)
    nn.init.ones_(convolution.weight)
    net = GaussianNet(Custom(lambda p, x: p["a"](x).sum(2), a=convolution), 1)
    found = certify(net, torch.ones(10_000, 1, 2), torch.ones(10_000), passes=4)
    assert found.empirical_risk == pytest.approx(stats.norm.cdf(-1), abs=0.006)


def test_monte_carlo_counts_independent_draws():
    """Known fault 16."""
    net, X, y = moved(nn.Linear(4, 2)), torch.randn(300, 4), torch.randint(2, (300,))
    for draw, count in (("example", 1500), ("pass", 5)):
        found = certify(net, X, y, passes=5, draw=draw, priors=4)
        upper = bounds.kl_test_set(found.empirical_risk, count, 0.01)
        assert found.bound == pytest.approx(bounds.seeger(upper, net.kl(), 300, 0.04 / 4))
        assert sum(found.delta_shares.values()) == pytest.approx(0.05)


def test_kl_and_log_ratio():
    module = nn.Linear(4, 2)
    net = moved(module)
    means, stds = net.posterior()
    expected = sum(
        torch.distributions.kl_divergence(
            torch.distributions.Normal(means[name], stds[name]), torch.distributions.Normal(p, 0.7)
        ).sum()
        for name, p in module.named_parameters()
    ).item()
    assert net.kl() == pytest.approx(expected, rel=1e-5)
    assert net._training_kl().item() == pytest.approx(expected, rel=1e-4)
    assert np.mean([net.draw()[1] for _ in range(2000)]) == pytest.approx(expected, abs=0.2)


@pytest.mark.parametrize("bound", [bounds.seeger, bounds.mcallester, bounds.mixed_rate])
def test_training_moves_only_the_posterior(bound):
    """Known fault 12, and frozen parameters."""
    module = nn.Sequential(nn.Linear(4, 30).requires_grad_(False), nn.Tanh(), nn.Linear(30, 2))
    before, X = copy.deepcopy(module.state_dict()), torch.randn(1000, 4)
    net, y = GaussianNet(module, 0.3), (X[:, 0] > 0).long()
    history = train(net, X, y, bound, learning_rate=0.1)
    for held in (module, net._module):
        assert all(torch.equal(before[name], x) for name, x in held.state_dict().items())
    assert module.training and all(p.grad is None for p in module.parameters())
    assert sum(p.numel() for p in net.parameters()) == 2 * 62
    assert torch.equal(net.draw()[0][0].weight, before["0.weight"])
    assert history[-1][0] < history[0][0] and net.kl() > 1
    assert certify(net, X, y).bound < 0.35
    drawn, certificate = certify_one(net, X, y)
    assert certificate.empirical_risk == pytest.approx((drawn(X).argmax(1) != y).double().mean())


@pytest.mark.parametrize(
    ("module", "message"),
    [
        (nn.Sequential(nn.BatchNorm1d(4, track_running_stats=False)), "'0' .BatchNorm1d."),
        (shared(lambda p, x: functional.dropout(p["a"](x))), "random even in evaluation"),
        (shared(lambda p, x: p["a"](x - x.mean(0))), "others in its batch"),
        (shared(lambda p, x: (p["a"](x), x)), "one row of logits"),
        (nn.Linear(5, 2), "cannot take examples of shape .4,."),
        (nn.Linear(4, 2).requires_grad_(False), "no trainable parameter"),
    ],
)
def test_refusals(module, message):
    with pytest.raises(ValueError, match=message):
        GaussianNet(module, 0.1)(torch.randn(10, 4))


def test_divergence_is_an_error():
    net, X, y = moved(nn.Linear(4, 2)), torch.randn(300, 4), torch.randint(2, (300,))
    with pytest.raises(FloatingPointError, match="diverged"):
        train(net, X, y, learning_rate=1e6)
    with pytest.raises(FloatingPointError, match="diverged"):
        certify(net, X, y)


def test_bounded_cross_entropy():
    logits = torch.tensor([[0.1, 0.9], [1, 0], [0, 1]], dtype=torch.float64).log()
    losses = bounded_cross_entropy(logits, torch.ones(3, dtype=torch.long))
    assert losses.tolist() == pytest.approx([0.03044376705645, 1, -np.log1p(-np.exp(-4)) / 4])
