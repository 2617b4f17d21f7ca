"""One model of a sweep, which can be asked a part of its work at a time."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from spot_diff_bench.api.charting import DEFAULT_CALLS, estimate_eyechart, eyechart
from spot_diff_bench.api.running import answerable
from spot_diff_bench.api.scoring import score
from spot_diff_bench.core.case import Case
from spot_diff_bench.models.money.budget import Budget
from spot_diff_bench.runs.asking.estimate import Estimate, estimate_plan
from spot_diff_bench.runs.asking.runner import run_plan
from spot_diff_bench.runs.planning.plan import Plan, new_plan, with_cases
from spot_diff_bench.runs.steering import ROUND
from spot_diff_bench.runs.sweeping.config import Listed
from spot_diff_bench.scoring.thresholds import LEAST_CLUSTERS
from spot_diff_bench.stored.folder import earlier_run, open_folder
from spot_diff_bench.stored.records import CapStop
from spot_diff_bench.stored.run import SCORE_FILE, SETTINGS_FILE, read_settings
from spot_diff_bench.tracks import track_of


class Entrant(ABC):
    least_step: float
    """The smallest share of its work that can be asked."""

    def __init__(self, listed: Listed, folder: Path, cases: Sequence[Case] = ()) -> None:
        self.name, self.folder, self.batch = listed.name, folder, listed.settings.batch
        self._listed, self._cases = listed, cases
        self.problem: str | None = None
        """Why it is asked no more."""

    @abstractmethod
    def estimate(self) -> Estimate:
        """Of all that it has still to ask."""

    @abstractmethod
    def ask(self, share: float, budget: Budget | None) -> None:
        """Until this share of its work has been asked."""

    def record_stop(self, stop: CapStop | None) -> None:
        if (self.folder / SETTINGS_FILE).exists() and read_settings(self.folder).stopped_at_cap != stop:
            with open_folder(self.folder) as folder:
                folder.save_settings(read_settings(self.folder).model_copy(update={"stopped_at_cap": stop}))
                (self.folder / SCORE_FILE).unlink(missing_ok=True)

    def write_score(self) -> None:
        """Asking removes the earlier score, so one that is there is up to date."""
        found = earlier_run(self.folder)
        if found and found.cases and found.responses and not (self.folder / SCORE_FILE).exists():
            with open_folder(self.folder):
                score(self.folder, cases=self._cases)


class RunEntrant(Entrant):
    def __init__(self, listed: Listed, folder: Path, cases: Sequence[Case]) -> None:
        self._blank = new_plan(listed.settings, listed.adapter)
        kept = answerable(self._blank, map(track_of, cases))
        super().__init__(listed, folder, [case for case in cases if track_of(case) in kept])
        self.least_step = 1 / len(cases)
        self._passed = 0

    def estimate(self) -> Estimate:
        return estimate_plan(self._plan())

    def ask(self, share: float, budget: Budget | None) -> None:
        with open_folder(self.folder) as folder:
            plan = self._plan()
            # The tracks take turns in this order, which is the same for every model.
            order = list(dict.fromkeys(job.case.id for job in plan.jobs))
            start, self._passed = self._passed, math.ceil(round(share * len(order), 6))
            due = set(order[start : self._passed])
            part = replace(plan, to_ask=[job for job in plan.to_ask if job.case.id in due])
            run_plan(part, folder, budget, quiet=True)

    def _plan(self) -> Plan:
        return with_cases(self._blank, self._cases, earlier_run(self.folder))


class ChartEntrant(Entrant):
    def __init__(self, listed: Listed, folder: Path, calls: int | None, seed: int) -> None:
        super().__init__(listed, folder)
        self._calls, self._seed = calls or DEFAULT_CALLS, seed
        self.least_step = ROUND / self._calls
        self._passed = 0

    def estimate(self) -> Estimate:
        adapter, options = self._listed.adapter, self._listed.options
        return estimate_eyechart(adapter, self.folder, calls=self._calls, seed=self._seed, **options)

    def ask(self, share: float, budget: Budget | None) -> None:
        calls = min(max(math.ceil(round(share / self.least_step, 6)) * ROUND, LEAST_CLUSTERS), self._calls)
        if calls > self._passed:
            self._passed, adapter, options = calls, self._listed.adapter, self._listed.options
            eyechart(adapter, self.folder, calls=calls, seed=self._seed, budget=budget, **options)
