"""Other people's formats and tools: sheets, COCO, parquet, Ray and trainers."""
