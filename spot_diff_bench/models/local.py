"""`local`: a Hugging Face image-text model, run greedily through transformers."""

import sys
import threading
from typing import Any

from spot_diff_bench.core.case import Question, Reply, Usage
from spot_diff_bench.core.config import RunConfig
from spot_diff_bench.core.errors import InputError, require_extra
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.models.base import Adapter, CallFailed, encodable
from spot_diff_bench.models.callables import describe, in_thread

# A checkpoint's generation_config.json may set any of these, and they would apply with no record.
_GREEDY = {
    "do_sample": False,
    "num_beams": 1,
    "repetition_penalty": 1.0,
    "encoder_repetition_penalty": 1.0,
    "no_repeat_ngram_size": 0,
    "encoder_no_repeat_ngram_size": 0,
    "penalty_alpha": None,
    "guidance_scale": None,
    "exponential_decay_length_penalty": None,
    "min_length": 0,
    "min_new_tokens": None,
}


class LocalModel(Adapter):
    concurrency = 1
    timeout = None

    def __init__(self, options: RunConfig) -> None:
        self._torch = require_extra("torch", "local")
        transformers = require_extra("transformers", "local")
        self._busy = threading.Lock()
        if not sys.stderr.isatty():
            transformers.logging.disable_progress_bar()
        try:
            device = self._torch.device(options.device or self._best_device())
            self._processor = transformers.AutoProcessor.from_pretrained(
                options.model, trust_remote_code=False
            )
            self._set_processor_options(options.processor_options)
            # Most CPUs emulate half precision, many times slower.
            dtype = options.dtype or ("float32" if device.type == "cpu" else "auto")
            model = transformers.AutoModelForImageTextToText.from_pretrained(
                options.model, dtype=dtype, trust_remote_code=False
            )
            self._model = model.to(device).eval()
        except InputError:
            raise
        except Exception as error:
            if "trust_remote_code" in str(error):
                raise InputError(
                    f"'{options.model}' needs code from its own repository, which is never run here. "
                    "Serve it yourself and use --adapter openai, or write an adapter."
                ) from error
            raise InputError(
                f"Cannot load '{options.model}': {describe(error)} "
                "Give --model the Hugging Face id or the folder of an image-text model."
            ) from error

    async def ask(self, question: Question, max_tokens: int | None) -> Reply:
        abandoned = threading.Event()
        try:
            return await in_thread(lambda: self._generate(question, max_tokens, abandoned))
        except Exception as error:
            raise CallFailed(describe(error)) from error
        finally:
            abandoned.set()

    async def close(self) -> None:
        # Leaving the interpreter while torch is at work aborts the process.
        with self._busy:
            del self._model

    def _best_device(self) -> str:
        if self._torch.cuda.is_available():
            return "cuda"
        return "mps" if self._torch.backends.mps.is_available() else "cpu"

    def _set_processor_options(self, options: dict[str, Any]) -> None:
        """transformers ignores a misspelt option, and the run would record a setting that it never had."""
        self._processor_options = options
        images = getattr(self._processor, "image_processor", None)
        if images is None:
            raise ValueError("it has no image processor.")
        known = {*images.to_dict(), *getattr(getattr(images, "valid_kwargs", None), "__annotations__", ())}
        for name in options.keys() - known:
            listed = ", ".join(sorted(option for option in known if not option.startswith("_")))
            raise InputError(f"This model's image processor has no option '{name}'. It has: {listed}.")

    def _generate(self, question: Question, max_tokens: int | None, abandoned: threading.Event) -> Reply:
        content = [
            {"type": "text", "text": encodable(part)}
            if isinstance(part, str)
            else {"type": "image", "image": decode_png(part)}
            for part in question.parts()
        ]
        with self._busy, self._torch.inference_mode():
            inputs = self._processor.apply_chat_template(
                [{"role": "user", "content": content}],
                add_generation_prompt=True,
                tokenize=True,
                return_dict=True,
                return_tensors="pt",
                processor_kwargs=dict(self._processor_options),
            ).to(self._model.device, self._model.dtype)
            output = self._model.generate(
                **inputs,
                **_GREEDY,
                max_new_tokens=max_tokens,
                stopping_criteria=[lambda *_, **__: abandoned.is_set()],
            )[0]
            sent = inputs["input_ids"].shape[1]
            tokens = (output[1:] if self._model.config.is_encoder_decoder else output[sent:]).tolist()
            ends = self._model.generation_config.eos_token_id
            ended = tokens[-1] in (ends if isinstance(ends, list) else [ends])
            text = self._processor.decode(tokens, skip_special_tokens=True)
        return Reply(
            text,
            "length" if len(tokens) == max_tokens and not ended else "stop",
            Usage(sent, len(tokens)),
        )
