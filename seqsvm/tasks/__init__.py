"""What can be learned: each task knows its own targets, decisions and figures."""

from seqsvm.tasks.base import Task, TaskName
from seqsvm.tasks.clustering import Clustering
from seqsvm.tasks.multiclass import Multiclass
from seqsvm.tasks.multilabel import Multilabel
from seqsvm.tasks.regression import Regression

MULTICLASS, MULTILABEL, REGRESSION, CLUSTERING = Multiclass(), Multilabel(), Regression(), Clustering()
TASKS: dict[TaskName, Task] = {task.name: task for task in (MULTICLASS, MULTILABEL, REGRESSION, CLUSTERING)}
