import pandas as pd
import pytest
from sklearn.datasets import load_wine


@pytest.fixture
def wine():
    """With an index that is neither sorted nor text, and a categorical column."""
    data = load_wine(as_frame=True)
    frame = data.data.assign(cultivar=pd.Categorical(data.target_names[data.target]))
    return frame.set_axis(pd.Index(range(5000, 5000 - 7 * len(frame), -7), name="bottle"))
