from benchmarks.load import journey


def test_the_benchmark_asks_for_panels_as_the_server_expects(server):
    """It writes the page's request by hand. A journey checks the shape, eigenvalue and link itself."""
    assert journey(server.url, user=1) > 0
