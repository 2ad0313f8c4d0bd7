"""The yardstick: a Dash page with three plots of the same table, and nothing else."""

from dash import Dash, dcc, html
from sklearn.datasets import load_breast_cancer
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

_data = load_breast_cancer()
_pca = PCA()
_scores = _pca.fit_transform(scale(_data.data))
_plots = [
    [
        {"mode": "markers", "x": _scores[rows, 0].tolist(), "y": _scores[rows, 1].tolist()}
        for rows in (_data.target == 0, _data.target == 1)
    ],
    [{"type": "bar", "y": _pca.explained_variance_ratio_.tolist()}],
    [{"mode": "markers", "y": _pca.explained_variance_.tolist()}],
]

app = Dash(__name__)
app.layout = html.Div([dcc.Graph(figure={"data": traces}) for traces in _plots])
server = app.server
