"""What a screenshot check in CI needs: settings by file, baselines, and an assertion for tests."""
