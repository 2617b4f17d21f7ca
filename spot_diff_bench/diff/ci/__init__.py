"""What a screenshot check in CI needs: settings by file, baselines, and reports that other tools read."""
