"""Cases as parquet: ours and the published DiffSpot schema, the hub, and generation on Ray."""
