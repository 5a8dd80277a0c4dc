import numpy as np
import pytest

from rififi_lib.scoring import automatic_cutoff, cutoff_for_share


@pytest.mark.parametrize(
    ("counts", "flagged"),
    [
        ([1] * 100, 10),
        ([95, 5], 5),
        ([70, 30], 30),  # more than asked, because the top scores stand clear
        ([5, 90, 5], 5),
        ([88, 6, 6], 12),
        ([30, 70], 0),
        ([100], 0),
    ],
)
def test_a_tenth_is_flagged_as_nearly_as_ties_allow(counts, flagged):
    scores = np.repeat(np.arange(len(counts)), counts)
    assert (scores > cutoff_for_share(scores, 0.1)).sum() == flagged


@pytest.mark.parametrize(
    ("n_lonely", "n_rows", "cutoff"),
    [(0, 1000, 1 - 0.8 / 5), (20, 1000, 1 - 0.8 / 20), (20, 500, 1 - 0.4 / 20)],
)
def test_the_automatic_cutoff_is_the_lower_of_its_two_rules(n_lonely, n_rows, cutoff):
    scores = np.repeat([0.2, 1.0], [100 - n_lonely, n_lonely])
    assert automatic_cutoff(scores, n_rows) == pytest.approx(cutoff)
