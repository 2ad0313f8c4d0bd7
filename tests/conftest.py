import pytest

from pcascope.analysis.parallel import one_blas_thread
from tests.page.driver import chromium

one_blas_thread()


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched
