"""The tree's choices, and the user's control over them."""

import sys

import numpy as np
import pytest

import eet_bench as eet
from tests.in_process import eet_here
from tests.support import floats, r_case, step, warned, write

RNG = np.random.default_rng(0)
NORMAL = r_case("two_sample", "normal_equal_variance")


def compare(name, **keys):
    case = r_case("two_sample", name)
    return eet.compare(floats(case["a"]), floats(case["b"]), **keys)


def test_the_papers_example_takes_the_papers_path():
    found = compare("paper_table1")
    path = [
        (s.node, s.choice)
        for s in found.trace
        if s.node.startswith(("root", "norm", "vari", "test"))
    ]
    assert path == [
        ("root", "cliff"),
        ("normality.a", "shapiro_wilk"),
        ("normality.b", "shapiro_francia"),
        ("variance", "brown_forsythe"),
        ("test", "brunner_munzel"),
    ]
    assert ("mann_whitney", "needs equal variances") in step(found, "test").rejected
    assert "├─ rejected mann_whitney: it needs equal variances" in found.explain()


@pytest.mark.parametrize(
    ("name", "test", "effect"),
    [
        ("normal_equal_variance", "student_t", "hedges_g"),
        ("normal_unequal_variance", "welch_t", "glass_delta"),
        ("lognormal_same_shape", "mann_whitney", "hodges_lehmann"),
        ("opposite_skew", "brunner_munzel", "cliffs_delta"),
        ("infinite_in_one", "brunner_munzel", "cliffs_delta"),
        ("both_constant_different", "brunner_munzel_permutation", "cliffs_delta"),
    ],
)
def test_choices(name, test, effect):
    found = compare(name)
    assert (found.test.name, found.effect.name) == (test, effect)


@pytest.mark.parametrize(
    ("name", "test"),
    [("normal", "paired_t"), ("ties_no_zeros", "signed_rank"), ("skewed_n60", "sign")],
)
def test_choices_for_pairs(name, test):
    case = r_case("paired", name)
    assert eet.compare(case["a"], case["b"], paired=True).test.name == test


def test_skew_kurtosis_and_balance_each_change_the_choice():
    assert ("mann_whitney", "needs similar skew") in step(compare("opposite_skew"), "test").rejected
    grid = (np.arange(200) + 0.5) / 200
    flat, peaked = (grid - 0.5) * 4, np.sign(grid - 0.5) * -np.log(1 - 2 * abs(grid - 0.5))
    assert ("mann_whitney", "needs similar kurtosis") in step(
        eet.compare(flat, peaked), "test"
    ).rejected
    unbalanced = eet.compare(NORMAL["a"][:15], NORMAL["b"])
    assert unbalanced.test.name == "welch_t"
    assert "about the same size" in dict(step(unbalanced, "test").rejected)["student_t"]


def test_the_size_of_a_small_sample_is_configurable():
    assert "fewer than 20" in step(compare("n8"), "size").reason
    assert "fewer than" not in step(compare("n8", small_sample=8), "size").reason


def test_by_default_the_smaller_p_is_not_taken_and_disagreement_is_flagged():
    a, b = np.r_[np.arange(20.0), [500] * 8], np.arange(28.0)
    default, named = (
        eet.compare(a, b, overrides={"test": "welch_t"}),
        eet.compare(a, b, test="welch_t", negligible=0),
    )
    assert default.test.p_value < 0.05 < default.p_value
    assert step(default, "second_opinion").choice == "differs"
    assert (named.p_value, named.verdict) == (named.test.p_value, "worse")


def test_an_override_that_breaks_a_precondition_runs_and_is_flagged():
    found = compare("paper_table1", test="student_t")
    assert (found.test.name, step(found, "test").decided_by) == ("student_t", "config")
    assert warned(found, "needs both samples to be normal")


def test_an_override_that_cannot_run_says_so():
    found = compare("infinite_in_one", test="student_t")
    assert warned(found, "student_t was asked for but not run")


def test_a_finding_can_be_overridden():
    found = compare("paper_table1", overrides={"normality": {"b": "normal"}, "variance": "unequal"})
    assert found.test.name == "welch_t"
    assert step(found, "normality.b").decided_by == "config"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"test": "welsh_t"}, "Did you mean 'welch_t'"),
        ({"overrides": {"varience": "equal"}}, "Did you mean 'variance'"),
        ({"alpah": 0.1}, "Did you mean 'alpha'"),
        ({"alpha": 5}, "less than 0.5"),
        ({"plugins": [lambda template: template.remove("nope")]}, "no part 'nope'"),
        ({"plugins": [lambda template: template.on("verdicts", print)]}, "Did you mean 'verdict'"),
    ],
)
def test_bad_settings(keys, message):
    with pytest.raises(eet.InputError, match=message):
        compare("n8", **keys)


class Always(eet.HypothesisTest):
    name = "always"

    def run(self, samples):
        return eet.Outcome(statistic=len(samples.a), p_value=0.001)


def test_plugins_add_remove_restrict_and_select():
    def chosen(plugin):
        return compare("normal_equal_variance", plugins=[plugin]).test.name

    never = eet.Precondition("a full moon", lambda facts: False)
    assert chosen(Always) == "always"
    assert chosen(lambda template: template.remove("student_t")) == "welch_t"
    assert chosen(lambda template: template.require("student_t", never)) == "welch_t"
    last = lambda template: setattr(template, "select", lambda node, names, facts: names[-1])  # noqa: E731
    assert chosen(last) == "brunner_munzel_permutation"
    assert compare("normal_equal_variance").test.name == "student_t"


def test_with_no_suitable_test_cliffs_stands_alone():
    def remove_rank_tests(template):
        for name in ("brunner_munzel", "brunner_munzel_permutation"):
            template.remove(name)

    found = compare("paper_table1", plugins=[remove_rank_tests])
    assert found.test.name == "cliff"


def test_a_plugin_from_an_entry_point(tmp_path, monkeypatch):
    point = "[eet_bench.plugins]\nstrict = no_student:register\n"
    write(
        tmp_path,
        {
            "no_student.py": "def register(template):\n    template.remove('student_t')\n",
            "no_student-1.dist-info/METADATA": "Name: no_student\nVersion: 1\n",
            "no_student-1.dist-info/entry_points.txt": point,
        },
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert compare("normal_equal_variance", plugins=["strict"]).test.name == "welch_t"


def test_interactive_starts_with_whether_cliff_is_enough(tmp_path):
    write(tmp_path, {f"{s}.txt": "\n".join(map(str, NORMAL[s])) for s in "ab"})
    arguments = "compare", "a.txt", "b.txt", "--interactive", "--json"
    enough = eet_here(*arguments, cwd=tmp_path, input="yes\n")
    assert "Is that enough" in enough.stderr
    assert '"name": "cliff"' in enough.stdout
    walked = eet_here(*arguments, cwd=tmp_path, input="no\ntree\n\n\nnot_n\n" + "\n" * 20)
    assert '"name": "mann_whitney"' in walked.stdout
    assert '"decided_by": "prompt"' in walked.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_is_asked_what_a_missing_value_means_and_a_batch_job_is_not(tmp_path):
    import os
    import pty
    import subprocess

    from tests.support import EET

    write(tmp_path, {"runs.csv": "a,b\n" + "".join(f"{n % 5},9\nNA,8\n" for n in range(10))})
    assert "--missing failure" in eet_here("compare", "runs.csv", cwd=tmp_path, status=2).stderr
    ours, theirs = pty.openpty()
    os.write(ours, b"failure\n")
    done = subprocess.run(
        [*EET, "compare", "runs.csv", "--explain"],
        cwd=tmp_path,
        stdin=theirs,
        stderr=theirs,
        stdout=subprocess.PIPE,
        timeout=60,
        check=True,
    )
    os.close(ours)
    os.close(theirs)
    assert "The answer was --missing failure" in done.stdout.decode()
