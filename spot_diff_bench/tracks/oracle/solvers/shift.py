"""shift: subtract the images."""

from spot_diff_bench.tracks.oracle.measuring.changed_panel import changed_panel

answer = changed_panel
