import os
import signal
import time
import zipfile

import pytest

pytest.register_assert_rewrite("connectors.delivery", "connectors.systems")

# The zone in which NiFi's answers were recorded.
os.environ["TZ"] = "UTC"
time.tzset()


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    """Builds one-module wheels, in the only place where uv will look."""
    shelf = tmp_path / "wheels"
    shelf.mkdir()
    (tmp_path / "uv.toml").write_text(f"no-index = true\nfind-links = [{str(shelf)!r}]\n")
    monkeypatch.setenv("UV_CONFIG_FILE", str(tmp_path / "uv.toml"))
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv-cache"))

    def build(name, version):
        info = f"{name}-{version}.dist-info"
        files = {
            f"{name}/__init__.py": f"VERSION = {version!r}\n",
            f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        }
        files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
        with zipfile.ZipFile(shelf / f"{name}-{version}-py3-none-any.whl", "w") as archive:
            for path, text in files.items():
                archive.writestr(path, text)

    return build


# A shell starts a background job with Ctrl-C ignored, and the processes that tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
