"""Other people's formats and tools: sheets, COCO, parquet, Ray, trainers and lmms-eval."""
