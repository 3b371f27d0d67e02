"""The sources of the methods."""

# ruff: noqa: E501

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Source:
    authors: str  # Joined by " and ", family name first.
    year: int
    title: str
    venue: str
    kind: str = "article"

    @property
    def short(self) -> str:
        names = [author.split(",")[0] for author in self.authors.split(" and ")]
        return f"{' and '.join(names) if len(names) < 3 else f'{names[0]} et al.'}, {self.year}"

    def __str__(self) -> str:
        return f"{self.authors.replace(' and ', '; ')} ({self.year}). {self.title}. {self.venue}."


_GECCO, _JASA, _JMLR = (
    "GECCO Companion",
    "Journal of the American Statistical Association",
    "Journal of Machine Learning Research",
)
_ANNALS = "The Annals of Mathematical Statistics"

# Keys are the names of tests, checks and effect sizes where there is one.
SOURCES = {
    "eet": Source("Neumann, G. and Swan, J. and Harman, M. and Clark, J. A.", 2014, "The executable experimental template pattern for the systematic comparison of metaheuristics", _GECCO, "inproceedings"),
    "cliff": Source("Cliff, N.", 1993, "Dominance statistics: Ordinal analyses to answer ordinal questions", "Psychological Bulletin"),
    "spending": Source("Lan, K. K. G. and DeMets, D. L.", 1983, "Discrete sequential boundaries for clinical trials", "Biometrika"),
    "repeated_intervals": Source("Jennison, C. and Turnbull, B. W.", 1989, "Interim analyses: The repeated confidence interval approach", "Journal of the Royal Statistical Society, Series B"),
    "holm": Source("Holm, S.", 1979, "A simple sequentially rejective multiple test procedure", "Scandinavian Journal of Statistics"),
    "sequential_holm": Source("Maurer, W. and Bretz, F.", 2013, "Multiple testing in group sequential trials using graphical approaches", "Statistics in Biopharmaceutical Research"),
    "shapiro_wilk": Source("Shapiro, S. S. and Wilk, M. B.", 1965, "An analysis of variance test for normality (complete samples)", "Biometrika"),
    "shapiro_francia": Source("Shapiro, S. S. and Francia, R. S.", 1972, "An approximate analysis of variance test for normality", _JASA),
    "brown_forsythe": Source("Brown, M. B. and Forsythe, A. B.", 1974, "Robust tests for the equality of variances", _JASA),
    "welch_t": Source("Welch, B. L.", 1947, "The generalization of Student's problem when several different population variances are involved", "Biometrika"),
    "mann_whitney": Source("Mann, H. B. and Whitney, D. R.", 1947, "On a test of whether one of two random variables is stochastically larger than the other", _ANNALS),
    "brunner_munzel": Source("Brunner, E. and Munzel, U.", 2000, "The nonparametric Behrens-Fisher problem: Asymptotic theory and a small-sample approximation", "Biometrical Journal"),
    "brunner_munzel_permutation": Source("Neubert, K. and Brunner, E.", 2007, "A studentized permutation test for the non-parametric Behrens-Fisher problem", "Computational Statistics and Data Analysis"),
    "signed_rank": Source("Wilcoxon, F.", 1945, "Individual comparisons by ranking methods", "Biometrics Bulletin"),
    "hedges_g": Source("Hedges, L. V.", 1981, "Distribution theory for Glass's estimator of effect size and related estimators", "Journal of Educational Statistics"),
    "hodges_lehmann": Source("Hodges, J. L. and Lehmann, E. L.", 1963, "Estimates of location based on rank tests", _ANNALS),
    "ranks": Source("Dem\u0161ar, J.", 2006, "Statistical comparisons of classifiers over multiple data sets", _JMLR),
    "means": Source("Fleming, P. J. and Wallace, J. J.", 1986, "How not to lie with statistics: The correct way to summarize benchmark results", "Communications of the ACM"),
    "optuna": Source("Akiba, T. and Sano, S. and Yanase, T. and Ohta, T. and Koyama, M.", 2019, "Optuna: A next-generation hyperparameter optimization framework", "KDD", "inproceedings"),
    "expected_best": Source("Dodge, J. and Gururangan, S. and Card, D. and Schwartz, R. and Smith, N. A.", 2019, "Show your work: Improved reporting of experimental results", "EMNLP-IJCNLP", "inproceedings"),
}  # fmt: skip
