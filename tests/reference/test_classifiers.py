"""The learners that take any number of classes, against scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier


def problem(seed, classes=2, n=120, features=10, fresh=60):
    rng = np.random.default_rng(seed)
    labels = rng.choice(classes, n + fresh, p=np.arange(2, classes + 2) / np.arange(2, classes + 2).sum())
    rows = rng.normal(size=(n + fresh, features)) + 0.45 * rng.normal(size=(classes, features))[labels]
    return rows[:n], labels[:n], rows[n:], labels[n:]


def odds_of_votes(shares):
    return np.log((shares[:, 1] + 0.01) / (shares[:, 0] + 0.01))


@pytest.mark.parametrize("weights", [None, "balanced", [3, 0.5]])
@pytest.mark.parametrize("penalty, ratio", [("l2", 0), ("l1", 1), ("elastic-net", 0.3)])
def test_logistic(run, penalty, ratio, weights):
    rows, labels, new, _ = problem(1)
    reference = LogisticRegression(penalty="elasticnet", solver="saga", l1_ratio=ratio, C=0.3, tol=1e-11, max_iter=50000,
                                   class_weight=dict(enumerate(weights)) if isinstance(weights, list) else weights)
    given = {"class_weights": weights} if weights else {}
    got = run("logistic", rows, labels=labels, new=new, penalty=penalty, l1_ratio=ratio or 0.5, C=0.3, **given)
    assert_allclose(got.out[:, 0], reference.fit(rows, labels).decision_function(new), atol=1e-3)


def test_naive_bayes(run):
    rows, labels, new, _ = problem(2)
    logs = GaussianNB().fit(rows, labels).predict_log_proba(new)
    assert_allclose(run("naive-bayes", rows, labels=labels, new=new).out[:, 0], logs[:, 1] - logs[:, 0], atol=1e-8)


@pytest.mark.parametrize("votes, weights", [("equal", "uniform"), ("distance", "distance")])
def test_nearest_neighbours(run, votes, weights):
    rows, labels, new, _ = problem(3)
    shares = KNeighborsClassifier(7, weights=weights).fit(rows, labels).predict_proba(new)
    assert_allclose(run("knn", rows, labels=labels, new=new, neighbours=7, votes=votes).out[:, 0], odds_of_votes(shares), atol=1e-8)


@pytest.mark.parametrize("seed", range(3))
def test_decision_tree(run, seed):
    """Leaves are large enough here for no two splits to tie."""
    rows, labels, new, _ = problem(seed, n=400)
    shares = DecisionTreeClassifier(max_depth=3, min_samples_leaf=25).fit(rows, labels).predict_proba(new)
    assert_allclose(run("decision-tree", rows, labels=labels, new=new, depth=3, leaf=25).out[:, 0], odds_of_votes(shares), atol=1e-8)


def test_svm_with_class_weights(run):
    rows, labels, new, _ = problem(4)
    expected = SVC(class_weight="balanced", tol=1e-6).fit(rows, labels).decision_function(new)
    assert_allclose(run("svm", rows, labels=labels, new=new, class_weights="balanced").out[:, 0], expected, atol=0.01)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name, reference", [("random-forest", RandomForestClassifier), ("mlp", MLPClassifier)])
def test_random_learners_come_near_the_same_auc(run, name, reference):
    gaps = []
    for seed in range(3):
        rows, labels, new, truth = problem(seed, fresh=600)
        theirs = reference(random_state=seed).fit(rows, labels).predict_proba(new)[:, 1]
        gaps.append(roc_auc_score(truth, run(name, rows, labels=labels, new=new).out[:, 0]) - roc_auc_score(truth, theirs))
    assert np.abs(gaps).max() < 0.03


@pytest.mark.parametrize("name, params, reference", [
    ("logistic", {}, OneVsRestClassifier(LogisticRegression(tol=1e-10))), ("svm", {}, OneVsRestClassifier(SVC(tol=1e-6)))])
def test_three_classes_each_against_the_rest(run, name, params, reference):
    rows, labels, new, _ = problem(5, classes=3)
    expected = reference.fit(rows, labels).decision_function(new)
    assert_allclose(run(name, rows, labels=labels, new=new, **params).out, expected, atol=0.01)


@pytest.mark.parametrize("name, params, reference", [
    ("lda", {"shrinkage": 0}, LinearDiscriminantAnalysis()), ("naive-bayes", {}, GaussianNB())])
def test_three_classes_by_their_posteriors(run, name, params, reference):
    rows, labels, new, _ = problem(6, classes=3)
    got = run(name, rows, labels=labels, new=new, **params).out
    assert_allclose(softmax(got, 1), reference.fit(rows, labels).predict_proba(new), atol=1e-7)
