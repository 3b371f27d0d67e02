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
    volume: int | None = None
    pages: tuple[int, int] | None = None

    @property
    def short(self) -> str:
        names = [author.split(",")[0] for author in self.authors.split(" and ")]
        return f"{' and '.join(names) if len(names) < 3 else f'{names[0]} et al.'}, {self.year}"

    def __str__(self) -> str:
        pages = self.pages and f"{self.pages[0]}-{self.pages[1]}"
        place = ", ".join(str(part) for part in (self.venue, self.volume, pages) if part)
        return f"{self.authors.replace(' and ', '; ')} ({self.year}). {self.title}. {place}."


_GECCO, _JASA, _JMLR = (
    "GECCO Companion",
    "Journal of the American Statistical Association",
    "Journal of Machine Learning Research",
)
_ANNALS = "The Annals of Mathematical Statistics"

_CEC, _NTU = "IEEE Congress on Evolutionary Computation", "Nanyang Technological University"
_TEVC, _EC = "IEEE Transactions on Evolutionary Computation", "Evolutionary Computation"
_CEC_RULES = "Problem definitions and evaluation criteria for the CEC {} special session and competition on single objective {} optimization"

# Keys are the names of tests, checks and effect sizes, or what `use` names, where there is one.
SOURCES = {
    "eet": Source("Neumann, G. and Swan, J. and Harman, M. and Clark, J. A.", 2014, "The executable experimental template pattern for the systematic comparison of metaheuristics", _GECCO, "inproceedings"),
    "cliff": Source("Cliff, N.", 1993, "Dominance statistics: Ordinal analyses to answer ordinal questions", "Psychological Bulletin", volume=114, pages=(494, 509)),
    "spending": Source("Lan, K. K. G. and DeMets, D. L.", 1983, "Discrete sequential boundaries for clinical trials", "Biometrika", volume=70, pages=(659, 663)),
    "repeated_intervals": Source("Jennison, C. and Turnbull, B. W.", 1989, "Interim analyses: The repeated confidence interval approach", "Journal of the Royal Statistical Society, Series B", volume=51, pages=(305, 361)),
    "holm": Source("Holm, S.", 1979, "A simple sequentially rejective multiple test procedure", "Scandinavian Journal of Statistics", volume=6, pages=(65, 70)),
    "sequential_holm": Source("Maurer, W. and Bretz, F.", 2013, "Multiple testing in group sequential trials using graphical approaches", "Statistics in Biopharmaceutical Research", volume=5, pages=(311, 320)),
    "fdr": Source("Benjamini, Y. and Hochberg, Y.", 1995, "Controlling the false discovery rate: A practical and powerful approach to multiple testing", "Journal of the Royal Statistical Society, Series B", volume=57, pages=(289, 300)),
    "shapiro_wilk": Source("Shapiro, S. S. and Wilk, M. B.", 1965, "An analysis of variance test for normality (complete samples)", "Biometrika", volume=52, pages=(591, 611)),
    "shapiro_francia": Source("Shapiro, S. S. and Francia, R. S.", 1972, "An approximate analysis of variance test for normality", _JASA, volume=67, pages=(215, 216)),
    "brown_forsythe": Source("Brown, M. B. and Forsythe, A. B.", 1974, "Robust tests for the equality of variances", _JASA, volume=69, pages=(364, 367)),
    "welch_t": Source("Welch, B. L.", 1947, "The generalization of Student's problem when several different population variances are involved", "Biometrika", volume=34, pages=(28, 35)),
    "mann_whitney": Source("Mann, H. B. and Whitney, D. R.", 1947, "On a test of whether one of two random variables is stochastically larger than the other", _ANNALS, volume=18, pages=(50, 60)),
    "brunner_munzel": Source("Brunner, E. and Munzel, U.", 2000, "The nonparametric Behrens-Fisher problem: Asymptotic theory and a small-sample approximation", "Biometrical Journal", volume=42, pages=(17, 25)),
    "brunner_munzel_permutation": Source("Neubert, K. and Brunner, E.", 2007, "A studentized permutation test for the non-parametric Behrens-Fisher problem", "Computational Statistics and Data Analysis", volume=51, pages=(5192, 5204)),
    "signed_rank": Source("Wilcoxon, F.", 1945, "Individual comparisons by ranking methods", "Biometrics Bulletin", volume=1, pages=(80, 83)),
    "kruskal_wallis": Source("Kruskal, W. H. and Wallis, W. A.", 1952, "Use of ranks in one-criterion variance analysis", _JASA, volume=47, pages=(583, 621)),
    "hedges_g": Source("Hedges, L. V.", 1981, "Distribution theory for Glass's estimator of effect size and related estimators", "Journal of Educational Statistics", volume=6, pages=(107, 128)),
    "hodges_lehmann": Source("Hodges, J. L. and Lehmann, E. L.", 1963, "Estimates of location based on rank tests", _ANNALS, volume=34, pages=(598, 611)),
    "ranks": Source("Dem\u0161ar, J.", 2006, "Statistical comparisons of classifiers over multiple data sets", _JMLR, volume=7, pages=(1, 30)),
    "means": Source("Fleming, P. J. and Wallace, J. J.", 1986, "How not to lie with statistics: The correct way to summarize benchmark results", "Communications of the ACM", volume=29, pages=(218, 221)),
    "optuna": Source("Akiba, T. and Sano, S. and Yanase, T. and Ohta, T. and Koyama, M.", 2019, "Optuna: A next-generation hyperparameter optimization framework", "KDD", "inproceedings", pages=(2623, 2631)),
    "expected_best": Source("Dodge, J. and Gururangan, S. and Card, D. and Schwartz, R. and Smith, N. A.", 2019, "Show your work: Improved reporting of experimental results", "EMNLP-IJCNLP", "inproceedings"),
    "eet:ga": Source("Goldberg, D. E.", 1989, "Genetic algorithms in search, optimization, and machine learning", "Addison-Wesley", "book"),
    "eet:de": Source("Storn, R. and Price, K.", 1997, "Differential evolution: A simple and efficient heuristic for global optimization over continuous spaces", "Journal of Global Optimization", volume=11, pages=(341, 359)),
    "pymoo": Source("Blank, J. and Deb, K.", 2020, "pymoo: Multi-objective optimization in Python", "IEEE Access", volume=8, pages=(89497, 89509)),
    "eet:lshade": Source("Tanabe, R. and Fukunaga, A. S.", 2014, "Improving the search performance of SHADE using linear population size reduction", _CEC, "inproceedings", pages=(1658, 1665)),
    "eet:jso": Source("Brest, J. and Mau\u010dec, M. S. and Bo\u0161kovi\u0107, B.", 2017, "Single objective real-parameter optimization: Algorithm jSO", _CEC, "inproceedings", pages=(1311, 1318)),
    "eet:cmaes": Source("Hansen, N.", 2016, "The CMA evolution strategy: A tutorial", "arXiv:1604.00772"),
    "cec:2014": Source("Liang, J. J. and Qu, B. Y. and Suganthan, P. N.", 2013, _CEC_RULES.format(2014, "real-parameter numerical"), f"Zhengzhou University and {_NTU}", "techreport"),
    "cec:2017": Source("Awad, N. H. and Ali, M. Z. and Liang, J. J. and Qu, B. Y. and Suganthan, P. N.", 2016, _CEC_RULES.format(2017, "bound constrained real-parameter numerical"), _NTU, "techreport"),
    "cec:2022": Source("Kumar, A. and Price, K. V. and Mohamed, A. W. and Hadi, A. A. and Suganthan, P. N.", 2021, _CEC_RULES.format(2022, "bound constrained numerical"), _NTU, "techreport"),
    "ioh:bbob": Source("Hansen, N. and Auger, A. and Ros, R. and Mersmann, O. and Tu\u0161ar, T. and Brockhoff, D.", 2021, "COCO: A platform for comparing continuous optimizers in a black-box setting", "Optimization Methods and Software", volume=36, pages=(114, 144)),
    "ZDT": Source("Zitzler, E. and Deb, K. and Thiele, L.", 2000, "Comparison of multiobjective evolutionary algorithms: Empirical results", _EC, volume=8, pages=(173, 195)),
    "DTLZ": Source("Deb, K. and Thiele, L. and Laumanns, M. and Zitzler, E.", 2002, "Scalable multi-objective optimization test problems", _CEC, "inproceedings", pages=(825, 830)),
    "CDTLZ": Source("Jain, H. and Deb, K.", 2014, "An evolutionary many-objective optimization algorithm using reference-point based nondominated sorting approach, part II: Handling constraints and extending to an adaptive approach", _TEVC, volume=18, pages=(602, 622)),
    "DCDTLZ": Source("Li, K. and Chen, R. and Fu, G. and Yao, X.", 2019, "Two-archive evolutionary algorithm for constrained multiobjective optimization", _TEVC, volume=23, pages=(303, 315)),
    "WFG": Source("Huband, S. and Hingston, P. and Barone, L. and While, L.", 2006, "A review of multiobjective test problems and a scalable test problem toolkit", _TEVC, volume=10, pages=(477, 506)),
    "MW": Source("Ma, Z. and Wang, Y.", 2019, "Evolutionary constrained multiobjective optimization: Test suite construction and performance comparisons", _TEVC, volume=23, pages=(972, 986)),
    "DASCMOP": Source("Fan, Z. and Li, W. and Cai, X. and Li, H. and Wei, C. and Zhang, Q. and Deb, K. and Goodman, E.", 2020, "Difficulty adjustable and scalable constrained multiobjective test problem toolkit", _EC, volume=28, pages=(339, 378)),
    "CTP": Source("Deb, K. and Pratap, A. and Meyarivan, T.", 2001, "Constrained test problems for multi-objective evolutionary optimization", "Evolutionary Multi-Criterion Optimization", "inproceedings", pages=(284, 298)),
    "platemo": Source("Tian, Y. and Cheng, R. and Zhang, X. and Jin, Y.", 2017, "PlatEMO: A MATLAB platform for evolutionary multi-objective optimization", "IEEE Computational Intelligence Magazine", volume=12, pages=(73, 87)),
    "scipy": Source("Virtanen, P. and Gommers, R. and Oliphant, T. E. and others", 2020, "SciPy 1.0: Fundamental algorithms for scientific computing in Python", "Nature Methods", volume=17, pages=(261, 272)),
    "nevergrad": Source("Rapin, J. and Teytaud, O.", 2018, "Nevergrad: A gradient-free optimization platform", "GitHub repository"),
    "minion": Source("Muzakka, K. F. and M\u00f6ller, S. and Finsterbusch, M.", 2025, "Minion: A high-performance derivative-free optimization library designed for solving complex optimization problems", "Zenodo, doi:10.5281/zenodo.14794239"),
    "indicators": Source("Zitzler, E. and Thiele, L. and Laumanns, M. and Fonseca, C. M. and Grunert da Fonseca, V.", 2003, "Performance assessment of multiobjective optimizers: An analysis and review", _TEVC, volume=7, pages=(117, 132)),
    "igd": Source("Coello Coello, C. A. and Reyes Sierra, M.", 2004, "A study of the parallelization of a coevolutionary multi-objective evolutionary algorithm", "MICAI", "inproceedings", pages=(688, 697)),
    "igd_plus": Source("Ishibuchi, H. and Masuda, H. and Tanigaki, Y. and Nojima, Y.", 2015, "Modified distance calculation in generational distance and inverted generational distance", "Evolutionary Multi-Criterion Optimization", "inproceedings", pages=(110, 125)),
    "pymoo:NSGA2": Source("Deb, K. and Pratap, A. and Agarwal, S. and Meyarivan, T.", 2002, "A fast and elitist multiobjective genetic algorithm: NSGA-II", _TEVC, volume=6, pages=(182, 197)),
    "pymoo:NSGA3": Source("Deb, K. and Jain, H.", 2014, "An evolutionary many-objective optimization algorithm using reference-point-based nondominated sorting approach, part I: Solving problems with box constraints", _TEVC, volume=18, pages=(577, 601)),
    "pymoo:MOEAD": Source("Zhang, Q. and Li, H.", 2007, "MOEA/D: A multiobjective evolutionary algorithm based on decomposition", _TEVC, volume=11, pages=(712, 731)),
    "pymoo:RVEA": Source("Cheng, R. and Jin, Y. and Olhofer, M. and Sendhoff, B.", 2016, "A reference vector guided evolutionary algorithm for many-objective optimization", _TEVC, volume=20, pages=(773, 791)),
    "pymoo:SMSEMOA": Source("Beume, N. and Naujoks, B. and Emmerich, M.", 2007, "SMS-EMOA: Multiobjective selection based on dominated hypervolume", "European Journal of Operational Research", volume=181, pages=(1653, 1669)),
}  # fmt: skip
# Names whose source stands under another.
ALIASES = {
    "pymoo:GA": "eet:ga",
    "pymoo:DE": "eet:de",
    "pymoo:CTAEA": "DCDTLZ",
    "scipy:differential_evolution": "eet:de",
    "minion:LSHADE": "eet:lshade",
    "minion:jSO": "eet:jso",
}
ALIASES |= {"eet:nsga2": "pymoo:NSGA2", "hypervolume": "indicators", "epsilon": "indicators"}
