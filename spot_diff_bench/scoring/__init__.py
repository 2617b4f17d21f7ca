"""From stored replies to numbers: track summaries, the index, intervals, thresholds, comparison."""
