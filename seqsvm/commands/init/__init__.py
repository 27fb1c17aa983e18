"""`seqsvm init`: looking at data and writing a pipeline for it."""
