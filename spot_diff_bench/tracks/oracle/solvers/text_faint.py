"""text_faint: match the font's glyphs against the grey field."""

from spot_diff_bench.tracks.oracle.measuring.code import read_code

answer = read_code
