import io
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pcascope.analysis import nulls
from pcascope.analysis.notices import InputError, Remedy
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.stage import STAGES, Stopped
from pcascope.analysis.pipeline.testing import TEST
from pcascope.service.jobs import queue, watched
from pcascope.service.saved import take_in
from tests.service.helpers import csv, eigenvalues, free_port, pending, result, until
from tests.service.stand_in import after_gated, bulky, faulty, gated, refusing, slow_test


def tab(service, table, visitor="one", stopped=False, **options):
    return service.analysis(
        table, Options(**options), visitor=visitor, stopped=STAGES if stopped else (), wait=0.02
    )


def test_a_job_delivers_the_fit_and_the_view_recomputes_nothing(service, table):
    fit = result(tab(service, table), FIT)
    assert fit.eigenvalues == pytest.approx(eigenvalues())
    assert tab(service, table, stopped=True, alpha=0.01, seed=5, tab="data").get(FIT) is fit
    with pytest.raises(Stopped):
        tab(service, table, stopped=True, scale="none").get(FIT)


def test_a_new_label_runs_no_test_again(service):
    lines = csv().splitlines()
    named = [b"code,name," + lines[0], *(b"c%d,n%d,%s" % (n, n, line) for n, line in enumerate(lines[1:]))]
    table = take_in(service.store, "named.csv", io.BytesIO(b"\n".join(named)))[0]
    first = result(tab(service, table, label="code"), TEST)
    assert result(tab(service, table, label="name"), TEST) is first
    assert result(tab(service, table, label="name", seed=1), TEST) is not first


def test_identical_requests_share_one_job(make_service, table, events, tmp_path):
    tabs = [tab(make_service(), table, visitor) for visitor in "abc"]
    until(lambda: all(pending(each, gated).fraction == 0.5 for each in tabs))
    assert until(lambda: pending(tabs[0], after_gated).doing == "Doing gated")
    (tmp_path / "gate").touch()
    assert [result(each, gated) for each in tabs] == [0, 0, 0]
    assert result(tabs[0], after_gated) == 100
    assert events() == ["start 0", "end 0"]


def test_an_abandoned_job_stops_and_starts_again_on_request(make_service, table, events):
    analysis = tab(make_service(patience_seconds=0.5), table)
    until(lambda: pending(analysis, after_gated) and events())
    until(lambda: "end 0" in events())
    until(lambda: pending(analysis, after_gated) and events().count("start 0") > 1)


def test_a_superseded_job_stops(make_service, table, events):
    service = make_service(patience_seconds=600)
    until(lambda: pending(tab(service, table, seed=1), gated) and events())
    until(lambda: pending(tab(service, table, seed=2), gated) and "end 1" in events(), 20)
    assert "end 2" not in events()


def test_cancel_stops_a_job_unless_another_visitor_wants_it(make_service, table, events):
    service = make_service(patience_seconds=600)
    until(lambda: all(pending(tab(service, table, visitor), gated) for visitor in "ab") and events())
    assert isinstance(pending(tab(service, table, "a", stopped=True), gated), Stopped)
    time.sleep(0.3)
    assert events() == ["start 0"]
    pending(tab(service, table, "b", stopped=True), gated)
    until(lambda: "end 0" in events(), 10)


def test_a_cancelled_stage_leaves_the_others_working(service, table):
    analysis = service.analysis(table, Options(), visitor="one", stopped={TEST.name})
    assert result(analysis, FIT).eigenvalues == pytest.approx(eigenvalues())
    assert until(lambda: isinstance(pending(analysis, TEST), Stopped))


def test_a_request_that_still_waits_does_not_undo_a_cancel(make_service, table, events):
    service = make_service(patience_seconds=600)
    until(lambda: pending(tab(service, table), gated) and events())
    patient = service.analysis(table, Options(), visitor="one", wait=0, awaited="gated")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(pending, patient, gated)
        time.sleep(0.25)
        pending(tab(service, table, stopped=True), gated)
        assert waiting.result()
    until(lambda: "end 0" in events(), 10)


def test_a_stage_goes_on_for_its_own_visitor_when_the_job_around_it_is_cancelled(
    service, table, events, tmp_path
):
    until(lambda: pending(tab(service, table, "a"), after_gated) and events())
    pending(tab(service, table, "b"), gated)
    pending(tab(service, table, "a", stopped=True), after_gated)
    time.sleep(0.3)
    (tmp_path / "gate").touch()
    assert result(tab(service, table, "b"), gated) == 0
    assert events() == ["start 0", "end 0"]


def test_long_jobs_hold_up_no_small_table(make_service, table, events, monkeypatch):
    service = make_service(patience_seconds=600)
    monkeypatch.setattr(queue, "_YOUNG_SECONDS", 0.1)
    large = take_in(service.store, "large.csv", io.BytesIO(bytes(3_000_000)))[0]
    waiting = [tab(service, large, f"large {seed}", seed=seed) for seed in range(12)]
    waiting += [tab(service, table, f"small {seed}", seed=seed) for seed in range(20, 24)]
    until(lambda: all(pending(each, gated) for each in waiting) and len(events()) == 8)
    assert result(tab(service, table), FIT).eigenvalues == pytest.approx(eigenvalues())
    assert len(events()) == 8


def test_jobs_that_only_wait_leave_their_places_to_others(make_service, events, tmp_path, monkeypatch):
    service = make_service(patience_seconds=600)
    monkeypatch.setattr(queue, "_YOUNG_SECONDS", 0.1)
    monkeypatch.setattr(watched, "LANES", queue.LANES[-1:])  # two places
    tables = [take_in(service.store, "a.csv", io.BytesIO(csv()))[0] for _ in range(3)]
    first, second, newcomer = (tab(service, table, seed=seed) for seed, table in enumerate(tables))
    until(lambda: pending(first, gated) and events())
    until(lambda: pending(first, after_gated).doing == "Doing gated")
    until(lambda: pending(second, gated) and "start 1" in events())
    assert result(newcomer, FIT).eigenvalues == pytest.approx(eigenvalues()), "both places are taken"
    (tmp_path / "gate").touch()
    assert result(first, after_gated) == 100


def test_a_worker_with_other_libraries_takes_the_jobs(make_service, table, monkeypatch):
    page = make_service(embedded_jobs=False)
    monkeypatch.setattr("pcascope.service.core.version", lambda name: "another")
    make_service().start()
    assert result(tab(page, table), FIT).eigenvalues == pytest.approx(eigenvalues())


def test_a_refusal_is_cached_with_its_remedies(service, table, events):
    for visitor in "ab":
        with pytest.raises(InputError, match="No good") as refusal:
            result(tab(service, table, visitor), refusing)
        assert refusal.value.notice.remedies == (Remedy("Mend it", {"exclude": ("a",)}, {"b": "label"}),)
    assert events() == ["refused"]


def test_a_failure_ends_the_polling_and_a_fresh_visit_tries_again(
    service, table, events, tmp_path, monkeypatch, caplog
):
    with pytest.raises(InputError, match="failed unexpectedly"):
        result(tab(service, table), faulty)
    monkeypatch.setattr(watched, "_RETRY_SECONDS", 0)
    (tmp_path / "gate").write_text("mended")
    with pytest.raises(InputError, match="failed unexpectedly"):
        tab(service, table).get(faulty)
    assert result(tab(service, table, "reloaded"), faulty) == "mended"
    assert events() == ["tried", "tried"]
    assert "FileNotFoundError" in caplog.text
    assert table not in caplog.text


def test_a_lost_message_is_sent_again(service, table, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(queue.Queue, "put", lambda *_: None)
        assert pending(tab(service, table), bulky)
    monkeypatch.setattr(watched, "_RESEND_SECONDS", 0.1)
    assert result(tab(service, table), bulky).shape == (250_000,)


def test_a_queue_without_workers_says_so(make_service, table, monkeypatch):
    monkeypatch.setattr(watched, "_NO_WORKER_SECONDS", 0.1)
    with pytest.raises(InputError, match="pcascope worker"):
        result(tab(make_service(embedded_jobs=False), table), FIT)


def test_a_queue_that_is_down_says_so(make_service, table):
    service = make_service(embedded_jobs=False, redis_url=f"redis://127.0.0.1:{free_port()}")
    with pytest.raises(InputError, match="cannot reach its job queue"):
        result(tab(service, table), FIT)


def test_deleting_a_table_stops_its_job_and_leaves_nothing(service, table, events, caplog):
    result(tab(service, table), TEST)
    until(lambda: pending(tab(service, table), gated) and events())
    service.store.remove(service.store.find(table), "deleted")
    until(lambda: not service._resources.queue._running)
    root = service.settings.data_dir
    assert [*root.glob("tables/*"), *root.glob("cache/*/")] == []
    assert caplog.text == ""


def test_the_permutation_test_shows_partial_results_and_resumes(service, table, events, tmp_path):
    analysis = tab(service, table, permutations=4999, seed=3)
    early = until(lambda: pending(analysis, slow_test).partial)
    stopped = pending(tab(service, table, stopped=True, permutations=4999, seed=3), slow_test)
    assert early.permutations <= stopped.partial.permutations < 4999
    until(lambda: not service._resources.queue._running)

    (tmp_path / "gate").touch()
    prepared, fit = analysis.get(PREPARATION).prepared, analysis.get(FIT)
    direct = nulls.permutation_test(prepared, fit, permutations=4999, seed=3)
    np.testing.assert_array_equal(result(analysis, slow_test).draws, direct.draws)
    np.testing.assert_array_equal(result(analysis, TEST).draws, direct.draws)
    assert len(events()) == len(nulls.Rounds(prepared, fit.eigenvalues, 4999, 3).sizes), (
        "a round was drawn twice"
    )
    until(lambda: not list(tmp_path.glob("data/cache/*/*.partial")))


def test_an_upload_is_fitted_before_anyone_asks(service):
    table = service.add_table("table.csv", io.BytesIO(csv(1)))
    until(lambda: any(service.settings.data_dir.glob("cache/*/first_fit.*.result")))
    assert tab(service, table, stopped=True).get(FIT).eigenvalues == pytest.approx(eigenvalues(1))


def test_other_limits_do_not_see_a_cached_refusal(make_service, table):
    with pytest.raises(InputError, match="PCASCOPE_MAX_CELLS"):
        result(tab(make_service(max_cells=50), table), FIT)
    assert len(result(tab(make_service(), table), FIT).eigenvalues) == 4
