"""A real model through `local`. `make test-models` runs these; they download 500 MB once."""

import json

import pytest

from spot_diff_bench import InputError, load_dataset, run
from spot_diff_bench.stored.run import read_run
from tests.support.running import small_cases

pytestmark = pytest.mark.models

SMOLVLM = {"model": "HuggingFaceTB/SmolVLM-256M-Instruct", "processor_options": {"do_image_splitting": False}}


def test_smolvlm_names_a_large_patch_once_its_cap_is_raised(tmp_path):
    largest = max(load_dataset(tracks=["color"]), key=lambda case: (case.level, case.truth == "green"))

    capped = run("local", [largest], tmp_path, max_tokens=1, **SMOLVLM)
    assert capped.tracks["color"].status["truncated"] == 1
    # One tile of 64 tokens and the prompt: the processor option took effect.
    assert 64 < capped.usage.input_tokens < 400

    raised = run("local", [largest], tmp_path, max_tokens=40, **SMOLVLM)
    assert raised.tracks["color"].score == 1, read_run(tmp_path).responses


def test_the_precision_is_used_shown_and_binds_the_run(tmp_path, cli, monkeypatch):
    import torch

    seen, linear = set(), torch.nn.functional.linear
    monkeypatch.setattr(torch.nn.functional, "linear", lambda *args: seen.add(args[1].dtype) or linear(*args))
    options = SMOLVLM | {"out": tmp_path, "tracks": ["color"], "limit": 1, "max_tokens": 2}
    run("local", dtype="bfloat16", **options)
    assert seen == {torch.bfloat16}
    assert {"do_image_splitting=false", "bfloat16"} <= set(cli("score", tmp_path).output.split())
    with pytest.raises(InputError, match="--dtype was bfloat16 and is now not set"):
        run("local", **options)


def test_a_misspelt_processor_option_is_refused(tmp_path):
    options = SMOLVLM | {"processor_options": {"do_image_spliting": False}}
    with pytest.raises(InputError, match="do_image_splitting"):
        run("local", out=tmp_path, tracks=["color"], limit=1, **options)


def test_a_repositorys_own_code_is_never_run(tmp_path, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda prompt: "y")
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    classes = {"AutoConfig": "own.Config", "AutoProcessor": "own.Processor"}
    for name in ("config.json", "preprocessor_config.json"):
        (tmp_path / name).write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    with pytest.raises(InputError, match="never run"):
        run("local", small_cases(1), tmp_path / "out", model=str(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_a_checkpoints_repetition_penalty_is_off(tmp_path, monkeypatch):
    import transformers

    load, penalised = transformers.AutoModelForImageTextToText.from_pretrained, []

    def with_a_penalty(*arguments, **options):
        model = load(*arguments, **options)
        model.generation_config.repetition_penalty = 2.0
        return model

    monkeypatch.setattr(transformers.AutoModelForImageTextToText, "from_pretrained", with_a_penalty)
    monkeypatch.setattr(
        transformers.RepetitionPenaltyLogitsProcessor,
        "__call__",
        lambda self, tokens, scores: penalised.append(self) or scores,
    )
    assert run("local", small_cases(1), tmp_path, max_tokens=1, **SMOLVLM).complete
    assert not penalised
