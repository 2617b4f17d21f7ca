"""Every setting of a run, once.

The flags, the keys of a YAML file, the keywords, run.json, the checks on resuming, the names of a sweep's
folders and the signature are all derived from these fields. To add a setting, add a field to the class that
says where it is recorded, and tag it with a `Setting`.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    field_validator,
    model_validator,
)

from spot_diff_bench.core.case import Coords, Registrable, track_names_in
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import fold_keys, read_yaml, validate
from spot_diff_bench.core.sending import Sending

Command: TypeAlias = Literal["run", "eyechart", "shrink", "export", "import", "open_model"]
"""The last also serves `diff --model`."""
Feature: TypeAlias = Literal[
    "calls",  # It may be slow, fail or cost money.
    "images",  # It looks at them.
    "temperature",
    "token_limit",
    "effort",
    "http",  # It has a host and a key.
    "detail",  # OpenAI's image detail.
    "chat",  # OpenAI's chat completions.
    "local",
]
"""What an adapter may have a use for. `models/registry.py` lists each adapter's."""

AUTO = "auto"
MOST_CONCURRENCY = 1000
LEAST_SIDE = 16
_MEASURING: tuple[Command, ...] = ("run", "eyechart")
_ASKING: tuple[Command, ...] = (*_MEASURING, "shrink")
_ANY_MODEL: tuple[Command, ...] = (*_ASKING, "open_model")
_ON_CASES: tuple[Command, ...] = ("run", "export", "import")
_JUDGING: tuple[Command, ...] = ("run", "import")


@dataclass(frozen=True)
class Setting:
    """The tags of one field."""

    help: str
    metavar: str | None = None
    commands: tuple[Command, ...] = _ANY_MODEL
    """Those that take it."""
    needs: Feature | None = None
    """An adapter without this feature refuses it."""
    flag: str | None = None
    """Where the flag is not the field's name, as with one that is given once for each item."""
    shapes_reply: bool = False
    """It cannot change on resuming, and a sweep puts it in the name of a model's folder."""
    may_rise: bool = False
    """On resuming it may be raised, which run.json notes."""
    signed: str | None = None
    """Its part of the signature, with {} for the value. The default value is left out."""
    shown: str | None = None
    """Its words beside a score, with {} for the value."""
    auto: bool = False
    """Unless it is given, the warm-up settles it. The field's default holds where there is no warm-up."""
    secret: bool = False
    """It may hold a key, so a name shows only its hash."""
    whole_sweep: bool = False
    """A sweep's models all share it."""


def _not_a_flag(value: Any) -> Any:
    # A file's true and false would pass for 1 and 0.
    if isinstance(value, bool):
        raise ValueError("give a number")
    return value


def _without_sign(value: Any) -> Any:
    return value.strip().removeprefix("$") if isinstance(value, str) else value


def _two_rates(value: Any) -> Any:
    rates = value.split(",") if isinstance(value, str) else value
    if not isinstance(rates, list | tuple) or len(rates) != 2:
        raise ValueError("give INPUT,OUTPUT in dollars a million tokens, such as 2.5,10")
    return rates


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _tool_names(value: Any) -> Any:
    return sorted({str(_lower(name)) for name in (value if isinstance(value, list | tuple) else [value])})


def _track_names(value: Any) -> Any:
    return track_names_in(value) if isinstance(value, str | list | tuple | Registrable) else value


def _as_list(value: Any) -> Any:
    values = value if isinstance(value, list | tuple) else [value]
    # An empty name would be the current folder, as when a shell's variable is not set.
    if any(isinstance(each, str) and not each.strip() for each in values):
        raise ValueError("give a folder")
    return values


def _is_json(fields: dict[str, JsonValue]) -> dict[str, JsonValue]:
    json.dumps(fields, allow_nan=False)
    return fields


Whole = Annotated[int, BeforeValidator(_not_a_flag)]
Count = Annotated[Whole, Field(ge=1)]
Amount = Annotated[float, BeforeValidator(_not_a_flag), Field(ge=0, allow_inf_nan=False)]
Dollars = Annotated[float, BeforeValidator(_not_a_flag), BeforeValidator(_without_sign), Field(ge=0)]
_Rate = Annotated[Dollars, Field(allow_inf_nan=False)]
Rates = Annotated[tuple[_Rate, _Rate], BeforeValidator(_two_rates)]
Name = Annotated[str, Field(min_length=1)]
HomePath = Annotated[Path, AfterValidator(Path.expanduser)]
JsonFields = Annotated[dict[str, JsonValue], AfterValidator(_is_json)]


class _Settings(BaseModel, defer_build=True):
    """The command line reads the fields to make its flags, and need not wait for their validators."""


class Sampling(_Settings):
    """How the model makes its reply. These are in run.json, and stand beside the score. None is not sent."""

    temperature: Annotated[
        Amount | None,
        Setting(
            "Sent only if given.",
            commands=(*_ANY_MODEL, "import"),
            needs="temperature",
            shapes_reply=True,
            shown="temperature {:g}",
        ),
    ] = None
    reasoning_effort: Annotated[
        Name | None,
        Setting(
            "Such as low or high. Sent only if given.",
            "LEVEL",
            (*_ANY_MODEL, "import"),
            needs="effort",
            shapes_reply=True,
            shown="reasoning {}",
        ),
    ] = None
    max_tokens: Annotated[
        Count | None,
        Setting(
            "The most tokens in a reply, reasoning included.",
            commands=(*_ANY_MODEL, "import"),
            needs="token_limit",
            may_rise=True,
            shown="max {:,} tokens",
        ),
    ] = None
    detail: Annotated[
        Literal["auto", "low", "high", "original"] | None,
        Setting("OpenAI's image detail.", needs="detail", shapes_reply=True, shown="detail {}"),
    ] = None
    processor_options: Annotated[
        JsonFields,
        Setting(
            "For a local model's image processor. Repeatable.",
            "NAME=VALUE",
            needs="local",
            flag="processor_option",
            shapes_reply=True,
        ),
    ] = {}
    dtype: Annotated[
        Literal["float32", "bfloat16", "float16"] | None,
        Setting(
            "A local model's precision.  [default: float32 on a CPU, the checkpoint's on a GPU]",
            needs="local",
            shapes_reply=True,
            shown="{}",
        ),
    ] = None


class ModelSettings(Sampling):
    """All that run.json records of a model, or of a judge."""

    extra_body: Annotated[
        JsonFields,
        Setting("More fields for each request.", "JSON", needs="http", shapes_reply=True, secret=True),
    ] = {}
    price: Annotated[
        Rates | None,
        Setting("Dollars a million tokens.  [default: the list price]", "INPUT,OUTPUT", needs="calls"),
    ] = None


class Signed(_Settings):
    """How cases are put to the model. These are in run.json, and in the score's signature."""

    coords: Annotated[
        Coords,
        Setting(
            "The convention in which boxes and points are asked for.  [default: auto; pixel in an export]",
            commands=(*_ON_CASES, "eyechart", "shrink"),
            shapes_reply=True,
            signed="coords:{}",
            auto=True,
        ),
    ] = "pixel"
    circular: Annotated[
        bool,
        Setting(
            "Ask a multiple choice in each rotation of its options.",
            commands=_ON_CASES,
            shapes_reply=True,
            signed="circular:yes",
        ),
    ] = False
    side_by_side: Annotated[
        bool,
        Setting(
            "Send each pair as one image.  [default: only if the server loses one of two]",
            needs="images",
            shapes_reply=True,
            signed="pairs:side-by-side",
            shown="pairs side by side",
            auto=True,
        ),
    ] = False
    wording: Annotated[
        Literal["standard", "plain"],
        Setting(
            "plain asks in short words for the bare answer.  [default: auto; standard in an export]",
            commands=(*_ON_CASES, "eyechart", "shrink"),
            shapes_reply=True,
            signed="wording:{}",
            shown="{} wording",
            auto=True,
        ),
    ] = "standard"
    protocol: Annotated[
        Literal["structured", "open"],
        Setting(
            "open asks for a free description, which a judge reads.  [default: structured]",
            commands=_ON_CASES,
            shapes_reply=True,
            signed="protocol:{}",
        ),
    ] = "structured"
    max_side: Annotated[
        Annotated[Whole, Field(ge=LEAST_SIDE)] | None,
        Setting(
            "Shrink each image to this longer side as it is sent.",
            "PX",
            _MEASURING,
            shapes_reply=True,
            signed="max-side:{}",
            shown="at most {:,} px",
        ),
    ] = None
    jpeg_quality: Annotated[
        Annotated[Count, Field(le=100)] | None,
        Setting(
            "Send each image as a JPEG of this quality, from 1 to 100.",
            "Q",
            _MEASURING,
            shapes_reply=True,
            signed="jpeg:{}",
            shown="JPEG quality {}",
        ),
    ] = None

    @property
    def sending(self) -> Sending:
        return Sending(self.max_side, self.jpeg_quality)


class AskingSettings(Signed):
    """All that run.json records of how the cases were asked."""

    tools: Annotated[
        list[Literal["diff"]],
        BeforeValidator(_tool_names),
        Setting(
            "Put the model behind a computed diff on two-image tracks.",
            commands=("run",),
            shapes_reply=True,
        ),
    ] = []
    repeats: Annotated[
        Count, Field(le=1000), Setting("Ask each case N times.  [default: 1]", "N", _ON_CASES, may_rise=True)
    ] = 1
    max_cost: Annotated[
        Dollars | None,
        Setting("The most that the folder may cost, across resumes.", "DOLLARS", _ASKING, whole_sweep=True),
    ] = None


_OUR_BODY_FIELDS = {
    "messages": "the benchmark writes the messages",
    "stream": "replies are not streamed",
    "model": "use --model",
    "temperature": "use --temperature",
    "max_tokens": "use --max-tokens",
    "max_completion_tokens": "use --max-tokens",
    "max_output_tokens": "use --max-tokens",
    "reasoning_effort": "use --reasoning-effort",
}


class RunConfig(ModelSettings, AskingSettings):
    """What the user asks for. The fields that are declared here are not recorded."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, hide_input_in_errors=True
    )

    adapter: Annotated[
        Name | Callable[..., Any] | None,
        Setting(
            "openai, openai_responses, anthropic, local, pixel_oracle, blind, human, or package.module:name.",
            "NAME",
        ),
    ] = None
    model: Annotated[
        Name | None,
        Setting("The model's id at its provider, or a local model's folder.", "ID", (*_ANY_MODEL, "import")),
    ] = None
    out: Annotated[HomePath | None, Setting("The run's folder.", "DIR", _ASKING, whole_sweep=True)] = None

    # The cases

    dataset: Annotated[
        Name | Path | None,
        Setting(
            "Cases in place of a split: a folder, a parquet file or hf:owner/name.",
            "PATH",
            (*_ON_CASES, "shrink"),
            whole_sweep=True,
        ),
    ] = None
    split: Annotated[
        Name | None,
        BeforeValidator(_lower),
        Setting("lite, standard or hard.  [default: lite]", "NAME", _ON_CASES, whole_sweep=True),
    ] = None
    tracks: Annotated[
        tuple[Name, ...],
        BeforeValidator(_track_names),
        Setting(
            "Only this track. An eye chart also takes a series, as in text_read:Chinese. Repeatable.",
            "NAME",
            (*_ON_CASES, "eyechart", "shrink"),
            flag="track",
            whole_sweep=True,
        ),
    ] = ()
    limit: Annotated[
        Count | None,
        Setting("Only the first N cases of each track.", "N", (*_ON_CASES, "shrink"), whole_sweep=True),
    ] = None
    prompt_file: Annotated[
        HomePath | None, Setting("Your own prompt for the open protocol.", "FILE", _ON_CASES)
    ] = None
    probe: Annotated[
        bool,
        Setting(
            "Warm up on a few easy cases, which settle what is left on auto.  [default: on]", commands=_ASKING
        ),
    ] = True

    # An eye chart

    images: Annotated[
        tuple[HomePath, ...],
        BeforeValidator(_as_list),
        Setting(
            "Real images with no labels: a folder, pack:pages, pack:photos or pack:documents. Repeatable.",
            "DIR",
            ("eyechart", "shrink"),
            flag="images",
            whole_sweep=True,
        ),
    ] = ()
    calls: Annotated[
        Whole | None,
        Setting(
            "Most calls for each limit, from 12 up.  [default: 40, or 12 with several probes on an image]",
            "N",
            ("eyechart",),
            whole_sweep=True,
        ),
    ] = None
    seed: Annotated[
        Whole | None,
        Setting("It is recorded.  [default: a random one]", commands=("eyechart",), whole_sweep=True),
    ] = None
    form: Annotated[
        Literal["standard", "simple"],
        Setting(
            "auto gives a track's simple form, or one probe at a time, to a model that is lost without."
            "  [default: auto]",
            commands=("eyechart",),
            shapes_reply=True,
            auto=True,
        ),
    ] = "standard"
    success: Annotated[
        Annotated[Amount, Field(ge=0.5, le=0.9)] | None,
        Setting(
            "0.9 gathers the levels where the model is right 9 times in 10.  [default: 0.5]",
            "SHARE",
            ("eyechart",),
            shapes_reply=True,
        ),
    ] = None

    # A search for the least that can be sent

    question: Annotated[Name | None, Setting("What to ask of each of --images.", "TEXT", ("shrink",))] = None
    max_loss: Annotated[
        Amount,
        Field(gt=0, lt=1),
        Setting("The share of the answers that may be lost.  [default: 0.05]", "SHARE", ("shrink",)),
    ] = 0.05

    # Reaching the model

    base_url: Annotated[
        Name | None,
        Field(repr=False),
        Setting(
            "The API's address.  [default: $OPENAI_BASE_URL or $ANTHROPIC_BASE_URL]",
            "URL",
            needs="http",
            secret=True,
        ),
    ] = None
    api_key_env: Annotated[
        Annotated[Name, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")] | None,
        Setting(
            "The variable that holds the key.  "
            "[default: OPENAI_API_KEY or ANTHROPIC_API_KEY, for its own endpoint only]",
            "NAME",
            needs="http",
        ),
    ] = None
    headers: Annotated[
        dict[str, str],
        Field(repr=False),
        Setting(
            "Another header; ${VAR} reads a variable. Repeatable.",
            "'NAME: VALUE'",
            needs="http",
            flag="header",
            secret=True,
        ),
    ] = {}
    max_tokens_field: Annotated[
        Literal["max_tokens", "max_completion_tokens"] | None,
        Setting("The token limit's name in the request.  [default: found by trying]", needs="chat"),
    ] = None
    device: Annotated[
        Name | None, Setting("For a local model.  [default: the GPU, if there is one]", "NAME", needs="local")
    ] = None
    concurrency: Annotated[
        Annotated[Count, Field(le=MOST_CONCURRENCY)] | None,
        Setting("The most calls at a time.  [default: 8 for an API]", needs="calls"),
    ] = None
    timeout: Annotated[
        Annotated[Amount, Field(gt=0)] | None,
        Setting("The deadline of one attempt.  [default: 600]", "SECONDS", needs="calls"),
    ] = None
    retries: Annotated[
        Whole,
        Field(ge=0, le=100),
        Setting("Further attempts after a failure that may pass.  [default: 8]", needs="calls"),
    ] = 8
    batch: Annotated[
        bool,
        Setting("Use OpenAI's or Anthropic's batch API: half the price, within a day.", commands=("run",)),
    ] = False
    wait: Annotated[
        bool, Setting("--no-wait submits or collects what it can, and leaves.", commands=("run",))
    ] = True
    batch_size: Annotated[
        Count | None, Setting("The most requests in the provider's queue at a time.", "N", ("run",))
    ] = None

    # The judge of the open protocol. judge_NAME is the judge's setting NAME.

    judge_model: Annotated[
        Name | None, Setting("Any OpenAI-compatible model. Its key is $JUDGE_API_KEY.", "ID", _JUDGING)
    ] = None
    judge_base_url: Annotated[
        Name | None,
        Field(repr=False),
        Setting("The judge's API.  [default: the model's]", "URL", _JUDGING, secret=True),
    ] = None
    judge_prompt_file: Annotated[
        HomePath | None, Setting("Your own prompt for the judge.", "FILE", _JUDGING)
    ] = None
    judge_temperature: Annotated[Amount | None, Setting("Sent only if given.", commands=_JUDGING)] = None
    judge_reasoning_effort: Annotated[Name | None, Setting("Sent only if given.", "LEVEL", _JUDGING)] = None
    judge_max_tokens: Annotated[
        Count | None, Setting("The most tokens in a verdict, reasoning included.", commands=_JUDGING)
    ] = None
    judge_price: Annotated[Rates | None, Setting("Dollars a million tokens.", "INPUT,OUTPUT", _JUDGING)] = (
        None
    )
    judge_extra_body: Annotated[
        JsonFields, Setting("More fields for each request to the judge.", "JSON", _JUDGING, secret=True)
    ] = {}

    @model_validator(mode="before")
    @classmethod
    def _choices_in_any_case(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A setting that is "auto" is dropped, so that it counts as not given."""
        auto = {name for name, setting in settings_of(cls) if setting.auto}
        given = {name: _lower(value) if choices_of(name) else value for name, value in given.items()}
        return {name: value for name, value in given.items() if not (name in auto and _lower(value) == AUTO)}

    @field_validator("adapter", mode="before")
    @classmethod
    def _adapter_in_any_case(cls, value: Any) -> Any:
        # Letter case matters in a user's own adapter, package.module:name.
        return value if ":" in str(value) else _lower(value)

    @field_validator("extra_body", "judge_extra_body")
    @classmethod
    def _leaves_our_fields(cls, body: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for name in body.keys() & _OUR_BODY_FIELDS.keys():
            raise ValueError(f"it cannot set '{name}': {_OUR_BODY_FIELDS[name]}")
        return body

    def is_auto(self, name: str) -> bool:
        """Whether the user left this setting to the warm-up."""
        return name not in self.model_fields_set

    def changed(self) -> list[str]:
        """The settings that differ from their defaults."""
        return list(self.model_dump(exclude_defaults=True))

    def replaced(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


def settings_of(record: type[BaseModel] = RunConfig) -> Iterator[tuple[str, Setting]]:
    """Each setting of one of the classes above, with its tags."""
    for name, field in record.model_fields.items():
        yield from ((name, tags) for tags in field.metadata if isinstance(tags, Setting))


SETTINGS = dict(settings_of())
_FIELD_OF_FLAG = {setting.flag: name for name, setting in SETTINGS.items() if setting.flag}


def types_of(name: str) -> list[Any]:
    """A setting's type and each type inside it, outermost first."""
    found = [RunConfig.model_fields[name].annotation]
    for each in found:
        found += get_args(each)[:1] if get_origin(each) is Annotated else get_args(each)
    return found


def choices_of(name: str) -> tuple[str, ...]:
    """The words that a setting takes. Empty if it takes any value."""
    if name not in SETTINGS:
        return ()
    return next((get_args(each) for each in types_of(name) if get_origin(each) is Literal), ())


def flag(name: str) -> str:
    """A setting's name on the command line."""
    spelt = SETTINGS[name].flag if name in SETTINGS else None
    return "--" + (spelt or name).replace("_", "-")


def read_config(command: Command, given: Mapping[str, Any], file: Path | str | None = None) -> RunConfig:
    """The file's settings, overridden by those given. None counts as not given."""
    settings = known_settings(given, "The settings")
    if file is not None:
        written = known_settings(read_yaml(Path(file).expanduser()), str(file))
        validate(RunConfig, written, str(file))
        # Either one chooses the cases, so a flag for one replaces both.
        replaced = ("dataset", "split") if settings.keys() & {"dataset", "split"} else ()
        settings = {name: value for name, value in written.items() if name not in replaced} | settings
    return checked_config(command, settings, "The settings")


def known_settings(settings: Mapping[str, Any], where: str) -> dict[str, Any]:
    """By their fields' names, from any spelling of those or of the flags."""
    known: dict[str, Any] = {}
    for name, value in by_field_names(settings, where).items():
        if name.endswith("api_key"):
            raise InputError(f"{where}: keys come from the environment. Name the variable with api_key_env.")
        if name == "dry_run":
            raise InputError(f"{where}: dry_run is no setting. Give the flag --dry-run, or call `estimate`.")
        if name not in SETTINGS:
            near = get_close_matches(name, SETTINGS, 1)
            hint = f"Did you mean '{near[0]}'?" if near else "`spot_diff_bench run --help` lists them."
            raise InputError(f"{where}: there is no setting '{name}'. {hint}")
        if value is not None:
            known[name] = value
    return known


def by_field_names(record: Mapping[Any, Any], where: str) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for spelt, value in fold_keys(record, where).items():
        if (name := _FIELD_OF_FLAG.get(spelt, spelt)) in named:
            raise InputError(f"{where} gives '{name}' twice. Keep one.")
        named[name] = value
    return named


def checked_config(command: Command, settings: Mapping[str, Any], where: str) -> RunConfig:
    """It refuses settings that the command has no use for, and those that do not go together."""
    config = validate(RunConfig, dict(settings), where)
    changed = config.changed()
    if command == "eyechart" and config.batch:
        raise InputError(
            "An eye chart cannot use --batch: each round's levels depend on the last round's replies, and a "
            "batch may take a day. Leave it out, or use `run --split hard --batch`."
        )
    if unused := [flag(name) for name in changed if command not in SETTINGS[name].commands]:
        raise InputError(f"`{command}` has no use for {', '.join(unused)}. Leave that out.")
    if config.protocol == "open" and config.judge_model is None and command != "export":
        raise InputError("--protocol open needs a judge. Give --judge-model.")
    for name in changed:
        if config.protocol != "open" and (name.startswith("judge_") or name == "prompt_file"):
            raise InputError(
                f"{flag(name)} belongs to the open protocol. Add --protocol open, or leave it out."
            )
    if not config.batch and (config.batch_size or not config.wait):
        raise InputError(f"{'--batch-size' if config.wait else '--no-wait'} belongs to --batch. Add that.")
    if config.batch and config.tools:
        raise InputError(
            "--tools diff cannot go in a batch: its second call depends on the first one's reply."
        )
    if config.sending and config.tools:
        raise InputError(
            "--tools diff measures the full images and sends close-ups of them, so it cannot go with "
            "--max-side or --jpeg-quality."
        )
    if config.side_by_side and config.tools:
        raise InputError(
            "--side-by-side is for a server that takes one image, and --tools diff sends several."
        )
    return config
