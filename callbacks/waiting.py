"""What the page and the server say to each other about the jobs that a request waits for."""

from typing import Any, Self

from flask import abort, request
from pydantic import BaseModel, ValidationError

from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.registry import all_stages
from pcascope.analysis.pipeline.stage import Analysis, Pending, Stage, Stopped
from pcascope.service.core import Service


class PageRequest(BaseModel):
    table: str
    query: dict[str, list[str]] = {}
    visitor: str = ""
    awaited: str | None = None  # the stage that blocked the last reply
    cancelled: set[str] = set()  # stages

    @classmethod
    def sent(cls, table_id: str) -> Self:
        """From the body of the current request."""
        try:
            return cls.model_validate({**request.get_json(), "table": table_id})
        except (TypeError, ValidationError):
            abort(400, "The server does not understand this request. Reload the page.")

    def if_computed(self, service: Service, options: Options) -> Analysis:
        """An analysis that starts nothing, and raises Stopped for what is not in the cache."""
        return service.analysis(
            self.table, options, visitor=f"{self.visitor}-past", stopped=set(all_stages())
        )

    def analysis(self, service: Service, options: Options) -> Analysis:
        """It starts no stage that was cancelled, nor one that would start such a stage."""

        def is_stopped(stage: Stage[Any]) -> bool:
            return stage.name in self.cancelled or any(map(is_stopped, stage.needs))

        stopped = {name for name, stage in all_stages().items() if self.cancelled and is_stopped(stage)}
        return service.analysis(
            self.table, options, visitor=self.visitor, stopped=stopped, awaited=self.awaited
        )


def described(job: Pending, *, blocking: bool = True) -> dict[str, object]:
    return {
        "stage": job.stage,
        "depends": sorted(all_stages()[job.stage].depends),
        "doing": job.doing,
        "fraction": job.fraction,
        "stopped": isinstance(job, Stopped),
        "blocking": blocking,
    }
