"""`gunicorn app:server` serves the dashboard from a checkout, with the settings of the environment."""

from pcascope.app import create_app

server = create_app()
