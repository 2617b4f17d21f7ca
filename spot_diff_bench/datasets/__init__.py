"""Cases on disk: made, stored, loaded and held against the freeze. parquet/ does the same in shards."""
