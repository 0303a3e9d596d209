"""Measures the surrogates' accuracy and CPU time beside scikit-learn's, on one core.

    ninja -C build benchmarks/quality/surrogates/driver{,-scalar}
    python3 -m benchmarks.quality.surrogates.measure BUILDING1_DIRECTORY [SECTION...]

The directory holds building1-train.csv and building1-test.csv. Needs scikit-learn and pandas.
"""

import subprocess
import sys
import time
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from threadpoolctl import threadpool_limits

from benchmarks.common.process import ROOT

DRIVERS = ROOT / "build/benchmarks/quality/surrogates"
MODELS = ("rbf-glm", "rbf-dscl", "gp", "forest")


@dataclass
class Dataset:
    """Encoded rows and targets. The first `train_count` rows are the training set."""

    name: str
    train_count: int
    levels: list[int]  # 0 for a continuous feature
    rows: Any
    y: Any

    def encode_one_hot(self) -> Any:
        columns = zip(self.rows.T, self.levels)
        return np.column_stack([np.eye(n)[c.astype(int)] if n else c for c, n in columns])


def sample_valero(train_count: int, seed: int = 2027) -> Dataset:
    def g(a: Any, b: Any) -> Any:
        r = 100 * np.hypot(a, b)
        return 100 - r + 50 * np.sin(r) / np.sqrt(r * r + 0.001)

    random, count = np.random.default_rng(seed), train_count + 2000
    x1, x2, x3, x4, x5 = fractions = random.dirichlet(np.ones(5), count).T
    support, promoter = random.integers(5, size=count), random.integers(4, size=count)
    a = 0.6 * g(x1 - 0.35, x2 - 0.35) + 0.75 * g(x1 - 0.1, x2 - 0.1) + g(x1 - 0.35, x2 - 0.1)
    b = 0.4 * g(x2 - 0.1, x3 - 0.3)
    c = 5 + 25 * (1 - np.sqrt(1 + (x3 - 0.3) ** 2 + (x4 - 0.15) ** 2 + (x5 - 0.1) ** 2))
    y = (a + b * c) * np.array([0.88, 0.94, 1, 0.82, 0.76])[support]
    y *= np.array([0.92, 0.97, 1, 0.86])[promoter]
    rows = np.column_stack([*fractions, support, promoter])
    return Dataset("Valero", train_count, [0] * 5 + [5, 4], rows, y)


def load_building1(directory: Path) -> Dataset:
    train, test = (pd.read_csv(directory / f"building1-{part}.csv") for part in ("train", "test"))
    table = pd.concat([train, test])
    continuous = table.drop(columns=["weekday", "half", "energy"])
    continuous = (continuous - continuous.min()) / (continuous.max() - continuous.min())
    categories = [pd.factorize(table[name])[0] for name in ("weekday", "half")]
    rows = np.column_stack([continuous, *categories])
    return Dataset("building1", len(train), [0] * 6 + [7, 2], rows, table.energy.to_numpy())


# The test RMSE, the coverage of the 95% interval, and the CPU seconds to fit and predict.
Metrics = tuple[float, float, float]


def measure_gasurr(
    data: Dataset, model: str, fit_count: int, *options: str, driver: str = "driver"
) -> Metrics:
    test_count = len(data.y) - data.train_count
    counts = [data.train_count, test_count, len(data.levels), data.levels.count(0)]
    numbers = np.concatenate([counts, data.levels, data.rows.ravel(), data.y])
    command = [str(DRIVERS / driver), model, str(fit_count), *options]
    output = subprocess.check_output(command, input=numbers.tobytes())
    rmse, coverage, fit, predict = map(float, output.split())
    return rmse, coverage, fit + predict


def measure_sklearn(data: Dataset, model: Any, **predict_options: bool) -> Metrics:
    x, n = data.encode_one_hot(), data.train_count
    start = time.process_time()
    predicted = model.fit(x[:n], data.y[:n]).predict(x[n:], **predict_options)
    seconds = time.process_time() - start
    mean = predicted[0] if predict_options else predicted
    return np.sqrt(np.mean((mean - data.y[n:]) ** 2)), np.nan, seconds


def measure_sklearn_forest(data: Dataset, seed: int) -> Metrics:
    return measure_sklearn(data, RandomForestRegressor(100, random_state=seed))


def measure_sklearn_gp(data: Dataset) -> Metrics:
    scales = np.ones(data.encode_one_hot().shape[1])
    kernel = ConstantKernel() * Matern(scales, nu=2.5) + WhiteKernel(0.01)
    model = GaussianProcessRegressor(kernel, normalize_y=True)
    return measure_sklearn(data, model, return_std=True)


def print_row(data: Dataset, label: str, *metrics: Metrics) -> None:
    rmse, coverage, seconds = np.mean(metrics, axis=0)
    percentage = "" if np.isnan(coverage) else f"{coverage:.0%}"
    prefix = f"{data.name:10} {data.train_count:6} {label:28}"
    print(f"{prefix} {rmse:9.4g} {percentage:>8} {seconds:9.4f}")


def run_accuracy(datasets: list[Dataset]) -> None:
    for data in datasets:
        for model in MODELS:
            print_row(data, model, measure_gasurr(data, model, 10))
        forests = (measure_sklearn_forest(data, seed) for seed in range(3))
        print_row(data, "scikit-learn forest", *forests)


def run_peers(_: list[Dataset]) -> None:
    """Small training sets have a high variance, so ten are sampled."""
    small_samples = [sample_valero(100, seed) for seed in range(2027, 2037)]
    for samples in (small_samples, [sample_valero(1000)]):
        print_row(samples[0], "gp", *(measure_gasurr(data, "gp", 3) for data in samples))
        print_row(samples[0], "scikit-learn gp", *map(measure_sklearn_gp, samples))
        print_row(samples[0], "forest", *(measure_gasurr(data, "forest", 3) for data in samples))
        forests = (measure_sklearn_forest(data, seed) for data in samples for seed in range(3))
        print_row(samples[0], "scikit-learn forest", *forests)


def run_scalar(datasets: list[Dataset]) -> None:
    """The two builds are interleaved, so that both run under the same load."""
    for model in MODELS[:2]:
        builds = ("driver", "driver-scalar")
        repeats = [
            [measure_gasurr(datasets[0], model, 2, driver=build) for build in builds]
            for _ in range(3)
        ]
        print_row(datasets[0], model, *(repeat[0] for repeat in repeats))
        print_row(datasets[0], f"{model} scalar", *(repeat[1] for repeat in repeats))


def run_keys(datasets: list[Dataset]) -> None:
    for data in datasets:
        for model in MODELS[:2]:
            for criterion in ("aic", "bic"):
                metrics = measure_gasurr(data, model, 3, "criterion", criterion)
                print_row(data, f"{model} {criterion}", metrics)
            for s_min in ("50", "10000"):
                metrics = measure_gasurr(data, model, 3, "s_min", s_min)
                print_row(data, f"{model} s_min={s_min}", metrics)


def run_size(_: list[Dataset]) -> None:
    data = sample_valero(20000)
    for model in MODELS:
        print_row(data, model, measure_gasurr(data, model, 1))
    print_row(data, "scikit-learn forest", measure_sklearn_forest(data, 0))


def main() -> None:
    warnings.simplefilter("ignore")
    datasets = [sample_valero(2000), load_building1(Path(sys.argv[1]))]
    print(f"{'data':10} {'rows':>6} {'model':28} {'test RMSE':9} {'coverage':>8} {'CPU s':>9}")
    with threadpool_limits(1):
        for section in (run_accuracy, run_peers, run_scalar, run_keys, run_size):
            name = section.__name__.removeprefix("run_")
            if name in sys.argv[2:] or not sys.argv[2:]:
                print(f"\n# {name}", flush=True)
                section(datasets)


if __name__ == "__main__":
    main()
