"""A surrogate by inverse distance weighting (Shepard's method).

Its standard deviation is the distance to the nearest training row.
"""

import math

import gasurr


class InverseDistance:
    def __init__(self, power: float = 3) -> None:
        self.power = power

    def fit(self, x: list[list[float]], y: list[float]) -> None:
        self.rows, self.targets = x, y

    def predict(self, x: list[list[float]]) -> tuple[list[float], list[float]]:
        means, sds = [], []
        for point in x:
            distances = [math.dist(point, row) for row in self.rows]
            weights = [math.hypot(distance, 1e-9) ** -self.power for distance in distances]
            means.append(sum(w * y for w, y in zip(weights, self.targets)) / sum(weights))
            sds.append(min(distances))
        return means, sds


if __name__ == "__main__":
    config = {"objective": {"builtin": "goldstein"}, "budget": 60, "seed": 1,
              "strategy": {"name": "individual", "surrogate": "idw"}}
    with gasurr.Study(config, surrogates={"idw": InverseDistance()}, in_memory=True) as study:
        print(study.run()["best"])
