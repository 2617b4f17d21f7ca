"""Our rows and rewards in the trainers' own code: `make test-models` for TRL, and `make test-verl`."""

import os
import subprocess
import sys
from itertools import islice

import pytest

from spot_diff_bench import export, gold_reply, stream
from tests.support.docs import block
from tests.support.facts import pixel_hash

SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
ONE_OF_TWO_PROCESSES = """
import sys
from itertools import islice
import torch.distributed
from spot_diff_bench import Curriculum, gold_reply, trl_row

rank = int(sys.argv[1])
torch.distributed.init_process_group("gloo", f"file://{sys.argv[2]}", rank=rank, world_size=2)
curriculum = Curriculum(["relative_size"], seed=1)
for case in islice(curriculum, 8):
    reply = gold_reply(case) if rank else "No idea."
    assert curriculum.trl_reward(completions=[reply], case=[trl_row(case)["case"]]) == [rank]
    print(case.digest())
torch.distributed.destroy_process_group()
"""


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CI", "1")  # TRL then reports nothing about its use.
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "datasets")
    monkeypatch.setattr("datasets.config.HF_UPDATE_DOWNLOAD_COUNTS", False)


def logged(trainer, name):
    return [step[name] for step in trainer.state.log_history if name in step]


@pytest.mark.models
def test_the_example_trains_smolvlm_by_sft_and_then_by_grpo(cli):
    from datasets import load_dataset
    from trl import GRPOConfig, GRPOTrainer

    from spot_diff_bench import trl_reward

    assert cli(*block("docs/training.md", "--format sft").commands()[-1][1:]).exit_code == 0
    exec(block("docs/training.md", "SFTTrainer(").text, names := {})
    sft, grpo, processor = names["sft"], names["grpo"], names["processor"]

    row = sft.train_dataset[0]
    labels = sft.data_collator([row])["labels"][0]
    assert processor.decode(labels[labels != -100], skip_special_tokens=True).strip() == gold_reply(row)
    assert min(logged(sft, "grad_norm")) > 0
    # GRPO has a gradient only where the replies to one case earned different rewards.
    assert max(logged(grpo, "rewards/trl_reward/mean")) > 0 and max(logged(grpo, "grad_norm")) > 0
    assert names["curriculum"].limits

    # An exported file, with a pair of images and boxes.
    export("pairs", "trl", tracks=["change_spot"], n=1, coords="norm1000")
    smaller = names["small"] | {"max_steps": 1, "per_device_train_batch_size": 2}
    config = GRPOConfig("pairs-run", num_generations=2, max_completion_length=2, **smaller)
    pairs = GRPOTrainer(
        grpo.model, trl_reward, config, load_dataset("pairs", split="train"), processing_class=processor
    )
    pairs.train()
    assert logged(pairs, "rewards/trl_reward/mean") == [0]


@pytest.mark.models
def test_processes_with_different_rewards_go_on_to_the_same_cases(tmp_path):
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    commands = [[sys.executable, "-c", ONE_OF_TWO_PROCESSES, rank, tmp_path / "store"] for rank in "01"]
    processes = [subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) for command in commands]
    first, second = (process.communicate(timeout=300)[0].splitlines()[-8:] for process in processes)
    assert [process.returncode for process in processes] == [0, 0]
    assert first == second and len(set(first)) == 8


@pytest.mark.external
def test_verl_loads_the_rows_and_the_reward_with_the_documented_settings():
    from omegaconf import OmegaConf
    from transformers import AutoProcessor
    from verl.trainer.ppo.reward import get_custom_reward_fn
    from verl.utils.dataset.rl_dataset import RLHFDataset

    fresh = {"seed": 1, "levels": {"change_spot": [64], "count": [5]}, "coords": "norm1000"}
    export("verl-data", "verl", n=2, **fresh)
    config = OmegaConf.from_dotlist(block("docs/training.md", "custom_reward_function").text.split())
    config.data.filter_overlong_prompts_workers = None
    processor = AutoProcessor.from_pretrained(SMOLVLM, do_image_splitting=False)
    # It measures each prompt with the processor, and drops any row that it cannot.
    dataset = RLHFDataset(config.data.train_files, processor.tokenizer, config.data, processor)
    reward = get_custom_reward_fn(config)

    assert len(dataset) == 4
    for index, case in enumerate(islice(stream(**fresh), 4)):
        row = dataset[index]
        parts = row["raw_prompt"][0]["content"]
        assert [pixel_hash(part["image"]) for part in parts[1::2]] == [each.digest for each in case.images]
        assert parts[-1]["text"] == case.prompt
        given = {name: row[name] for name in ("data_source", "extra_info")}
        truth = row["reward_model"]["ground_truth"]
        rewards = [reward(solution_str=text, ground_truth=truth, **given) for text in (gold_reply(case), "?")]
        assert rewards == [1, 0]
