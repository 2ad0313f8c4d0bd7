"""Programs that isolation.py runs. They import nothing of PCAscope, so that they start quickly."""
