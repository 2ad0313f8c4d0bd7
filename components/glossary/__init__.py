"""The help behind each question mark."""

from pcascope.components.glossary import data, figures, observations, testing, variables

HELP = data.HELP | figures.HELP | observations.HELP | testing.HELP | variables.HELP
