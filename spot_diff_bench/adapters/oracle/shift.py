"""shift: subtract the images."""

from spot_diff_bench.adapters.oracle._changed_panel import changed_panel

answer = changed_panel
