"""What the page's view of an analysis and a job's view have in common."""

from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from pcascope.analysis.notices import InputError, Notice
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.stage import Analysis, Stage
from pcascope.analysis.table import Source
from pcascope.service.files import digest
from pcascope.service.jobs.cache import Cache
from pcascope.service.jobs.job import Job
from pcascope.service.jobs.queue import Message, Queue
from pcascope.service.settings import Settings
from pcascope.service.store import TableFolder

T = TypeVar("T")


@dataclass(frozen=True)
class JobResources:
    """What a process shares among all its analyses."""

    settings: Settings
    version: str
    cache: Cache
    queue: Queue


@dataclass(frozen=True)
class Refusal:
    """An InputError, cached in place of the result."""

    notice: Notice


def delivered(result: Any) -> Any:
    if isinstance(result, Refusal):
        raise InputError(result.notice.text, *result.notice.remedies)
    return result


@dataclass
class StoredAnalysis(Analysis):
    resources: JobResources
    folder: TableFolder
    options: Options

    def __post_init__(self) -> None:
        self.name = self.folder.record.name
        self.limits = self.resources.settings.limits

    def source(self, reference: str | None = None) -> Source:
        return self.folder.source(reference)

    def under(self, options: Options) -> Self:
        return replace(self, options=options)

    def job(self, stage: Stage[T]) -> Job:
        key = digest([self.resources.version, self.key(stage)])
        return Job(self.resources.cache.root / self.folder.path.name, stage.name, key)

    def message(self, stage: Stage[T]) -> Message:
        return {
            "version": self.resources.version,
            "folder": self.folder.path.name,
            "stage": stage.name,
            "options": self.options.model_dump(exclude_defaults=True),
        }
