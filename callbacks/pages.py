"""Which page an address shows."""

from urllib.parse import parse_qs

from dash import Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component

from pcascope.analysis.notices import InputError
from pcascope.analysis.options import SETTINGS, Options
from pcascope.analysis.options.inference import Thresholds
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.callbacks import versions
from pcascope.callbacks.start import start
from pcascope.components.figures.theme import TEMPLATE, THEMES
from pcascope.components.frame import analysis_page
from pcascope.components.start import dead_end
from pcascope.components.tabs import TABS, tab_layout
from pcascope.components.widgets import attributes
from pcascope.components.wire import Packer
from pcascope.service.core import Service, UnknownTable


def layout(service: Service) -> Component:
    settings = service.settings
    config = {
        "prefix": settings.url_prefix,
        "publicUrl": service.share_base(),
        "uploadLimitMb": settings.max_upload_mb,
        "kinds": _kinds_of_option(),
        "tabs": {name: tab_layout(name) for name in TABS},
        "themes": THEMES,
        "template": Packer().pack(TEMPLATE),
    }
    return html.Div([dcc.Location(id="address"), html.Div(id="page"), dcc.Store(id="config", data=config)])


def _kinds_of_option() -> dict[str, list[str]]:
    """The page's scripts know options only by what a change of them sets off."""
    kinds = {
        "thresholds": Thresholds.model_fields,
        "optional": [name for name, default in Options() if default is None],
        "lists": [name for name, default in Options() if isinstance(default, tuple)],
        "computed": set(SETTINGS) - Thresholds.model_fields.keys(),
        "reading": TABLE.depends,
        "fitting": {*FIT.depends, "rotation"},
        "pointing": {"flip", "name"},
        # A rotation depends on the number kept, and so on nearly everything.
        "rotating": set(SETTINGS) - {"flip", "name"},
        "movingPoints": {*FIT.depends, "rotation", "flip", "x", "y", "biplot_scaling", "plot"},
    }
    return {kind: sorted(names) for kind, names in kinds.items()}


def register(app: Dash, service: Service) -> None:
    prefix = service.settings.url_prefix
    app.clientside_callback("pcascope.panels.start", Input("config", "data"))  # type: ignore[no-untyped-call]

    @app.callback(Output("page", "children"), Input("address", "pathname"), State("address", "search"))
    def show(path: str, search: str) -> Component:
        if not path.startswith(f"{prefix}t/"):
            return start(service)
        try:
            return _analysis(service, path.removeprefix(f"{prefix}t/"), search)
        except UnknownTable as unknown:
            return dead_end(prefix, str(unknown))


def _analysis(service: Service, table_id: str, search: str) -> Component:
    record, settings = service.record(table_id), service.settings
    try:
        options = service.parse_query(table_id, parse_qs(search.removeprefix("?")))
    except InputError as error:
        return dead_end(settings.url_prefix, str(error), f"{settings.url_prefix}t/{table_id}")
    page = analysis_page(
        settings.url_prefix,
        record.shown_name,
        options,
        expiry=f"{record.expires:%d %B %Y}" if record.expires else None,
        most_permutations=settings.max_permutations,
        versions=versions.on_page(service, table_id),
    )
    defaults = service.defaults(table_id).model_dump_json(exclude_none=True)
    # A new id makes React mount the panels anew.
    return html.Div(page, id=f"table-{table_id}", **attributes(data_defaults=defaults))
