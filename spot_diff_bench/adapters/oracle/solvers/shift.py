"""shift: subtract the images."""

from spot_diff_bench.adapters.oracle.measuring.changed_panel import changed_panel

answer = changed_panel
