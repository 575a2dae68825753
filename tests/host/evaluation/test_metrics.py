"""The metrics against score-analysis and scikit-learn, and the bootstrap against resampling written out."""

import numpy as np
import pytest
from scipy.stats import binomtest, rankdata
from score_analysis import OneToNScores, Scores
from sklearn.metrics import roc_curve, top_k_accuracy_score

from auricle.host.evaluation import bootstrap, figures, metrics
from auricle.host.evaluation.metrics import Curve
from auricle.host.evaluation.trials import Comparisons, Searches


def comparisons(people=40, each=5, gap=2.5, decimals=12):
    owners = np.repeat(np.arange(people), each)
    scores = np.random.default_rng(1).normal(gap * (owners[:, None] == np.arange(people))).round(decimals)
    return of_scores(scores, owners)


def of_scores(scores, owners):
    nothing = np.zeros_like(owners)
    return Comparisons([], nothing, owners, scores, np.full((1, scores.shape[1]), 2.0), nothing.astype(bool))


def measured(made):
    return figures.closed_set_and_verification(made, made, seed=0)


def independent(made):
    return Scores(made.scores[made.genuine], made.scores[made.impostor])


@pytest.mark.parametrize("decimals", [12, 1], ids=["distinct", "tied"])
def test_the_curve_equals_score_analysis_at_every_threshold(decimals):
    made = comparisons(decimals=decimals)
    curve, theirs = Curve.of(made.scores, made.genuine), independent(made)
    assert len(curve.thresholds) == len(np.unique(made.scores)) + 1
    np.testing.assert_allclose(curve.fmr, theirs.fpr(curve.thresholds), atol=1e-12)
    np.testing.assert_allclose(curve.fnmr, theirs.fnr(curve.thresholds), atol=1e-12)


@pytest.mark.parametrize("gap", [0, 1, 2.5, 4, 20])
def test_eer_and_fnmr_are_within_one_genuine_score_of_score_analysis(gap):
    """score-analysis interpolates between scores; Auricle reports only thresholds that were measured."""
    made = comparisons(gap=gap)
    ours, theirs = measured(made), independent(made)
    assert ours["eer"] == pytest.approx(100 * theirs.eer()[1], abs=0.501)
    for rate in (10, 1, 0.1):
        expected = theirs.fnr(theirs.threshold_at_fpr(rate / 100))
        assert ours["fnmr_at_fmr"][str(rate)] == pytest.approx(100 * expected, abs=0.501)
    assert ours["fnmr_at_fmr"]["0.01"] is None  # 7,800 impostor scores cannot show one in 10,000


def test_eer_is_the_mean_of_the_closest_rates_on_scikit_learns_curve():
    made = comparisons(decimals=2)
    fmr, accepted, _ = roc_curve(made.genuine.ravel(), made.scores.ravel(), drop_intermediate=False)
    closest = abs(fmr + accepted - 1).argmin()
    assert Curve.of(made.scores, made.genuine).eer == pytest.approx((fmr[closest] + 1 - accepted[closest]) / 2)


def test_the_threshold_table_equals_score_analysis():
    made = comparisons()
    points = measured(made)["operating_points"]
    assert {point["name"] for point in points} == {"FAR 10%", "FAR 1%", "FAR 0.1%", "EER", "verify"}
    for point in points:
        matrix = independent(made).cm(point["threshold"])
        expected = [matrix.fpr(), matrix.fnr(), matrix.accuracy(), (matrix.tpr() + matrix.tnr()) / 2]
        rates = [point[key] / 100 for key in ("far", "frr", "accuracy", "balanced_accuracy")]
        assert rates == pytest.approx(expected, abs=1e-6)
        if point["name"].startswith("FAR"):
            assert point["far"] <= float(point["name"][4:-1])


def test_cmc_equals_scikit_learns_top_k():
    made = comparisons()
    ours = measured(made)
    expected = [100 * top_k_accuracy_score(made.owners, made.scores, k=k) for k in range(1, 40)]
    assert ours["cmc"] == pytest.approx([*expected, 100])
    assert [ours["rank1"], ours["rank5"]] == pytest.approx([expected[0], expected[4]])


def test_a_method_that_scores_everybody_alike_earns_nothing():
    ours = measured(of_scores(np.ones((8, 8)), np.arange(8)))
    assert (ours["rank1"], ours["rank5"], ours["eer"], ours["fnmr_at_fmr"]["10"]) == (0, 0, 50, 100)


def test_a_screened_probe_is_rejected_by_verify_whatever_its_score():
    made = of_scores(9 * np.eye(4), np.arange(4))
    made.screened[0] = True
    assert measured(made)["operating_points"][-1]["frr"] == 25


def test_open_set_rates_equal_score_analysis():
    made = comparisons(people=60)
    scores, mated = made.scores[:, :30], made.owners < 30
    best, correct = scores.max(1), scores.argmax(1) == made.owners
    genuine = made.genuine[mated, :30]
    places = rankdata(-scores[mated], axis=1)[genuine]
    theirs = OneToNScores(best[~mated], best[mated], scores[mated][genuine], places.astype(int), score_class="pos")

    curve = metrics.open_set_curve(best, mated, correct)
    np.testing.assert_allclose(curve.fmr, theirs.fpir(curve.thresholds), atol=1e-12)
    np.testing.assert_allclose(curve.fnmr, theirs.fnir(curve.thresholds, rank=1), atol=1e-12)
    ours = figures.open_set(Searches(made.owners, mated, best, correct, best >= 2.6), 60, seed=0)
    assert [ours["fpir"], ours["fnir"]] == pytest.approx([100 * theirs.fpir(2.6), 100 * theirs.fnir(2.6, 1)], abs=1e-4)


def test_a_screened_search_never_matches():
    curve = metrics.open_set_curve(
        np.array([1, -np.inf, -np.inf]), np.array([1, 1, 0], bool), np.array([1, 1, 0], bool)
    )
    assert (curve.fmr.max(), curve.fnmr.min()) == (0, 0.5)


@pytest.mark.parametrize(("gap", "decimals"), [(0, 12), (2.5, 12), (2.5, 0)])
def test_weights_give_the_eer_of_the_resampled_people(gap, decimals):
    made = comparisons(people=20, each=3, gap=gap, decimals=decimals)
    curves = bootstrap.WeightedCurves(made.scores, made.owners)
    for drawn in np.random.default_rng(2).integers(20, size=(10, 20)):
        genuine = np.concatenate([made.scores[made.owners == a, a] for a in drawn])
        impostor = np.concatenate([made.scores[made.owners == a, b] for a in drawn for b in drawn if a != b])
        written_out = Curve.of(np.r_[genuine, impostor], np.arange(len(genuine) + len(impostor)) < len(genuine))
        assert curves(np.bincount(drawn, minlength=20).astype(float)).eer == pytest.approx(written_out.eer)


def test_pairs_that_do_not_count_and_strangers_weigh_as_if_written_out():
    whole = comparisons(people=20, each=3)
    counted = whole.genuine | (whole.owners[:, None] % 2 != np.arange(20) % 2)
    made = of_scores(np.where(counted, whole.scores, np.nan)[:, :16], whole.owners)  # the last four are strangers
    ours, curves = figures.verification(made, seed=0), bootstrap.WeightedCurves(made.scores, made.owners)
    assert (ours["genuine_scores"], ours["impostor_scores"]) == (48, 60 * 8)
    assert ours["eer"] == pytest.approx(100 * independent(made).eer()[1], abs=100 / 48)
    for drawn in np.random.default_rng(2).integers(20, size=(5, 20)):
        enrolled = drawn[drawn < 16]
        genuine = np.concatenate([made.scores[made.owners == a, a] for a in enrolled])
        impostor = np.concatenate([made.scores[made.owners == a, b] for a in drawn for b in enrolled if (a - b) % 2])
        written_out = Curve.of(np.r_[genuine, impostor], np.arange(len(genuine) + len(impostor)) < len(genuine))
        assert curves(np.bincount(drawn, minlength=20).astype(float)).eer == pytest.approx(written_out.eer)


def test_intervals_count_people_and_not_pictures():
    """Fifteen of fifty people always fail, so twenty probes each tell no more than one."""
    owners = np.repeat(np.arange(50), 20)
    scores = np.where(owners < 15, -1.0, 1.0)[:, None] * (owners[:, None] == np.arange(50))
    expected = binomtest(35, 50).proportion_ci(method="wilson")
    interval = measured(of_scores(scores, owners))["intervals"]["rank1"]
    assert interval == pytest.approx([100 * expected.low, 100 * expected.high], abs=3)


def test_a_run_without_errors_claims_no_certainty():
    intervals = measured(of_scores(np.eye(20).repeat(3, 0), np.arange(20).repeat(3)))["intervals"]
    least = 100 * binomtest(20, 20).proportion_ci(method="exact").low
    assert intervals["rank1"] + intervals["eer"] == pytest.approx([least, 100, 0, 100 - least], abs=1e-4)
