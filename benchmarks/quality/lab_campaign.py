"""Measures the best yield of 10 rounds of 5 experiments through `ask` and `tell`."""

import statistics

from benchmarks.common.lab_problems import ARYLATION_HELP, load_arylations
from benchmarks.common.options import Options, create_parser, parse_options, resolve_path
from benchmarks.common.study import Study, create_study


def measure_campaigns(study: Study, options: Options) -> None:
    table = load_arylations(study, options.arylations)
    *names, output = list(table[0])[:6]
    yields = {tuple(row[name] for name in names): float(row[output]) for row in table}
    for strategy in ["auto", "random"]:
        best_yields = []
        for seed in range(1, options.limit_count(31) + 1):
            arguments = ["--out", f"{strategy}{seed}", "--seed", seed,
                         "--set", f"strategy={strategy}"]
            for _ in range(10):
                study.tell_rows([{**row, "yield": yields[tuple(row[name] for name in names)]}
                                 for row in study.run_csv("ask", "-n", 5, *arguments)], *arguments)
            best_yields.append(max(float(row["yield"])
                                   for row in study.run_csv("export", *arguments)))
        quartiles = ", ".join(f"{value:.2f}" for value in statistics.quantiles(best_yields))
        print(f"10 rounds of 5, {strategy}: quartiles of the best yield {quartiles}; "
              f"{sum(best >= 99 for best in best_yields)} of {len(best_yields)} seeds reach 99")


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("arylations", type=resolve_path, help=ARYLATION_HELP)
    options = parse_options(parser)
    with create_study(options.program) as study:
        measure_campaigns(study, options)


if __name__ == "__main__":
    main()
