# The public names. `__init__.py` reads this file, and needs its imports to be relative.

from .answers import parse_reply as parse_reply
from .api.cases import audit as audit
from .api.cases import load_dataset as load_dataset
from .api.cases import verify as verify
from .api.checking import assert_no_worse as assert_no_worse
from .api.exchange import export as export
from .api.exchange import import_replies as import_replies
from .api.generating import generate as generate
from .api.reporting import report as report
from .api.reviewing import review_pairs as review_pairs
from .api.running import estimate as estimate
from .api.running import eyechart as eyechart
from .api.running import give_up as give_up
from .api.running import run as run
from .api.scoring import compare as compare
from .api.scoring import composite_index as composite_index
from .api.scoring import rank as rank
from .api.scoring import score as score
from .api.scoring import tables as tables
from .api.sweeps import estimate_sweep as estimate_sweep
from .api.sweeps import sweep as sweep
from .core.case import Case as Case
from .core.case import Question as Question
from .core.case import Reply as Reply
from .core.case import Usage as Usage
from .core.errors import BenchError as BenchError
from .core.errors import InputError as InputError
from .diff import diff_images as diff_images
from .diff.ci.baselines import assert_same_image as assert_same_image
from .interop.sheets import import_cases as import_cases
from .interop.stream import Curriculum as Curriculum
from .interop.stream import stream as stream
from .interop.trainers import gold_reply as gold_reply
from .interop.trainers import score_reply as score_reply
from .interop.trainers import sft_row as sft_row
from .interop.trainers import trl_reward as trl_reward
from .interop.trainers import trl_row as trl_row
from .interop.trainers import verl_reward as verl_reward
from .models.base import BatchPending as BatchPending
from .models.base import CallFailed as CallFailed
from .models.base import StopRun as StopRun
from .models.base import TryAgain as TryAgain
from .models.model import open_model as open_model
from .scoring.model import Score as Score

__version__: str
