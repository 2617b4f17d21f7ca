"""Our tracks as tasks of other evaluation harnesses. Exported lmms-eval tasks name `lmms_task` by path."""
