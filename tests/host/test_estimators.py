import numpy as np
import pytest
from PIL import Image
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC
from sklearn.utils import estimator_checks

from auricle.host import AuricleError
from auricle.host.estimators import Chainlets, HaarMoments, Orientations, PairSimilarities, PairwiseSVM
from auricle.host.synthetic import ear

PEOPLE = np.repeat(np.arange(6), 4)


@pytest.fixture(scope="module")
def pictures():
    """Aligned, as the descriptors expect, with fresh noise and a different size in each."""
    random = np.random.default_rng(0)
    ears = [ear(person, size=(90 + 6 * (i % 4), 120 + 8 * (i % 4)), posed=False) for i, person in enumerate(PEOPLE)]
    return [np.clip(picture + random.normal(0, 2, picture.shape), 0, 255).astype(np.uint8) for picture in ears]


@pytest.mark.parametrize(
    ("descriptor", "grid"),
    [(Chainlets(), {"bands": np.array([2, 4])}), (HaarMoments(), {"levels": [2, 3]}), (Orientations(), {})],
)
def test_a_descriptor_is_tuned_inside_a_pipeline(pictures, descriptor, grid):
    pipeline = Pipeline([("describe", descriptor), ("match", KNeighborsClassifier(1))])
    search = GridSearchCV(pipeline, {f"describe__{key}": values for key, values in grid.items()}, cv=2)
    assert search.fit(pictures, PEOPLE).best_score_ > 0.9


@pytest.mark.parametrize(
    ("descriptor", "change", "length"),
    [(Chainlets(size=(32, 48)), {"bands": 1}, 5 * 3 * 32), (HaarMoments(size=(96, 128)), {"overlap": 0.5}, 810)],
)
def test_a_clone_keeps_the_parameters_and_forgets_the_fit(pictures, descriptor, change, length):
    rows = descriptor.fit_transform(pictures[:2])
    assert rows.shape == (2, length)
    with pytest.raises(NotFittedError):
        clone(descriptor).transform(pictures[:2])
    assert np.array_equal(clone(descriptor).fit_transform(pictures[:2]), rows)
    assert not np.allclose(clone(descriptor).set_params(**change).fit_transform(pictures[:2]), rows)


def test_the_pairwise_svm_verifies_people_it_never_saw(pictures):
    def pairs(start):
        indices = [(i, j) for i in range(start, start + 12) for j in range(start, i)]
        return [(pictures[i], pictures[j]) for i, j in indices], [PEOPLE[i] == PEOPLE[j] for i, j in indices]

    pipeline = Pipeline([("compare", PairSimilarities(Chainlets())), ("svm", PairwiseSVM())])
    search = GridSearchCV(pipeline, {"svm__C": [0.1, 1], "compare__descriptor__bands": [3]}, cv=2, scoring="roc_auc")
    assert search.fit(*pairs(0)).score(*pairs(12)) > 0.95


def test_the_pairwise_svm_agrees_with_libsvm():
    random = np.random.default_rng(0)
    same = np.arange(600) < 60
    similarities = random.normal(size=(600, 3)) + np.outer(same, [3, 1.5, 0])
    ours = PairwiseSVM(C=100).fit(similarities, same)
    theirs = SVC(kernel="linear", class_weight="balanced").fit(similarities, same)
    assert np.mean(ours.predict(similarities) == theirs.predict(similarities)) > 0.98


def test_the_pairwise_svm_passes_scikit_learns_own_checks():
    results = estimator_checks.check_estimator(PairwiseSVM(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 30


@pytest.mark.parametrize(
    ("descriptor", "cause"),
    [(Chainlets(bands=11), "bands"), (Chainlets(size=(50, 180)), "multiples of 8"), (HaarMoments(levels=0), "levels")],
)
def test_a_bad_parameter_is_named(pictures, descriptor, cause):
    with pytest.raises((ValueError, AuricleError), match=cause):
        descriptor.fit_transform(pictures[:1])


def test_default_thresholds_follow_the_bands_as_the_configs_do(pictures):
    def rows(descriptor):
        return clone(descriptor).fit_transform(pictures[:1])

    expected = rows(Chainlets(bands=2, low=75, high=150))
    assert np.array_equal(rows(Chainlets(bands=2)), expected)
    assert np.array_equal(rows(Chainlets().set_params(bands=2)), expected)
    assert not np.array_equal(rows(Chainlets(bands=2, low=150, high=300)), expected)


def test_a_generator_gives_the_rows_that_a_list_does(pictures, tmp_path):
    paths = [tmp_path / f"{number}.png" for number in range(3)]
    for path, picture in zip(paths, pictures, strict=False):
        Image.fromarray(picture).save(path)
    pairs = [(paths[0], paths[0]), (paths[1], paths[2])]
    for estimator, X in (Chainlets(), paths), (HaarMoments(size=(96, 128)), paths), (PairSimilarities(), pairs):
        assert np.array_equal(estimator.fit_transform(iter(X)), estimator.fit(X).transform(X))


@pytest.mark.parametrize(("X", "cause"), [([], "at least one"), ("a.png", "not one"), (np.eye(40), "not one")])
def test_what_is_no_collection_of_pictures_is_named(X, cause):
    with pytest.raises(ValueError, match=cause):
        Chainlets().fit_transform(X)


# The rest of scikit-learn's checks feed in tables of numbers.
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_do_not_raise_errors_in_init_or_set_params,
        estimator_checks.check_estimator_cloneable,
        estimator_checks.check_estimator_repr,
        estimator_checks.check_estimator_tags_renamed,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_mixin_order,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_set_params,
        estimator_checks.check_transformers_unfitted,
        estimator_checks.check_valid_tag_types,
    ],
)
@pytest.mark.parametrize("kind", [Chainlets, HaarMoments, Orientations, PairSimilarities])
def test_the_transformers_pass_scikit_learns_checks_that_apply(kind, check):
    check(kind.__name__, kind())
