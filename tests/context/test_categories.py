import numpy as np
import pandas as pd
import pytest

from rififi_lib import ContextualDetector


def sales(seed, n_rows=900):
    """Five kinds of article, of which the two least common are far dearer and more varied than the others."""
    rng = np.random.default_rng(seed)
    kind, region = rng.choice(5, n_rows, p=[0.4, 0.3, 0.17, 0.08, 0.05]), rng.choice(3, n_rows)
    return pd.DataFrame(
        {
            "kind": np.take(["pen", "book", "shirt", "phone", "sofa"], kind),
            "region": np.take(["north", "south", "west"], region),
            "price": np.take([8, 20, 60, 300, 900], kind) * rng.lognormal(0, 0.25, n_rows),
            "weight": np.take([0.2, 1, 0.5, 3, 40], kind) * rng.lognormal(0, 0.2, n_rows),
            "tax": np.take([0.1, 0.2, 0.25], region),
        }
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_common_category_is_not_flagged_whole_but_its_odd_rows_are(seed):
    table = sales(seed)
    model, sofas = ContextualDetector(random_state=seed).fit(table), table[table["kind"] == "sofa"]
    assert (model.predict(sofas) == -1).mean() < 0.25
    assert (model.predict(sofas.assign(weight=400)) == -1).all()
    assert (model.predict(sofas.assign(kind="pen")) == -1).all()


@pytest.mark.parametrize(("spread", "shift"), [(5, 0), (50, 0), (50, 50)])
def test_a_common_category_of_gross_or_scattered_faults_is_not_excused(spread, shift):
    rng = np.random.default_rng(0)
    is_faulty, X = rng.random(2000) < 0.05, rng.normal(size=(2000, 4))
    X[is_faulty] = spread * X[is_faulty] + shift
    table = pd.DataFrame(X).assign(status=np.where(is_faulty, "fault", "ok"))
    assert (ContextualDetector(random_state=0).fit_predict(table)[is_faulty] == -1).mean() > 0.9
