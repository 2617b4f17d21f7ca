"""What a run folder has spent, read from its files, and the caps that it is under."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, Field

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import read_json, validate, write_json
from spot_diff_bench.models.money.budget import Account, Budget
from spot_diff_bench.models.money.prices import Price, cost_of, find_price
from spot_diff_bench.runs.planning.plan import Plan
from spot_diff_bench.stored.folder import earlier_run
from spot_diff_bench.stored.run import StoredRun

UNBILLED_FILE = "unbilled.json"


class _Unbilled(BaseModel):
    """What calls under a cap may have cost whose bill is in no other file, as after a kill or a timeout."""

    dollars: float = Field(ge=0, allow_inf_nan=False)


def shared_budget(max_cost: float, folders: Iterable[str | Path] = ()) -> Budget:
    """One cap for several runs, which take it as `budget=`. What these folders have spent counts at once."""
    if isinstance(max_cost, bool) or not isinstance(max_cost, int | float) or not max_cost >= 0:
        raise InputError(f"A budget must be a number of dollars from 0 up, not {max_cost!r}.")
    budget = Budget(max_cost)
    for folder in (Path(name).expanduser() for name in folders):
        if found := earlier_run(folder):
            budget.count(folder.resolve(), _stored_account(found))
    return budget


def account_of(plan: Plan) -> Account:
    """Calls that were made with no price count at the plan's."""
    found = plan.earlier or plan.replaced
    if found is None:
        return Account()
    return _stored_account(found, find_price(plan.model), find_price(plan.judge) if plan.judge else None)


def open_account(plan: Plan, folder: Path, shared: Budget | None) -> Account:
    own = None if plan.settings.max_cost is None else Budget(plan.settings.max_cost)
    if not (own or shared):
        return Account()
    account = account_of(plan)
    if plan.replaced and (probe := plan.replaced.settings.probe) and probe.usage.cost:
        # The settings that record this bill are about to be replaced.
        account.settle(-probe.usage.cost, lost=probe.usage.cost)
    account.budgets = [budget for budget in (own, shared) if budget]
    for budget in account.budgets:
        budget.count(folder.resolve(), account)

    def save(dollars: float) -> None:
        if dollars := round(dollars, 9):
            write_json(folder / UNBILLED_FILE, {"dollars": dollars})
        else:
            (folder / UNBILLED_FILE).unlink(missing_ok=True)

    account.save = save
    return account


def _stored_account(run: StoredRun, model: Price | None = None, judge: Price | None = None) -> Account:
    billed = [cost_of(line.usage, model) for line in run.model_calls]
    billed += [cost_of(line.usage, judge) for line in run.judge_calls]
    path = run.folder / UNBILLED_FILE
    lost = validate(_Unbilled, read_json(path), str(path)).dollars if path.exists() else 0.0
    return Account(sum(filter(None, billed), 0.0), lost, sum(batch.pledged for batch in run.batches))
