task: spot_diff_custom_norm1000
dataset_path: parquet
dataset_kwargs:
  data_files:
    test: test.parquet
test_split: test
output_type: generate_until
generation_kwargs:
  max_new_tokens: 4096
  temperature: 0
  until: []
reasoning_tags: none
doc_to_visual: !function 'spot_diff_bench.harnesses.lmms_task.doc_to_visual'
doc_to_text: !function 'spot_diff_bench.harnesses.lmms_task.doc_to_text'
doc_to_messages: !function 'spot_diff_bench.harnesses.lmms_task.doc_to_messages'
doc_to_target: !function 'spot_diff_bench.harnesses.lmms_task.doc_to_target'
process_results: !function 'spot_diff_bench.harnesses.lmms_task.process_results'
metric_list:
- metric: own_choice
  aggregation: !function 'spot_diff_bench.harnesses.lmms_task.track_score'
  higher_is_better: true
- metric: own_yes_no
  aggregation: !function 'spot_diff_bench.harnesses.lmms_task.track_score'
  higher_is_better: true
- metric: own_number
  aggregation: !function 'spot_diff_bench.harnesses.lmms_task.track_score'
  higher_is_better: true
- metric: own_text
  aggregation: !function 'spot_diff_bench.harnesses.lmms_task.track_score'
  higher_is_better: true
- metric: own_boxes
  aggregation: !function 'spot_diff_bench.harnesses.lmms_task.track_score'
  higher_is_better: true
- metric: own_point
  aggregation: !function 'spot_diff_bench.harnesses.lmms_task.track_score'
  higher_is_better: true
- metric: failed_calls
  aggregation: !function 'spot_diff_bench.harnesses.lmms_task.failed_calls'
  higher_is_better: false
metadata:
  version: 0.1.0
  signature: version:0.1.0|split:custom(not-frozen)|data:4e42de7464cd|coords:norm1000
