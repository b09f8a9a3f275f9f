import subprocess
import sys

from raterlens_dashboard.server import launch

IMPORT_THE_CORE = """
import importlib, pkgutil, raterlens
for module in pkgutil.walk_packages(raterlens.__path__, "raterlens."):
    importlib.import_module(module.name)
"""
ASK_FOR_HELP = """
from raterlens_dashboard.cli.commands import app
for command in ([], ["serve"], ["analyze"], ["simulate"]):
    app([*command, "--help"], standalone_mode=False)
"""


def packages_loaded_by(code):
    script = code + "import sys; print(*{name.partition('.')[0] for name in sys.modules})"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    return set(run.stdout.splitlines()[-1].split())


def test_the_core_needs_nothing_of_the_dashboard():
    loaded = packages_loaded_by(IMPORT_THE_CORE)
    assert "pandas" in loaded
    assert not loaded & {"streamlit", "plotly", "typer", "raterlens_dashboard"}


def test_help_loads_no_numerical_library():
    loaded = packages_loaded_by(ASK_FOR_HELP)
    assert "typer" in loaded
    assert not loaded & {"numpy", "pandas", "scipy", "pyarrow", "streamlit", "plotly"}


def test_the_theme_and_the_private_settings_are_found_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = launch.server_config(8630)
    assert (config["server.address"], config["server.port"]) == ("127.0.0.1", 8630)
    assert config["browser.gatherUsageStats"] is False
    assert config["client.allowedOrigins"] == []
    assert any(name.startswith("theme.") for name in config)
