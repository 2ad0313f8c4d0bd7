"""Settings, storage, jobs, HTTP routes and access."""
