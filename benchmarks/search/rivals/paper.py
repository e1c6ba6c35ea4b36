"""The paper's GA, with the guidance that the other rivals get."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from breakplay.core import Inputs
from breakplay.core.result import Result
from breakplay.exploits.search import Problem
from breakplay.exploits.search.paper import PaperSearch
from breakplay.spec.model import SearchTable


class GuidedPaperSearch(PaperSearch):
    """`settings` are keys of [search]. Without a `near`, its `near_goal` is the gap."""

    def __init__(self, problem: Problem, **settings: Any) -> None:
        super().__init__(replace(problem, settings=SearchTable(**settings)))
        self._has_near = problem.has_near

    def tell(self, result: Result) -> Inputs | None:
        return super().tell(result if self._has_near else result._replace(near=result.gap))
