"""What the user asks of a run, from flags, keyword arguments or a YAML file."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, JsonValue, field_validator

from spot_diff_bench.core.case import Coords
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import fold_keys, read_yaml, validate
from spot_diff_bench.models.hosted.endpoint import ambient_headers
from spot_diff_bench.models.options import Count, Dollars, ModelOptions, Name, Rates, Temperature, flag
from spot_diff_bench.tracks import split_names

JUDGE_KEY_VARIABLE = "JUDGE_API_KEY"
FLAG_SPELLINGS = {"track": "tracks", "header": "headers", "processor_option": "processor_options"}


class RunOptions(ModelOptions):
    adapter: Name | None = None
    out: Path | None = None
    dataset: Name | Path | None = None
    split: Name | None = None
    tracks: tuple[Name, ...] = ()
    limit: Count | None = None
    repeats: Count = Field(default=1, le=1000)

    coords: Coords = "pixel"
    circular: bool = False
    tools: tuple[Literal["diff"], ...] = ()
    probe: bool = True
    max_cost: Dollars | None = None
    batch: bool = False
    wait: bool = True
    batch_size: Count | None = None

    protocol: Literal["structured", "open"] = "structured"
    prompt_file: Path | None = None
    judge_model: Name | None = None
    judge_base_url: Name | None = Field(default=None, repr=False)
    judge_prompt_file: Path | None = None
    judge_temperature: Temperature | None = None
    judge_reasoning_effort: Name | None = None
    judge_max_tokens: Count | None = None
    judge_price: Rates | None = None
    judge_extra_body: dict[str, JsonValue] = Field(default_factory=dict)

    @field_validator("tracks", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return split_names(value) if isinstance(value, str | list | tuple) else value

    @field_validator("tools", mode="before")
    @classmethod
    def _tool_names(cls, value: Any) -> Any:
        return [_lower(name) for name in value] if isinstance(value, list | tuple) else [_lower(value)]

    @field_validator(
        "adapter", "split", "coords", "protocol", "detail", "dtype", "max_tokens_field", mode="before"
    )
    @classmethod
    def _in_any_case(cls, value: Any) -> Any:
        # Letter case matters in a user's own adapter, package.module:name.
        return value if ":" in str(value) else _lower(value)

    @field_validator("out", "prompt_file", "judge_prompt_file")
    @classmethod
    def _from_home(cls, path: Path | None) -> Path | None:
        return path and path.expanduser()

    def of_model(self) -> ModelOptions:
        return ModelOptions(**{name: getattr(self, name) for name in ModelOptions.model_fields})

    def of_judge(self, own_key: bool) -> ModelOptions:
        """The judge shares the model's endpoint and key only when it was given no endpoint of its own."""
        shared = self.judge_base_url is None and self.adapter in ("openai", "openai_responses")
        settings = {name: getattr(self, name) for name in ("base_url", "api_key_env", "headers") if shared}
        if self.judge_base_url:
            settings["base_url"] = self.judge_base_url
            key = f"Bearer ${{{JUDGE_KEY_VARIABLE}}}" if own_key else ""
            settings["headers"] = {
                name: key if name.lower() == "authorization" else "" for name in ambient_headers("openai")
            }
        if own_key or self.judge_base_url:
            settings["api_key_env"] = JUDGE_KEY_VARIABLE
        for name in ("model", "temperature", "reasoning_effort", "max_tokens", "extra_body", "price"):
            settings[name] = getattr(self, f"judge_{name}")
        for name in ("concurrency", "timeout", "retries"):
            settings[name] = getattr(self, name)
        return validate(ModelOptions, settings, "The judge's settings")


def gather_options(config: Path | str | None, given: Mapping[str, Any]) -> RunOptions:
    """The file's settings, overridden by those given. None counts as not given."""
    where = "The run's settings"
    options = validate(RunOptions, with_config(config, _known(given, where)), where)
    _check_protocol(options)
    _check_batch(options)
    if options.side_by_side and options.tools:
        raise InputError(
            "--side-by-side is for a server that takes one image, and --tools diff sends several."
        )
    return options


def with_config(config: Path | str | None, given: dict[str, Any], also: Sequence[str] = ()) -> dict[str, Any]:
    """What is given, and the file's settings for the rest. `also` names a command's own settings."""
    if config is None:
        return given
    written = fold_keys(read_yaml(Path(config).expanduser()), str(config))
    given = {name: written.pop(name) for name in also if name in written} | given
    from_file = _known(written, str(config))
    validate(RunOptions, from_file, str(config))
    # Either one chooses the cases, so a flag for one replaces both.
    replaced = ("dataset", "split") if given.keys() & {"dataset", "split"} else ()
    return {name: value for name, value in from_file.items() if name not in replaced} | given


def refuse_others(options: Mapping[str, Any], takes: Sequence[str], subject: str) -> None:
    if unused := [name for name, value in options.items() if value is not None and name not in takes]:
        raise InputError(f"{subject} has no use for {', '.join(map(flag, unused))}. Leave that out.")


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _known(settings: Mapping[str, Any], where: str) -> dict[str, Any]:
    known: dict[str, Any] = {}
    for spelt, value in fold_keys(settings, where).items():
        name = FLAG_SPELLINGS.get(spelt, spelt)
        if name.endswith("api_key"):
            raise InputError(f"{where}: keys come from the environment. Name the variable with api_key_env.")
        if name == "dry_run":
            raise InputError(f"{where}: dry_run is no setting. Give the flag --dry-run, or call `estimate`.")
        if name not in RunOptions.model_fields:
            near = get_close_matches(name, RunOptions.model_fields, 1)
            hint = f"Did you mean '{near[0]}'?" if near else "`spot_diff_bench run --help` lists them."
            raise InputError(f"{where}: there is no setting '{name}'. {hint}")
        if name in known:
            raise InputError(f"{where} gives '{name}' twice. Keep one.")
        if value is not None:
            known[name] = value
    return known


def _check_batch(options: RunOptions) -> None:
    if not options.batch and (options.batch_size or not options.wait):
        raise InputError(f"{'--batch-size' if options.wait else '--no-wait'} belongs to --batch. Add that.")
    if options.batch and options.tools:
        raise InputError(
            "--tools diff cannot go in a batch: its second call depends on the first one's reply."
        )


def _check_protocol(options: RunOptions) -> None:
    if options.protocol == "open":
        if options.judge_model is None:
            raise InputError("--protocol open needs a judge. Give --judge-model.")
        return
    for name in options.model_dump(exclude_defaults=True):
        if name.startswith("judge_") or name == "prompt_file":
            raise InputError(
                f"{flag(name)} belongs to the open protocol. Add --protocol open, or leave it out."
            )
