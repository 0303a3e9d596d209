"""A (1+1) evolution strategy with the one-fifth success rule and preselection by a surrogate."""

import gasurr

MUTANT_COUNT = 20


class EvolutionStrategy:
    uses_surrogate = True
    default_options = {"step_size": 0.2}

    def propose(self, search: gasurr.Search) -> None:
        state, parent = search.state, search.get_trial(search.population[0])
        if state:  # the step size is stable at one success in five
            factor = 1.5 ** -0.25 if parent.id == state["parent_id"] else 1.5
            state["step_size"] = min(state["step_size"] * factor, 1)
        else:
            state["step_size"] = search.options["step_size"]
        state["parent_id"] = parent.id
        # A discrete variable needs a step of about one level to change at all.
        sds = [max(state["step_size"], 0.5 / count if count else 0)
               for count in search.level_counts]
        for _ in range(search.requested_count):
            mutants = [[min(max(x + sd * search.draw_normal(), 0), 1)
                        for x, sd in zip(parent.x, sds)] for _ in range(MUTANT_COUNT)]
            scores = search.score_points(mutants)
            search.add_point(mutants[scores.index(max(scores))])


if __name__ == "__main__":
    config = {"objective": {"builtin": "goldstein"}, "strategy": "es", "budget": 60, "seed": 1}
    with gasurr.Study(config, strategies={"es": EvolutionStrategy()}, in_memory=True) as study:
        print(study.run()["best"])
