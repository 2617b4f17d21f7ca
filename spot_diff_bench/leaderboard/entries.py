"""An entry on disk: `runs/<slug>/`, with the score, the settings and the raw replies."""

import re
from pathlib import Path

from pydantic import BaseModel, Field
from rich.console import Console

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import (
    FORMAT,
    atomic_output,
    read_json,
    to_json,
    validate,
    write_json,
    write_whole,
)
from spot_diff_bench.datasets.freeze import Freeze
from spot_diff_bench.reports.privacy import (
    own_secrets,
    public_reply,
    public_settings,
    public_value,
)
from spot_diff_bench.reports.terminal.page import Page, figure
from spot_diff_bench.reports.words import with_aid
from spot_diff_bench.runs.opening import ENTRY_FILE, RUNS_FOLDER, entry_as_run, shipped_entries
from spot_diff_bench.runs.replaying import replay_draws
from spot_diff_bench.runs.staircase import read_steps, write_steps
from spot_diff_bench.scoring.index import DEFAULT_PROFILE
from spot_diff_bench.scoring.model import Score
from spot_diff_bench.scoring.scorer import score_run
from spot_diff_bench.stored.records import Response
from spot_diff_bench.stored.run import (
    RESPONSES_FILE,
    SCORE_FILE,
    SETTINGS_FILE,
    TRIALS_FILE,
    StoredRun,
)

ENTRY_FILES = (ENTRY_FILE, SCORE_FILE, SETTINGS_FILE, RESPONSES_FILE)
CHART_ENTRY_FILES = (*ENTRY_FILES, TRIALS_FILE)
SLUG = re.compile(r"[a-z0-9](?:[a-z0-9._-]{0,62}[a-z0-9])?")
SLUG_RULE = "up to 64 lower-case letters, digits, and '.', '_' or '-' between them"


class Listing(BaseModel, extra="forbid"):
    """entry.json: what the submitter says of a run."""

    format: int = FORMAT
    baseline: bool = False
    """It is no vision-language model, and stands with the baselines."""
    note: str = Field(default="", max_length=300)


def add_entry(
    run: StoredRun, root: Path, slug: str, listing: Listing, freeze: Freeze, *, model: str | None, force: bool
) -> Path:
    if not SLUG.fullmatch(slug):
        raise InputError(f"The slug {slug!r} cannot name an entry. Use {SLUG_RULE}, as in 'grok-4.5'.")
    folder = root / RUNS_FOLDER / slug
    if folder.exists() and not force:
        raise InputError(f"{folder} exists. Choose another slug, or replace it with --force.")
    identity = freeze.identify(run.cases)
    score = score_run(run, identity).score
    if reason := why_not_ranked(score):
        raise InputError(f"{run.folder} cannot go on the leaderboard: {reason}")
    if run.doubled:
        raise InputError(f"{run.folder} answers {run.doubled[0].case_id} twice. Delete the later line.")
    steps = read_steps(run.folder)
    if run.settings.eyechart:
        try:
            replay_draws(run.settings.eyechart, steps)
        except InputError as error:
            raise InputError(f"{run.folder} cannot go on the leaderboard: {error}") from None

    secrets = own_secrets(run.settings)
    named = (
        run.settings.model_copy(update={"model": model.strip()}) if model and model.strip() else run.settings
    )
    settings = public_settings(named, secrets)
    graded = {case.id for case in run.cases}
    responses = [
        _public_response(run.responses[key], secrets)
        for key in sorted(run.responses)
        if key.case_id in graded and key.repeat < settings.repeats
    ]
    published = score_run(entry_as_run(folder, settings, run.cases, responses), identity).score
    if published.tracks != score.tracks:
        raise InputError(
            f"A reply in {run.folder} holds a key, a private URL or a local path, and would score otherwise "
            "without it. Delete that line of responses.jsonl, and run the same command to ask again."
        )

    with atomic_output(folder, replace=force) as draft:
        write_json(draft / ENTRY_FILE, public_value(listing.model_dump(), secrets))
        write_json(draft / SETTINGS_FILE, settings.model_dump())
        write_json(draft / SCORE_FILE, published.model_dump())
        lines = (to_json(response.model_dump(exclude_defaults=True)) + "\n" for response in responses)
        write_whole(draft / RESPONSES_FILE, "".join(lines))
        if settings.eyechart:
            write_steps(draft, steps)
    return folder


def why_not_ranked(score: Score) -> str | None:
    if not score.dataset.frozen and not score.eyechart:
        others = ", ".join(name for name, track in score.tracks.items() if not track.frozen)
        return f"its cases of {others} are not a whole frozen set. Run a split, with no --limit."
    if not score.complete:
        return "some cases got no reply. The same run command asks those again."
    if score.variant.sending:
        return "Under --max-side or --jpeg-quality the model sees other pixels. Run it without them."
    if score.variant.circular or score.variant.protocol != "structured" or score.variant.judge:
        return "--circular and --protocol open change the task. Run it without them."
    return None


def _public_response(response: Response, secrets: list[str]) -> Response:
    # A model's private reasoning is bulky, and no part of its score.
    return Response(
        **response.key._asdict(),
        reply=public_reply(response.reply or "", secrets),
        finish_reason=response.finish_reason and public_reply(response.finish_reason, secrets),
        usage=response.usage,
        seconds=response.seconds,
        max_tokens=response.max_tokens,
        calls=response.calls,
        cost_source=response.cost_source and public_value(response.cost_source, secrets),
    )


def print_entries(console: Console | None = None) -> None:
    scores = {
        f"board:{slug}": validate(Score, read_json(folder / SCORE_FILE), str(folder / SCORE_FILE))
        for slug, folder in shipped_entries().items()
    }
    rows = [
        [name, score.dataset.split, figure(score.vpi[DEFAULT_PROFILE]), with_aid(score.model, score)]
        for name, score in sorted(scores.items(), key=lambda item: item[1].dataset.split)
    ]
    page = Page(console)
    page.table(["entry", "split", "VPI", "model"], rows, left=(0, 1, 3), wrap=(3,))
    page.line()
    page.line(("Set your run beside one of its split: spot_diff_bench compare RUN board:NAME", "dim"))
