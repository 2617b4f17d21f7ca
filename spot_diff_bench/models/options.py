"""The settings of one model."""

import json
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue, field_validator


def _not_a_flag(value: Any) -> Any:
    # A config's true and false would pass for 1 and 0.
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


Count = Annotated[int, BeforeValidator(_not_a_flag), Field(ge=1)]
Temperature = Annotated[float, BeforeValidator(_not_a_flag), Field(ge=0, allow_inf_nan=False)]
Dollars = Annotated[float, BeforeValidator(_not_a_flag), BeforeValidator(_without_sign), Field(ge=0)]
_Rate = Annotated[Dollars, Field(allow_inf_nan=False)]
Rates = Annotated[tuple[_Rate, _Rate], BeforeValidator(_two_rates)]
Name = Annotated[str, Field(min_length=1)]

MAX_CONCURRENCY = 1000
_OUR_BODY_FIELDS = {
    "messages": "the benchmark writes the messages",
    "stream": "replies are not streamed",
    "model": "use --model",
    "temperature": "use --temperature",
    "max_tokens": "use --max-tokens",
    "max_completion_tokens": "use --max-tokens",
    "reasoning_effort": "use --reasoning-effort",
}


class ModelOptions(BaseModel):
    """None means "not sent" for a sampling setting, and "the adapter's default" for the rest."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, hide_input_in_errors=True
    )

    model: Name | None = None
    temperature: Temperature | None = None
    reasoning_effort: Name | None = None
    max_tokens: Count | None = None

    base_url: Name | None = Field(default=None, repr=False)
    api_key_env: Name | None = Field(default=None, pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    """The name of the variable that holds the key."""
    headers: dict[str, str] = Field(default={}, repr=False)
    extra_body: dict[str, JsonValue] = {}
    max_tokens_field: Literal["max_tokens", "max_completion_tokens"] | None = None
    detail: Literal["auto", "low", "high", "original"] | None = None
    side_by_side: bool = False

    processor_options: dict[str, JsonValue] = {}
    dtype: Literal["float32", "bfloat16", "float16"] | None = None
    device: Name | None = None

    price: Rates | None = None
    """Dollars a million tokens: input and output."""

    concurrency: Annotated[Count, Field(le=MAX_CONCURRENCY)] | None = None
    timeout: Annotated[Temperature, Field(gt=0)] | None = None
    retries: Annotated[int, BeforeValidator(_not_a_flag), Field(ge=0, le=100)] = 8

    @field_validator("extra_body", "processor_options")
    @classmethod
    def _is_json(cls, fields: dict[str, JsonValue]) -> dict[str, JsonValue]:
        json.dumps(fields, allow_nan=False)
        return fields

    @field_validator("extra_body")
    @classmethod
    def _leaves_our_fields(cls, body: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for name in body.keys() & _OUR_BODY_FIELDS.keys():
            raise ValueError(f"it cannot set '{name}': {_OUR_BODY_FIELDS[name]}")
        return body


def flag(name: str) -> str:
    """A setting's name on the command line."""
    repeatable = {"headers": "header", "processor_options": "processor_option"}
    return "--" + repeatable.get(name, name).replace("_", "-")
