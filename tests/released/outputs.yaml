# What each command of outputs.py wrote in the first release (commit 7f4d9cc).
# This record is never regenerated: if a test fails against it, mend the code.
# A table has its columns, a document the keys at each path, and any other file null.
commands:
  run multiclass.yaml --out runs/multiclass:
    config.yaml:
      .: [data, features, kernels, evaluation, seed]
      .data: &same7 [train, kind, task, format, encoding, delimiter, quote, header, columns]
      .data.columns: [content, label, id, group]
      .features: [counts, tfidf]
      .features.counts: &same3 [type=words, type, ngrams, lowercase, min_length, digits, symbols, stop_words,
        stem, min_df, max_df, max_terms]
      .features.tfidf: [type=tfidf, type, input, tf, idf, normalize]
      .kernels: [kernel]
      .kernels.kernel: [type=linear, type, input]
      .evaluation: [folds, inner_folds, group_similar]
      .models.svm: &same9 [type=svm, type, input, class_weight, multiclass, solver, tol, title, probabilities,
        tune]
      .models.nb: &same10 [type=naive_bayes, type, input, distribution, select, title, tune]
      .models.knn: [type=knn, type, input, weights, title, tune]
      .models.tree: &same4 [type=tree, type, input, select, min_leaf, max_depth, seed, title]
    groups.tsv: [id, group]
    metrics.json: &same13
      .: [format, data, models, comparison, leakage]
      .data: [train, test, categories, task]
      .models: [svm, nb, knn, tree]
      .models.*: &same11 [accuracy, mcc, micro, macro, categories, log_loss, brier, folds, kept, converged,
        tuned, intervals]
      .models.*.micro: &same1 [break_even, precision, recall, f1, mcc, roc_auc, roc50, break_even_per_category]
      .models.*.macro: [break_even, precision, recall, f1, mcc, roc_auc, roc50]
      .models.*.categories.*: &same5 [support, break_even, precision, recall, f1, mcc, roc_auc, roc50]
      .models.*.folds[]: &same16 [name, train, test, accuracy, mcc, micro, macro, log_loss, brier]
      .models.*.folds[].micro: *same1
      .models.*.folds[].macro: [break_even, precision, recall, f1, mcc, roc_auc, roc50]
      .models.*.tuned: [C, smoothing, k]
      .models.*.intervals: [accuracy, macro.f1]
      .comparison: [resampled, units, resamples, confidence, figures]
      .comparison.figures: [accuracy, macro.f1]
      .comparison.figures.accuracy: [best, others]
      .comparison.figures.accuracy.others.*: [lead, interval, p_value, significant]
      .comparison.figures.macro.f1: [best, others]
      .comparison.figures.macro.f1.others.*: [lead, interval, p_value, significant]
      .leakage: [measure, threshold, checked, duplicates, near_duplicates]
    models/knn.seqsvm: null
    models/nb.seqsvm: null
    models/svm.seqsvm: null
    models/tree.seqsvm: null
    report.html: null
    report.md: null
    run.json: &same6
      .: [format, pipeline, started, seconds, timings, cache, threads, memory_budget, versions, inputs, warnings,
        files]
    scores/knn.tsv: &same2 [id, fold, truth, label, 'score:farm', 'score:money', 'score:sea']
    scores/nb.tsv: *same2
    scores/svm.tsv: *same2
    scores/tree.tsv: *same2
  run multilabel.yaml --out runs/multilabel:
    config.yaml:
      .: [data, features, kernels, evaluation, seed]
      .data: [train, kind, task, format, encoding, delimiter, quote, header, columns, labels]
      .data.columns: [content, label, id]
      .data.labels: [separator]
      .features: [counts, tfidf]
      .features.counts: *same3
      .features.tfidf: [type=tfidf, type, input, tf, idf, normalize]
      .kernels: [kernel]
      .kernels.kernel: [type=linear, type, input]
      .evaluation: [folds, inner_folds, group_similar]
      .models.svm: [type=svm, type, input, class_weight, multiclass, solver, tol, title, probabilities, threshold,
        tune]
      .models.nb: [type=naive_bayes, type, input, distribution, select, title, threshold, tune]
      .models.knn: [type=knn, type, input, weights, title, threshold, tune]
      .models.tree: *same4
    metrics.json:
      .: [format, data, models, comparison, leakage]
      .data: [train, test, categories, task]
      .models: [svm, nb, knn, tree]
      .models.*: [accuracy, micro, macro, categories, log_loss, brier, folds, kept, converged, tuned, intervals]
      .models.*.micro: *same1
      .models.*.macro: [break_even, precision, recall, f1, mcc, roc_auc, roc50]
      .models.*.categories.*: *same5
      .models.*.folds[]: [name, train, test, accuracy, micro, macro, log_loss, brier]
      .models.*.folds[].micro: *same1
      .models.*.folds[].macro: [break_even, precision, recall, f1, mcc, roc_auc, roc50]
      .models.*.tuned: [C, smoothing, k]
      .models.*.intervals: [micro.break_even, micro.f1, macro.f1]
      .comparison: [resampled, units, resamples, confidence, figures]
      .comparison.figures: [micro.break_even, micro.f1, macro.f1]
      .comparison.figures.micro.break_even: [best, others]
      .comparison.figures.micro.break_even.others.*: [lead, interval, p_value, significant]
      .comparison.figures.micro.f1: [best, others]
      .comparison.figures.micro.f1.others.*: [lead, interval, p_value, significant]
      .comparison.figures.macro.f1: [best, others]
      .comparison.figures.macro.f1.others.*: [lead, interval, p_value, significant]
      .leakage: [measure, threshold, checked, duplicates, near_duplicates]
    models/knn.seqsvm: null
    models/nb.seqsvm: null
    models/svm.seqsvm: null
    models/tree.seqsvm: null
    report.html: null
    report.md: null
    run.json: *same6
    scores/knn.tsv: *same2
    scores/nb.tsv: *same2
    scores/svm.tsv: *same2
    scores/tree.tsv: *same2
  run regression.yaml --out runs/regression:
    config.yaml:
      .: [data, features, kernels, evaluation, seed]
      .data: *same7
      .data.columns: [content, label, id]
      .features: [counts, tfidf]
      .features.counts: *same3
      .features.tfidf: [type=tfidf, type, input, tf, idf, normalize]
      .kernels: [kernel]
      .kernels.kernel: [type=linear, type, input]
      .evaluation: [folds, inner_folds, group_similar]
      .models.svm: [type=svr, type, input, tol, relative, title, tune]
      .models.knn: [type=knn, type, input, weights, title, tune]
      .models.tree: *same4
    metrics.json:
      .: [format, data, models, comparison, leakage]
      .data: [train, test, categories, task]
      .models: [svm, knn, tree]
      .models.*: &same18 [rmse, mae, r2, spearman, folds, kept, converged, tuned, intervals]
      .models.*.folds[]: [name, train, test, rmse, mae, r2, spearman]
      .models.*.tuned: [C, epsilon, k]
      .models.*.intervals: [rmse, mae, r2]
      .comparison: [resampled, units, resamples, confidence, figures]
      .comparison.figures: [rmse, mae, r2]
      .comparison.figures.rmse: [best, others]
      .comparison.figures.rmse.others.*: [lead, interval, p_value, significant]
      .comparison.figures.mae: [best, others]
      .comparison.figures.mae.others.*: [lead, interval, p_value, significant]
      .comparison.figures.r2: [best, others]
      .comparison.figures.r2.others.*: [lead, interval, p_value, significant]
      .leakage: [measure, threshold, checked, duplicates, near_duplicates]
    models/knn.seqsvm: null
    models/svm.seqsvm: null
    models/tree.seqsvm: null
    report.html: null
    report.md: null
    run.json: *same6
    scores/knn.tsv: [id, fold, truth, label, 'score:value']
    scores/svm.tsv: [id, fold, truth, label, 'score:value']
    scores/tree.tsv: [id, fold, truth, label, 'score:value']
  run clustering.yaml --out runs/clustering:
    config.yaml:
      .: [data, features, kernels, evaluation, seed]
      .data: *same7
      .data.columns: [content, label, id]
      .features: [counts, tfidf]
      .features.counts: *same3
      .features.tfidf: [type=tfidf, type, input, tf, idf, normalize]
      .kernels: [kernel]
      .kernels.kernel: [type=linear, type, input]
      .evaluation: [inner_folds, group_similar]
      .models.kmedoids: [type=kmedoids, type, input, k, starts, seed, title]
    metrics.json:
      .: [format, data, models, comparison]
      .data: [train, test, categories, task]
      .models: [kmedoids]
      .models.*: [clusters, sizes, adjusted_rand, normalized_mutual_information, purity, folds, kept, converged,
        intervals]
      .models.*.intervals: []
    models/kmedoids.seqsvm: null
    report.html: null
    report.md: null
    run.json: *same6
    scores/kmedoids.tsv: &same29 [id, fold, truth, label, 'score:cluster 1', 'score:cluster 2', 'score:cluster
        3']
  run protein.yaml --out runs/protein:
    config.yaml:
      .: [data, features, kernels, evaluation, seed]
      .data: [train, test, kind, task, format, encoding, labels]
      .data.labels: [from, pattern]
      .features: [counts]
      .features.counts: &same12 [type=kmers, type, alphabet, first, last, reverse_complement, fold_text, k,
        min_k, min_df]
      .kernels: [mismatch, pairs, start, kernel]
      .kernels.mismatch: &same14 [type=mismatch, type, alphabet, first, last, reverse_complement, fold_text,
        normalize, k, m]
      .kernels.pairs: &same8 [type=gappy_pair, type, alphabet, first, last, reverse_complement, fold_text, normalize,
        max_distance]
      .kernels.start: *same8
      .kernels.kernel: [type=sum, type, input, weights]
      .evaluation: [inner_folds, group_similar]
      .models.svm: *same9
      .models.nb: *same10
      .models.knn: [type=knn, type, input, weights, title, tune]
      .models.tree: *same4
    metrics.json:
      .: [format, data, models, comparison, leakage]
      .data: [train, test, categories, task]
      .models: [svm, nb, knn, tree]
      .models.*: *same11
      .models.*.micro: *same1
      .models.*.macro: [break_even, precision, recall, f1, mcc, roc_auc, roc50]
      .models.*.categories.*: *same5
      .models.*.tuned: [C, smoothing, k]
      .models.*.intervals: [accuracy, macro.f1]
      .comparison: [resampled, units, resamples, confidence, figures]
      .comparison.figures: [accuracy, macro.f1]
      .comparison.figures.accuracy: [best, others]
      .comparison.figures.accuracy.others.*: [lead, interval, p_value, significant]
      .comparison.figures.macro.f1: [best, others]
      .comparison.figures.macro.f1.others.*: [lead, interval, p_value, significant]
      .leakage: [measure, threshold, checked, duplicates, near_duplicates]
    models/knn.seqsvm: null
    models/nb.seqsvm: null
    models/svm.seqsvm: null
    models/tree.seqsvm: null
    report.html: null
    report.md: null
    run.json: *same6
    scores/knn.tsv: *same2
    scores/nb.tsv: *same2
    scores/svm.tsv: *same2
    scores/tree.tsv: *same2
  run protein-large.yaml --out runs/protein-large:
    config.yaml:
      .: [data, features, kernels, evaluation, seed]
      .data: [train, kind, task, format, encoding, labels]
      .data.labels: [from, pattern]
      .features: [counts]
      .features.counts: *same12
      .kernels: [kernel]
      .kernels.kernel: *same8
      .evaluation: [folds, inner_folds, group_similar]
      .models.svm: *same9
      .models.nb: *same10
      .models.knn: [type=knn, type, input, weights, title, tune]
      .models.tree: *same4
    metrics.json: *same13
    models/knn.seqsvm: null
    models/nb.seqsvm: null
    models/svm.seqsvm: null
    models/tree.seqsvm: null
    report.html: null
    report.md: null
    run.json: *same6
    scores/knn.tsv: *same2
    scores/nb.tsv: *same2
    scores/svm.tsv: *same2
    scores/tree.tsv: *same2
  run dna.yaml --out runs/dna:
    config.yaml:
      .: [data, features, kernels, evaluation, seed]
      .data: [train, kind, task, format, encoding, labels]
      .data.labels: [from, pattern]
      .features: [counts]
      .features.counts: *same12
      .kernels: [one-strand, both-strands, kernel]
      .kernels.one-strand: *same14
      .kernels.both-strands: *same14
      .kernels.kernel: [type=sum, type, input, weights]
      .evaluation: [folds, inner_folds, group_similar]
      .models.svm: *same9
      .models.nb: *same10
      .models.knn: [type=knn, type, input, weights, title, tune]
      .models.tree: *same4
    metrics.json: *same13
    models/knn.seqsvm: null
    models/nb.seqsvm: null
    models/svm.seqsvm: null
    models/tree.seqsvm: null
    report.html: null
    report.md: null
    run.json: *same6
    scores/knn.tsv: *same2
    scores/nb.tsv: *same2
    scores/svm.tsv: *same2
    scores/tree.tsv: *same2
  run dna-large.yaml --out runs/dna-large:
    config.yaml:
      .: [data, features, kernels, evaluation, seed]
      .data: [train, kind, task, format, encoding, labels]
      .data.labels: [from, pattern]
      .features: [counts]
      .features.counts: *same12
      .kernels: [one-strand, both-strands, kernel]
      .kernels.one-strand: &same15 [type=spectrum, type, alphabet, first, last, reverse_complement, fold_text,
        normalize, k]
      .kernels.both-strands: *same15
      .kernels.kernel: [type=sum, type, input, weights]
      .evaluation: [folds, inner_folds, group_similar]
      .models.svm: *same9
      .models.nb: *same10
      .models.knn: [type=knn, type, input, weights, title, tune]
      .models.tree: *same4
    metrics.json: *same13
    models/knn.seqsvm: null
    models/nb.seqsvm: null
    models/svm.seqsvm: null
    models/tree.seqsvm: null
    report.html: null
    report.md: null
    run.json: *same6
    scores/knn.tsv: *same2
    scores/nb.tsv: *same2
    scores/svm.tsv: *same2
    scores/tree.tsv: *same2
  run vectors.yaml --out runs/vectors:
    config.yaml:
      .: [data, features, kernels, evaluation, seed]
      .data: *same7
      .data.columns: [content, label, id]
      .features: [scaled]
      .features.scaled: [type=standardize, type, center, scale, unit_length]
      .kernels: [kernel]
      .kernels.kernel: [type=rbf, type, input, sigma, covariance]
      .evaluation: [folds, inner_folds, group_similar]
      .models.svm: *same9
      .models.nb: [type=naive_bayes, type, distribution, smoothing, select, title]
      .models.knn: [type=knn, type, input, weights, title, tune]
      .models.tree: &same17 [type=tree, type, select, min_leaf, max_depth, seed, title]
    metrics.json:
      .: [format, data, models, comparison, leakage]
      .data: [train, test, categories, task]
      .models: [svm, nb, knn, tree]
      .models.*: *same11
      .models.*.micro: *same1
      .models.*.macro: [break_even, precision, recall, f1, mcc, roc_auc, roc50]
      .models.*.categories.*: *same5
      .models.*.folds[]: *same16
      .models.*.folds[].micro: *same1
      .models.*.folds[].macro: [break_even, precision, recall, f1, mcc, roc_auc, roc50]
      .models.*.tuned: [C, kernel.sigma, k]
      .models.*.intervals: [accuracy, macro.f1]
      .comparison: [resampled, units, resamples, confidence, figures]
      .comparison.figures: [accuracy, macro.f1]
      .comparison.figures.accuracy: [best, others]
      .comparison.figures.accuracy.others.*: [lead, interval, p_value, significant]
      .comparison.figures.macro.f1: [best, others]
      .comparison.figures.macro.f1.others.*: [lead, interval, p_value, significant]
      .leakage: [measure, threshold, checked, duplicates, near_duplicates]
    models/knn.seqsvm: null
    models/nb.seqsvm: null
    models/svm.seqsvm: null
    models/tree.seqsvm: null
    report.html: null
    report.md: null
    run.json: *same6
    scores/knn.tsv: *same2
    scores/nb.tsv: *same2
    scores/svm.tsv: *same2
    scores/tree.tsv: *same2
  run vectors-regression.yaml --out runs/vectors-regression:
    config.yaml:
      .: [data, features, kernels, evaluation, seed]
      .data: *same7
      .data.columns: [content, label, id]
      .features: [scaled]
      .features.scaled: [type=standardize, type, center, scale, unit_length]
      .kernels: [kernel]
      .kernels.kernel: [type=rbf, type, input, sigma, covariance]
      .evaluation: [folds, inner_folds, group_similar]
      .models.svm: [type=svr, type, input, tol, relative, title, tune]
      .models.knn: [type=knn, type, input, weights, title, tune]
      .models.tree: *same17
    metrics.json:
      .: [format, data, models, comparison, leakage]
      .data: [train, test, categories, task]
      .models: [svm, knn, tree]
      .models.*: *same18
      .models.*.folds[]: [name, train, test, rmse, mae, r2, spearman]
      .models.*.tuned: [C, epsilon, kernel.sigma, k]
      .models.*.intervals: [rmse, mae, r2]
      .comparison: [resampled, units, resamples, confidence, figures]
      .comparison.figures: [rmse, mae, r2]
      .comparison.figures.rmse: [best, others]
      .comparison.figures.rmse.others.*: [lead, interval, p_value, significant]
      .comparison.figures.mae: [best, others]
      .comparison.figures.mae.others.*: [lead, interval, p_value, significant]
      .comparison.figures.r2: [best, others]
      .comparison.figures.r2.others.*: [lead, interval, p_value, significant]
      .leakage: [measure, threshold, checked, duplicates, near_duplicates]
    models/knn.seqsvm: null
    models/svm.seqsvm: null
    models/tree.seqsvm: null
    report.html: null
    report.md: null
    run.json: *same6
    scores/knn.tsv: [id, fold, truth, label, 'score:value']
    scores/svm.tsv: [id, fold, truth, label, 'score:value']
    scores/tree.tsv: [id, fold, truth, label, 'score:value']
  run weighted.yaml --out runs/weighted:
    config.yaml:
      .: [data, kernels, evaluation, seed]
      .data: [train, kind, task, format, encoding, labels]
      .data.labels: [from, pattern]
      .kernels: [one, two, both]
      .kernels.one: *same15
      .kernels.two: *same15
      .kernels.both: [type=sum, type, input, weights]
      .evaluation: [folds, inner_folds, group_similar]
      .models.svm: &same32 [type=svm, type, input, C, class_weight, multiclass, solver, tol, title]
    metrics.json:
      .: [format, data, models, comparison, leakage]
      .data: [train, test, categories, task]
      .models: [svm]
      .models.*: [accuracy, mcc, micro, macro, categories, folds, kept, converged, kernel_weights, intervals]
      .models.*.micro: *same1
      .models.*.macro: [break_even, precision, recall, f1, mcc, roc_auc, roc50]
      .models.*.categories.*: *same5
      .models.*.folds[]: [name, train, test, accuracy, mcc, micro, macro]
      .models.*.folds[].micro: *same1
      .models.*.folds[].macro: [break_even, precision, recall, f1, mcc, roc_auc, roc50]
      .models.*.kernel_weights: [both]
      .models.*.kernel_weights.both: [one, two]
      .models.*.intervals: [accuracy, macro.f1]
      .comparison: [resampled, units, resamples, confidence, figures]
      .comparison.figures: []
      .leakage: [measure, threshold, checked, duplicates, near_duplicates]
    models/svm.seqsvm: null
    report.html: null
    report.md: null
    run.json: *same6
    scores/svm.tsv: *same2
  predict runs/multiclass/models/svm.seqsvm new.csv -o multiclass-0.tsv: [id, description, label, score, probability,
    note]
  predict runs/multiclass/models/svm.seqsvm new.csv -o multiclass-0.csv: [id, description, label, score, probability,
    note]
  predict runs/multiclass/models/svm.seqsvm new.csv -o multiclass-0.jsonl: &same21
    '[]': [id, labels, scores, probabilities, note]
    '[].scores': [farm, money, sea]
    '[].probabilities': [farm, money, sea]
  predict runs/multiclass/models/svm.seqsvm new.csv -o multiclass-0.xlsx: [id, description, label, score, probability,
    note]
  predict runs/multiclass/models/svm.seqsvm new.csv --top 2 -o multiclass-1.tsv: &same19 [id, description, label,
    score, probability, note, label_1, score_1, probability_1, label_2, score_2, probability_2]
  predict runs/multiclass/models/svm.seqsvm new.csv --top 2 -o multiclass-1.csv: *same19
  predict runs/multiclass/models/svm.seqsvm new.csv --top 2 -o multiclass-1.jsonl:
    '[]': [id, labels, scores, probabilities, top, note]
    '[].scores': [farm, money, sea]
    '[].probabilities': [farm, money, sea]
  predict runs/multiclass/models/svm.seqsvm new.csv --top 2 -o multiclass-1.xlsx: *same19
  predict runs/multiclass/models/svm.seqsvm new.csv --rank farm -o multiclass-2.tsv: &same20 [id, description,
    label, score, probability, note, 'score:farm', 'probability:farm']
  predict runs/multiclass/models/svm.seqsvm new.csv --rank farm -o multiclass-2.csv: *same20
  predict runs/multiclass/models/svm.seqsvm new.csv --rank farm -o multiclass-2.jsonl: *same21
  predict runs/multiclass/models/svm.seqsvm new.csv --rank farm -o multiclass-2.xlsx: *same20
  predict runs/multiclass/models/svm.seqsvm new.csv --keep source --keep label -o multiclass-3.tsv: &same22 [
    id, description, label, score, probability, note, source, input_label]
  predict runs/multiclass/models/svm.seqsvm new.csv --keep source --keep label -o multiclass-3.csv: *same22
  predict runs/multiclass/models/svm.seqsvm new.csv --keep source --keep label -o multiclass-3.jsonl:
    '[]': [id, labels, scores, probabilities, source, label, note]
    '[].scores': [farm, money, sea]
    '[].probabilities': [farm, money, sea]
  predict runs/multiclass/models/svm.seqsvm new.csv --keep source --keep label -o multiclass-3.xlsx: *same22
  predict runs/multiclass/models/svm.seqsvm new.csv: [id, description, label, score, probability, note]
  evaluate runs/multiclass/models/svm.seqsvm new.csv --out evaluated/multiclass:
    config.yaml: &same27
      .: [model, data]
      .data: [train, format, encoding, columns, delimiter, quote, header, kind, task]
      .data.columns: [content, id, label]
    metrics.json: &same31
      .: [format, data, models, comparison]
      .data: [train, test, categories, task]
      .models: [svm]
      .models.*: [accuracy, mcc, micro, macro, categories, log_loss, brier, folds, intervals]
      .models.*.micro: *same1
      .models.*.macro: [break_even, precision, recall, f1, mcc, roc_auc, roc50]
      .models.*.categories.*: *same5
      .models.*.intervals: [accuracy, macro.f1]
      .comparison: [resampled, units, resamples, confidence, figures]
      .comparison.figures: []
    report.html: null
    report.md: null
    run.json: *same6
    scores/svm.tsv: *same2
  explain runs/multiclass/models/svm.seqsvm -o multiclass-model.tsv: [category, stage, term, weight]
  explain runs/multiclass/models/svm.seqsvm new.csv --limit 2 -o multiclass-items.tsv: &same24 [id, category,
    field, start, end, text, contribution, unplaced, bias, score]
  inspect runs/multiclass/models/svm.seqsvm: null
  predict runs/multilabel/models/svm.seqsvm new.csv -o multilabel-0.tsv: [id, description, label, score, probability,
    note]
  predict runs/multilabel/models/svm.seqsvm new.csv -o multilabel-0.csv: [id, description, label, score, probability,
    note]
  predict runs/multilabel/models/svm.seqsvm new.csv -o multilabel-0.jsonl: *same21
  predict runs/multilabel/models/svm.seqsvm new.csv -o multilabel-0.xlsx: [id, description, label, score, probability,
    note]
  predict runs/multilabel/models/svm.seqsvm new.csv --top 2 --rank farm --keep source -o multilabel-1.tsv: &same23 [
    id, description, label, score, probability, note, 'score:farm', 'probability:farm', label_1, score_1, probability_1,
    label_2, score_2, probability_2, source]
  predict runs/multilabel/models/svm.seqsvm new.csv --top 2 --rank farm --keep source -o multilabel-1.csv: *same23
  predict runs/multilabel/models/svm.seqsvm new.csv --top 2 --rank farm --keep source -o multilabel-1.jsonl:
    '[]': [id, labels, scores, probabilities, top, source, note]
    '[].scores': [farm, money, sea]
    '[].probabilities': [farm, money, sea]
  predict runs/multilabel/models/svm.seqsvm new.csv --top 2 --rank farm --keep source -o multilabel-1.xlsx: *same23
  predict runs/multilabel/models/svm.seqsvm new.csv: [id, description, label, score, probability, note]
  evaluate runs/multilabel/models/svm.seqsvm new.csv --out evaluated/multilabel:
    config.yaml:
      .: [model, data]
      .data: [train, labels, format, encoding, columns, delimiter, quote, header, kind, task]
      .data.labels: [separator]
      .data.columns: [content, id, label]
    metrics.json:
      .: [format, data, models, comparison]
      .data: [train, test, categories, task]
      .models: [svm]
      .models.*: [accuracy, micro, macro, categories, log_loss, brier, folds, intervals]
      .models.*.micro: *same1
      .models.*.macro: [break_even, precision, recall, f1, mcc, roc_auc, roc50]
      .models.*.categories.*: *same5
      .models.*.intervals: [micro.break_even, micro.f1, macro.f1]
      .comparison: [resampled, units, resamples, confidence, figures]
      .comparison.figures: []
    report.html: null
    report.md: null
    run.json: *same6
    scores/svm.tsv: *same2
  explain runs/multilabel/models/svm.seqsvm -o multilabel-model.tsv: [category, stage, term, weight]
  explain runs/multilabel/models/svm.seqsvm new.csv --limit 2 -o multilabel-items.tsv: *same24
  inspect runs/multilabel/models/svm.seqsvm: null
  predict runs/regression/models/svm.seqsvm new.csv -o regression-0.tsv: &same25 [id, description, label, score,
    probability, note, value]
  predict runs/regression/models/svm.seqsvm new.csv -o regression-0.csv: *same25
  predict runs/regression/models/svm.seqsvm new.csv -o regression-0.jsonl:
    '[]': [id, labels, scores, value, note]
    '[].scores': []
  predict runs/regression/models/svm.seqsvm new.csv -o regression-0.xlsx: *same25
  predict runs/regression/models/svm.seqsvm new.csv --rank value --keep source -o regression-1.tsv: &same26 [
    id, description, label, score, probability, note, value, source]
  predict runs/regression/models/svm.seqsvm new.csv --rank value --keep source -o regression-1.csv: *same26
  predict runs/regression/models/svm.seqsvm new.csv --rank value --keep source -o regression-1.jsonl:
    '[]': [id, labels, scores, value, source, note]
    '[].scores': []
  predict runs/regression/models/svm.seqsvm new.csv --rank value --keep source -o regression-1.xlsx: *same26
  predict runs/regression/models/svm.seqsvm new.csv: *same25
  evaluate runs/regression/models/svm.seqsvm new.csv --out evaluated/regression:
    config.yaml: *same27
    metrics.json:
      .: [format, data, models, comparison]
      .data: [train, test, categories, task]
      .models: [svm]
      .models.*: [rmse, mae, r2, spearman, folds, intervals]
      .models.*.intervals: [rmse, mae, r2]
      .comparison: [resampled, units, resamples, confidence, figures]
      .comparison.figures: []
    report.html: null
    report.md: null
    run.json: *same6
    scores/svm.tsv: [id, fold, truth, label, 'score:value']
  explain runs/regression/models/svm.seqsvm -o regression-model.tsv: [category, stage, term, weight]
  explain runs/regression/models/svm.seqsvm new.csv --limit 2 -o regression-items.tsv: *same24
  inspect runs/regression/models/svm.seqsvm: null
  predict runs/clustering/models/kmedoids.seqsvm new.csv -o clustering-0.tsv: [id, description, label, score,
    probability, note]
  predict runs/clustering/models/kmedoids.seqsvm new.csv -o clustering-0.csv: [id, description, label, score,
    probability, note]
  predict runs/clustering/models/kmedoids.seqsvm new.csv -o clustering-0.jsonl:
    '[]': [id, labels, scores, note]
    '[].scores': [cluster 1, cluster 2, cluster 3]
  predict runs/clustering/models/kmedoids.seqsvm new.csv -o clustering-0.xlsx: [id, description, label, score,
    probability, note]
  predict runs/clustering/models/kmedoids.seqsvm new.csv --top 2 --keep source -o clustering-1.tsv: &same28 [
    id, description, label, score, probability, note, label_1, score_1, label_2, score_2, source]
  predict runs/clustering/models/kmedoids.seqsvm new.csv --top 2 --keep source -o clustering-1.csv: *same28
  predict runs/clustering/models/kmedoids.seqsvm new.csv --top 2 --keep source -o clustering-1.jsonl:
    '[]': [id, labels, scores, top, source, note]
    '[].scores': [cluster 1, cluster 2, cluster 3]
  predict runs/clustering/models/kmedoids.seqsvm new.csv --top 2 --keep source -o clustering-1.xlsx: *same28
  predict runs/clustering/models/kmedoids.seqsvm new.csv: [id, description, label, score, probability, note]
  evaluate runs/clustering/models/kmedoids.seqsvm new.csv --out evaluated/clustering:
    config.yaml: *same27
    metrics.json:
      .: [format, data, models, comparison]
      .data: [train, test, categories, task]
      .models: [kmedoids]
      .models.*: [clusters, sizes, adjusted_rand, normalized_mutual_information, purity, folds, intervals]
      .models.*.intervals: []
    report.html: null
    report.md: null
    run.json: *same6
    scores/kmedoids.tsv: *same29
  explain runs/clustering/models/kmedoids.seqsvm -o clustering-model.tsv: [category, stage, term, weight]
  explain runs/clustering/models/kmedoids.seqsvm new.csv --limit 2 -o clustering-items.tsv: *same24
  inspect runs/clustering/models/kmedoids.seqsvm: null
  predict runs/protein/models/svm.seqsvm new.fasta -o protein-0.tsv: [id, description, label, score, probability,
    note]
  predict runs/protein/models/svm.seqsvm new.fasta -o protein-0.csv: [id, description, label, score, probability,
    note]
  predict runs/protein/models/svm.seqsvm new.fasta -o protein-0.jsonl:
    '[]': [id, description, labels, scores, probabilities]
    '[].scores': [farm, money, sea]
    '[].probabilities': [farm, money, sea]
  predict runs/protein/models/svm.seqsvm new.fasta -o protein-0.xlsx: [id, description, label, score, probability,
    note]
  predict runs/protein/models/svm.seqsvm new.fasta --top 2 --rank farm -o protein-1.tsv: &same30 [id, description,
    label, score, probability, note, 'score:farm', 'probability:farm', label_1, score_1, probability_1, label_2,
    score_2, probability_2]
  predict runs/protein/models/svm.seqsvm new.fasta --top 2 --rank farm -o protein-1.csv: *same30
  predict runs/protein/models/svm.seqsvm new.fasta --top 2 --rank farm -o protein-1.jsonl:
    '[]': [id, description, labels, scores, probabilities, top]
    '[].scores': [farm, money, sea]
    '[].probabilities': [farm, money, sea]
  predict runs/protein/models/svm.seqsvm new.fasta --top 2 --rank farm -o protein-1.xlsx: *same30
  predict runs/protein/models/svm.seqsvm new.fasta: [id, description, label, score, probability, note]
  evaluate runs/protein/models/svm.seqsvm new.fasta --out evaluated/protein:
    config.yaml:
      .: [model, data]
      .data: [train, labels, format, encoding, kind, task]
      .data.labels: [from, pattern]
    metrics.json: *same31
    report.html: null
    report.md: null
    run.json: *same6
    scores/svm.tsv: *same2
  explain runs/protein/models/svm.seqsvm -o protein-model.tsv: [category, stage, term, weight]
  explain runs/protein/models/svm.seqsvm new.fasta --limit 2 -o protein-items.tsv: [id, category, field, position,
    residue, contribution, unplaced, bias, score]
  inspect runs/protein/models/svm.seqsvm: null
  run multiclass.yaml --set models.svm.title=Again --out again/multiclass: null
  compare runs/multiclass again/multiclass: null
  run multilabel.yaml --set models.svm.title=Again --out again/multilabel: null
  compare runs/multilabel again/multilabel: null
  run regression.yaml --set models.svm.title=Again --out again/regression: null
  compare runs/regression again/regression: null
  gram protein.yaml pairs -o gram-npz/matrix.npz:
    matrix.npz:
      .: [matrix, row_ids, column_ids, labels, diagonal]
  gram protein.yaml pairs -o gram-npy/matrix.npy: {matrix.npy: null, matrix.npy.column_ids: null, matrix.npy.ids: null}
  gram protein.yaml pairs -o gram-csv/matrix.csv:
    matrix.csv: [id, proteins0, proteins1, proteins2]
  gram protein.yaml pairs -o gram-tsv/matrix.tsv:
    matrix.tsv: [id, proteins0, proteins1, proteins2]
  gram protein.yaml pairs -o gram-libsvm/matrix.libsvm: {matrix.libsvm: null, matrix.libsvm.column_ids: null,
    matrix.libsvm.ids: null, matrix.libsvm.t: null}
  init texts.csv --content text --label label -o started.yaml:
    .: [data]
    .data: [train, kind, task, columns]
    .data.columns: [content, label, id]
  check started.yaml: null
per-category tasks:
  config.yaml:
    .: [data, kernels, evaluation, seed]
    .data: [corpus, kind, task]
    .kernels: [letters]
    .kernels.letters: *same15
    .evaluation: [inner_folds, group_similar]
    .models.svm: *same32
  metrics.json:
    .: [format, data, models, comparison, leakage]
    .data: [train, test, categories, task]
    .models: [svm]
    .models.*: [accuracy, micro, macro, categories, folds, kept, converged, intervals]
    .models.*.micro: *same1
    .models.*.macro: [break_even, precision, recall, f1, mcc, roc_auc, roc50]
    .models.*.categories.*: *same5
    .models.*.intervals: [macro.roc_auc, macro.roc50]
    .comparison: [resampled, units, resamples, confidence, figures]
    .comparison.figures: []
    .leakage: [measure, threshold, checked, duplicates, near_duplicates]
  models/svm.seqsvm: null
  report.html: null
  report.md: null
  run.json: *same6
  scores/svm.tsv: [id, fold, truth, label, 'score:1.27.1.1', 'score:1.27.1.2']
