import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier

from pbutils import bounds
from pbutils.data import load
from pbutils.votes import CertifiedForest

X, y = load("wdbc")
FORESTS = {
    "forest": lambda: RandomForestClassifier(10, max_samples=0.5, random_state=0),
    "bagged trees": lambda: BaggingClassifier(max_samples=0.5, max_features=0.3, random_state=0),
    "pasted": lambda: BaggingClassifier(
        KNeighborsClassifier(1), max_samples=0.4, bootstrap=False, random_state=0
    ),
}


@pytest.mark.parametrize("make", FORESTS.values(), ids=FORESTS)
def test_both_kinds_of_rows(make):
    forest = make().fit(X[::2], y[::2])
    for rows, part in (("out-of-bag", slice(0, None, 2)), ("held-out", slice(1, None, 2))):
        vote = CertifiedForest(forest, X[part], y[part], rows=rows)
        assert np.mean(vote.predict(X[1::2]) != y[1::2]) < vote.certificate_.bound < 0.9
    assert vote.certificate_.m == 284 and vote.test_set_bound_ < vote.certificate_.bound
    assert vote.certificate_.empirical_risk == np.mean(vote.predict(X[1::2]) != y[1::2])


@pytest.mark.parametrize("objective", ["tandem", "first_order"])
@pytest.mark.parametrize("make", FORESTS.values(), ids=FORESTS)
def test_memorised_coin_flips(make, objective):
    flips = np.random.default_rng(0).integers(2, size=len(y))
    vote = CertifiedForest(make().fit(X, flips), X, flips, rows="out-of-bag", objective=objective)
    assert vote.certificate_.bound > 1


def test_out_of_bag_by_hand():
    forest = RandomForestClassifier(4, random_state=0).fit(X.to_numpy(), y == "M")
    vote = CertifiedForest(forest, X.to_numpy(), y == "M", rows="out-of-bag")
    errs = [tree.predict(X.to_numpy()) != (y == "M").to_numpy() for tree in forest.estimators_]
    joint, sizes, w = 0, [], vote.weights_
    for i, j in np.ndindex(4, 4):
        rows = np.setdiff1d(
            range(569), np.r_[forest.estimators_samples_[i], forest.estimators_samples_[j]]
        )
        joint += w[i] * w[j] * np.mean(errs[i][rows] & errs[j][rows])
        sizes.append(len(rows))
    assert vote.certificate_.bound == pytest.approx(
        bounds.tandem(joint, w @ np.log(4 * w), min(sizes))
    )


@pytest.mark.parametrize(
    ("forest", "data", "rows", "message"),
    [
        (RandomForestClassifier(3), (X[::-1], y[::-1]), "out-of-bag", "same order"),
        (BaggingClassifier(), (X[::-1], y[::-1]), "out-of-bag", "same order"),
        (RandomForestClassifier(3), (X[1:], y[1:]), "out-of-bag", "same order"),
        (RandomForestClassifier(3), (X, y), "held-out", "was fitted on"),
        (RandomForestClassifier(3, bootstrap=False), (X, y), "out-of-bag", "bootstrap=True"),
        (RandomForestClassifier(3, class_weight="balanced"), (X, y), "out-of-bag", "weights"),
        (RandomForestClassifier(3), (X, y == "M"), "held-out", "none of the forest's labels"),
        (RandomForestClassifier(3), (X, y), "test", "rows must"),
        (AdaBoostClassifier(n_estimators=2), (X, y), "held-out", "precomputed"),
    ],
)
def test_refusals(forest, data, rows, message):
    with pytest.raises((ValueError, TypeError), match=message):
        CertifiedForest(forest.fit(X, y), *data, rows=rows)
