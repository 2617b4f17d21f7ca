"""The tracks of users' own cases, one for each kind of answer. `import-cases` makes their cases."""

from spot_diff_bench.tracks.own.places import OwnBoxes, OwnPoint
from spot_diff_bench.tracks.own.words import OwnChoice, OwnNumber, OwnText, OwnYesNo

OWN_CHOICE = OwnChoice()
OWN_YES_NO = OwnYesNo()
OWN_NUMBER = OwnNumber()
OWN_TEXT = OwnText()
OWN_BOXES = OwnBoxes()
OWN_POINT = OwnPoint()
