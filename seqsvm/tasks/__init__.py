"""What can be learned: each task knows its own targets, decisions, figures and parts of the report."""

from seqsvm.tasks.base import Task, TaskName
from seqsvm.tasks.clustering import Clustering
from seqsvm.tasks.multiclass import Multiclass
from seqsvm.tasks.multilabel import Multilabel
from seqsvm.tasks.per_category import PerCategory
from seqsvm.tasks.regression import Regression

MULTICLASS, MULTILABEL, REGRESSION, CLUSTERING = Multiclass(), Multilabel(), Regression(), Clustering()
TASKS: dict[TaskName, Task] = {task.name: task for task in (MULTICLASS, MULTILABEL, REGRESSION, CLUSTERING)}
PER_CATEGORY = PerCategory()
"""The task when the data has a table of splits. Its saved models are multilabel, so `TASKS` lacks it."""
