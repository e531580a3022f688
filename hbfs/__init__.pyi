from .data.dataset import Dataset as Dataset
from .data.load import load_dataset as load_dataset
from .errors import HbfsError as HbfsError
from .report.study import report_study as report_study
from .run.splits import Split as Split
from .scoring.knn.error import knn_error as knn_error
from .search.contract import check_optimizer as check_optimizer
from .search.optimizer import Optimizer as Optimizer
from .search.optimizer import Problem as Problem
from .search.optimizer import Search as Search
from .search.selector import Choice as Choice
from .search.selector import Selector as Selector
from .search.selector import Task as Task
from .select.api import select_features as select_features
from .select.result import Selection as Selection
from .select.selector import SwarmSelector as SwarmSelector
from .study.export_splits import export_splits as export_splits
from .study.import_results import import_results as import_results
from .study.results import load_results as load_results
from .study.run_study import run_study as run_study
from .study.stored_splits import load_split as load_split

__version__: str
