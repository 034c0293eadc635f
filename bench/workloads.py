"""Every workload: its data, its speed target, our call, the peers' calls and the accuracy metric.

Peers run with their defaults, except for what makes the model the same, such as no penalty.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from scipy import special, stats

import skewfit as sf

from . import metrics, truth
from .simulated import draws, factor, garch_returns, predictors
from .tools import Floats, Python, R, Tool


@dataclass(frozen=True)
class BenchmarkCase:
    metric: metrics.AccuracyMetric
    skewfit_tool: Python
    peers: list[Tool]


@dataclass(frozen=True)
class Workload:
    title: str
    target: float  # times as fast as the fastest peer
    set_up: Callable[[], BenchmarkCase]


WORKLOADS: dict[str, Workload] = {}


def workload(title: str, target: float) -> Callable[[Callable[[], BenchmarkCase]], None]:
    def declare(set_up: Callable[[], BenchmarkCase]) -> None:
        WORKLOADS[set_up.__name__] = Workload(title, target, set_up)

    return declare


def our_fit(
    model: str, *arguments: Any, read: Callable[[Any], Any] = lambda fit: fit.loglik, **options: Any
) -> Python:
    def call(package: Any) -> Any:
        fit = getattr(package, model)(*arguments, **options)
        if fit.status != "converged" or not fit.std_errors:
            raise RuntimeError(f"{fit.status}: {fit.warnings}")
        return fit

    return Python("skewfit", call, read)


def sample(y: Floats) -> pd.DataFrame:
    return pd.DataFrame({"y": y})


def formula(x: pd.DataFrame) -> str:
    return "y ~ " + " + ".join(x.columns)


def superglm_model(superglm: Any, x: pd.DataFrame, family: Any) -> Any:
    features = {
        name: superglm.Categorical() if x[name].dtype == "category" else superglm.Numeric()
        for name in x
    }
    return superglm.SuperGLM(family=family, features=features, selection_penalty=0)


def rustystats_glm(x: pd.DataFrame, y: Floats, **model: Any) -> Python:
    data = pl.from_pandas(x.assign(y=y))
    terms = {
        name: {"type": "categorical" if x[name].dtype == "category" else "linear"} for name in x
    }
    return Python(
        "rustystats",
        lambda rustystats: rustystats.glm_dict("y", terms, data, **model).fit(),
        lambda fit: fit.predict(data),
    )


def make_tweedie_density_case(rows: int, power: float) -> BenchmarkCase:
    distribution: dict[str, Any] = {"mean": 2, "dispersion": 1, "power": power}
    y = draws(rows, "tweedie", **distribution)
    call = f"log(dtweedie(y, mu=2, phi=1, power={power}))"
    peers: list[Tool] = [R("tweedie", "dtweedie", sample(y), call)]
    if power < 2:
        mean = np.full(rows, 2.0)
        peers.append(Python("superglm", lambda m: m.tweedie_logpdf(y, mean, 1.0, power)))
    return BenchmarkCase(
        metrics.largest_error(y, lambda value: truth.tweedie_log_density(value, **distribution)),
        Python("skewfit", lambda m: m.distribution("tweedie", **distribution).logpdf(y)),
        peers,
    )


@workload("Tweedie log density, power 1.5, 200,000 values", target=20)
def tweedie_density() -> BenchmarkCase:
    return make_tweedie_density_case(200_000, 1.5)


@workload("Tweedie log density, power 2.5, 50,000", target=20)
def tweedie_density_above_2() -> BenchmarkCase:
    return make_tweedie_density_case(50_000, 2.5)


@workload("Tweedie CDF, power 1.5, 50,000", target=20)
def tweedie_cdf() -> BenchmarkCase:
    distribution: dict[str, Any] = {"mean": 2, "dispersion": 1, "power": 1.5}
    y = draws(50_000, "tweedie", **distribution)
    return BenchmarkCase(
        metrics.largest_error(y, lambda value: truth.tweedie_cdf(value, **distribution)),
        Python("skewfit", lambda m: m.distribution("tweedie", **distribution).cdf(y)),
        [R("tweedie", "ptweedie", sample(y), "ptweedie(y, mu=2, phi=1, power=1.5)")],
    )


@workload("Tweedie regression, power estimated, 20,000 x 10", target=30)
def tweedie_regression() -> BenchmarkCase:
    x, effect = predictors(20_000)
    y = draws(len(x), "tweedie", mean=np.exp(0.5 + effect), dispersion=2, power=1.55)
    data = x.assign(y=y)

    def loglik(answer: Floats) -> Any:
        distribution = sf.distribution(
            "tweedie", power=answer[0], dispersion=answer[1], mean=answer[2:]
        )
        return distribution.logpdf(y).sum()

    def superglm_fit(superglm: Any) -> Any:
        model = superglm_model(superglm, x, superglm.Tweedie(1.5))
        return model.estimate_p(x, y), model

    return BenchmarkCase(
        metrics.likelihood(loglik),
        our_fit(
            "fit",
            formula(x),
            data,
            family="tweedie",
            read=lambda fit: [fit.params["power"], fit.params["dispersion"], *fit.predict(data)],
        ),
        [
            R(
                "mgcv",
                "bam",
                data,
                f"bam({formula(x)}, family=tw(), data=data)",
                "c(result$family$getTheta(TRUE), result$sig2, fitted(result))",
            ),
            Python(
                "superglm", superglm_fit, lambda r: [r[0].p_hat, r[0].phi_hat, *r[1].predict(x)]
            ),
        ],
    )


@workload("Tweedie regression, power fixed, 300,000 x 10 and a 200-level factor", target=3)
def tweedie_factor() -> BenchmarkCase:
    x, effect = predictors(300_000)
    x["g"], level_effect = factor(len(x), 200)
    y = draws(len(x), "tweedie", mean=np.exp(0.5 + effect + level_effect), dispersion=2, power=1.5)
    data = x.assign(y=y)

    def means(fit: Any) -> Any:
        return fit.predict(x)

    def glum_fit(glum: Any) -> Any:
        family = glum.TweedieDistribution(1.5)
        return glum.GeneralizedLinearRegressor(family=family, alpha=0, drop_first=True).fit(x, y)

    return BenchmarkCase(
        metrics.tweedie_means(y, 1.5),
        our_fit("fit", formula(x), data, family="tweedie", fixed={"power": 1.5}, read=means),
        [
            Python("glum", glum_fit, means),
            Python("superglm", lambda m: superglm_model(m, x, m.Tweedie(1.5)).fit(x, y), means),
            rustystats_glm(x, y, family="tweedie", var_power=1.5),
        ],
    )


@workload("GTL log density, 200,000", target=25)
def gtl_density() -> BenchmarkCase:
    distribution: dict[str, Any] = {"alpha": -0.125, "delta": 0.0625}
    left, right = (
        distribution["alpha"] - distribution["delta"],
        distribution["alpha"] + distribution["delta"],
    )
    y = draws(200_000, "gtl", **distribution)
    return BenchmarkCase(
        metrics.largest_error(y, lambda value: truth.gtl_log_density(value, left, right)),
        Python("skewfit", lambda m: m.distribution("gtl", **distribution).logpdf(y)),
        [R("gld", "dgl", sample(y), f"log(dgl(y, c(0, 1, {left}, {right})))")],
    )


@workload("GTL fit, 5,000", target=300)
def gtl_fit() -> BenchmarkCase:
    y = draws(5_000, "gtl", loc=1, scale=2, alpha=-0.1, delta=0.05)

    def loglik(answer: Floats) -> Any:
        loc, scale, alpha, delta = answer
        return (
            sf.distribution("gtl", loc=loc, scale=scale, alpha=alpha, delta=delta).logpdf(y).sum()
        )

    read = "{l <- result$lambda; c(l[1], 1 / l[2], (l[4] + l[3]) / 2, (l[4] - l[3]) / 2)}"
    return BenchmarkCase(
        metrics.likelihood(loglik),
        our_fit("fit", y, family="gtl", read=lambda fit: list(fit.params.values())),
        [R("gld", "fit.fkml", sample(y), "fit.fkml(y, method='ML')", read)],
    )


@workload("`est` fit, 50,000", target=50)
def est_fit() -> BenchmarkCase:
    y = draws(50_000, "est", loc=1, scale=2, skew=0.3, df=5)
    return BenchmarkCase(
        metrics.likelihood(),
        our_fit("fit", y, family="est"),
        [R("fGarch", "sstdFit", sample(y), "sstdFit(y)", "-result$minimum")],
    )


@workload("`ep` fit, 100,000", target=10)
def ep_fit() -> BenchmarkCase:
    y = draws(100_000, "ep", loc=1, scale=2, power=1.5)
    return BenchmarkCase(
        metrics.likelihood(),
        our_fit("fit", y, family="ep"),
        [Python("scipy.stats", lambda m: m.gennorm.fit(y), lambda p: -stats.gennorm.nnlf(p, y))],
    )


@workload("Weibull fit, 200,000", target=20)
def weibull_fit() -> BenchmarkCase:
    y = draws(200_000, "weibull", shape=1.7, scale=2)
    scipy = Python(
        "scipy.stats",
        lambda m: m.weibull_min.fit(y, floc=0),
        lambda p: -stats.weibull_min.nnlf(p, y),
    )
    return BenchmarkCase(metrics.likelihood(), our_fit("fit", y, family="weibull"), [scipy])


@workload("100 `t` fits of 100 values", target=50)
def t_fits() -> BenchmarkCase:
    values = draws(100 * 100, "t", loc=1, scale=2, df=4).reshape(100, 100)
    data = pd.DataFrame(values).add_prefix("y")

    def logliks(fits: Any) -> list[float]:
        return [fit.loglik for fit in fits.values()]

    mass = R(
        "MASS",
        "fitdistr",
        data,
        "lapply(data, function(y) tryCatch(fitdistr(y, 't')$loglik, error=function(e) NaN))",
        "unlist(result)",
    )
    skewfit_tool = Python("skewfit", lambda m: m.fit_each(data, family="t"), logliks)
    return BenchmarkCase(metrics.likelihood(), skewfit_tool, [mass])


@workload("Skew-normal regression, 50,000 x 10", target=100)
def skewnormal_regression() -> BenchmarkCase:
    x, effect = predictors(50_000)
    data = x.assign(y=draws(len(x), "skewnormal", loc=1 + effect, scale=2, slant=3))
    return BenchmarkCase(
        metrics.likelihood(),
        our_fit("fit", formula(x), data, family="skewnormal"),
        [R("sn", "selm", data, f"selm({formula(x)}, data=data)", "result@logL")],
    )


@workload("Huber regression, 200,000 x 10", target=10)
def huber_regression() -> BenchmarkCase:
    x, effect = predictors(200_000)
    y = draws(len(x), "t", loc=1 + effect, scale=2, df=3)
    data = x.assign(y=y)

    def statsmodels_fit(sm: Any) -> Any:
        return sm.RLM(y, sm.add_constant(x)).fit(scale_est=sm.robust.scale.HuberScale(d=1.345))

    return BenchmarkCase(
        metrics.huber_equations(x.to_numpy(), y),
        our_fit(
            "fit",
            formula(x),
            data,
            criterion="huber",
            read=lambda fit: [*fit.coef.values(), fit.params["scale"]],
        ),
        [
            R(
                "MASS",
                "rlm",
                data,
                f"rlm({formula(x)}, data, scale.est='proposal 2')",
                "c(coef(result), result$s)",
            ),
            Python("statsmodels.api", statsmodels_fit, lambda fit: [*fit.params, fit.scale]),
        ],
    )


@workload("Logit, 300,000 x 10", target=3)
def logit() -> BenchmarkCase:
    x, effect = predictors(300_000)
    y = (draws(len(x), "logistic", loc=3 * effect - 0.5) > 0).astype(float)

    def predicted(fit: Any) -> Any:
        return fit.predict(x)

    def scikit_learn(solver: str) -> Python:
        return Python(
            "sklearn.linear_model",
            lambda m: m.LogisticRegression(C=np.inf, solver=solver).fit(x, y),
            lambda fit: special.expit(fit.decision_function(x)),
            variant=solver,
        )

    return BenchmarkCase(
        metrics.probabilities(y),
        our_fit("binary", formula(x), x.assign(y=y), family="logistic", read=predicted),
        [
            Python(
                "glum",
                lambda m: m.GeneralizedLinearRegressor(family="binomial", alpha=0).fit(x, y),
                predicted,
            ),
            scikit_learn("lbfgs"),
            scikit_learn("newton-cholesky"),
            Python(
                "statsmodels.api",
                lambda sm: sm.Logit(y, sm.add_constant(x)).fit(disp=False),
                lambda fit: fit.predict(),
            ),
            Python("superglm", lambda m: superglm_model(m, x, "binomial").fit(x, y), predicted),
            rustystats_glm(x, y, family="binomial"),
        ],
    )


@workload("GARCH(1,1) with t errors, 6,000", target=10)
def garch() -> BenchmarkCase:
    y = garch_returns(6_000)

    def estimates(fit: Any) -> list[float]:
        return [*fit.coef.values(), *(fit.params[k] for k in ("omega", "arch", "garch", "df"))]

    return BenchmarkCase(
        metrics.garch_t(y),
        our_fit("garch", "y ~ 1", sample(y), family="t", read=estimates),
        [
            Python("arch", lambda m: m.arch_model(y, dist="t").fit(disp="off"), lambda f: f.params),
            R(
                "fGarch",
                "garchFit",
                sample(y),
                "garchFit(~ garch(1, 1), y, cond.dist='std', trace=FALSE)",
                "coef(result)",
            ),
        ],
    )


@workload("`compare`, every family, 3,000 returns", target=30)
def compare() -> BenchmarkCase:
    y = draws(3_000, "est", loc=0.05, scale=0.8, skew=0.1, df=4)
    # Each side tries its own list. They are compared on the families that are in both.
    in_gamlss = {
        "normal": "NO",
        "logistic": "LO",
        "t": "TF",
        "ep": "PE",
        "gt": "GT",
        "skewnormal": "SN1",
        "esn": "SN2",
        "esep": "SEP3",
        "est": "ST3",
    }
    gamlss = R(
        "gamlss",
        "fitDist",
        sample(y),
        "fitDist(y, k=0, type='realline')",
        f"-result$fits[c{tuple(in_gamlss.values())}] / 2",
    )
    skewfit_tool = Python(
        "skewfit",
        lambda m: m.compare(y),
        lambda comparison: [comparison[family].loglik for family in in_gamlss],
    )
    return BenchmarkCase(metrics.likelihood(), skewfit_tool, [gamlss])
