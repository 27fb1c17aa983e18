"""The one forecast that `check` shows and `run` keeps to."""

import time
from collections.abc import Collection
from dataclasses import dataclass

from seqsvm.core import memory
from seqsvm.core.memory import format_size
from seqsvm.core.wording import duration
from seqsvm.training.experiment import Experiment
from seqsvm.training.forecast.peak import phases_of, refuse_beyond_budget, saved_bytes
from seqsvm.training.forecast.seconds import Cost, time_reporting, time_training

_LONG_RUN = 60  # seconds


@dataclass(frozen=True)
class Forecast:
    peak: int
    """Resident bytes of the whole process."""
    spent: float
    """The seconds that reading, the kernel search, the features and planning took."""
    costs: list[Cost]
    """Of what is left."""

    @property
    def seconds(self) -> float:
        return self.spent + self.seconds_after(())

    def seconds_after(self, models: Collection[str]) -> float:
        """What is left once the models of these names have been trained."""
        return sum(cost.seconds for cost in self.costs if cost.done_with not in models)

    def about_memory(self) -> str:
        return (
            f"The run needs about {format_size(self.peak)}, and may use up to {format_size(memory.budget())}."
        )

    def about_time(self) -> list[str]:
        sentences = [f"It should take about {duration(self.seconds)} in all."]
        if self.seconds_after(()) >= _LONG_RUN:
            most = max(self.costs, key=lambda cost: cost.seconds)
            sentences.append(
                f"The costliest part is {most.title}, at about {duration(most.seconds)}; "
                f"for a quicker run, {most.remedy}."
            )
        return sentences


def refuse_if_too_large(experiment: Experiment) -> None:
    """With the true figure, if the run cannot be kept within the budget."""
    refuse_beyond_budget(phases_of(experiment.models, experiment.results, experiment.scores))


def forecast_of(experiment: Experiment, started: float, peak_before: int) -> Forecast:
    """The run `started` at that `time.perf_counter`, when the process's peak was `peak_before`."""
    models, results, scores = experiment.models, experiment.results, experiment.scores
    saved = sum(saved_bytes(model, results) for model in models)
    costs = time_training(models, results, time.perf_counter() - started)
    costs.append(time_reporting(scores.tested, scores.kept, saved))
    to_come = min(max(phase.most for phase in phases_of(models, results, scores)), memory.budget())
    so_far = memory.peak() if memory.peak() > peak_before else 0
    return Forecast(max(to_come, so_far), time.perf_counter() - started, costs)
