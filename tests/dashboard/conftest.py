import pytest
from streamlit.testing.v1 import AppTest

from dashboard.driving import APP, configure
from raterlens_dashboard.ui import on_demand
from raterlens_dashboard.workspace import config


@pytest.fixture(autouse=True)
def _unconfigured():
    yield
    config.use(config.Config())


@pytest.fixture
def source(tmp_path):
    return tmp_path / "scores.csv"


@pytest.fixture
def start(source, monkeypatch):
    """With every tab and expander drawn, since only a browser can open one."""
    monkeypatch.setattr(on_demand, "is_open", lambda _: True)

    def started(frame=None):
        configure(sources=())
        if frame is not None:
            frame.to_csv(source, index=False)
            configure(sources=(str(source),))
        return AppTest.from_file(APP, default_timeout=120).run()

    return started
