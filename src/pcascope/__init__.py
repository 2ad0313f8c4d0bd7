"""Principal component analysis, with the tests that say what is real."""
