"""Hadoop's site files, and where they say that the NameNodes are."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree import ElementTree

from headrace._shipped.api import Problem

KEY = "Hadoop Configuration Resources"
_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


class Configuration:
    """It raises `Problem` for files that are missing, or that describe what is not implemented."""

    def __init__(self, resources: str | None) -> None:
        self._values: dict[str, str] = {}
        for path in _files(resources):
            try:
                settings = ElementTree.parse(path).iter("property")
            except (OSError, ElementTree.ParseError) as error:
                raise Problem("environment", f"{path} cannot be read: {error}", "correct the path", KEY) from None
            self._values |= {each.findtext("name", "").strip(): each.findtext("value", "").strip() for each in settings}
        self.uri = urlsplit(self.get("fs.defaultFS") or self.get("fs.default.name") or "file:///")
        if self.uri.scheme not in ("hdfs", "webhdfs", "swebhdfs"):
            problem = f"Headrace does not implement Hadoop's file system {self.uri.scheme!r}"
            raise Problem("unsupported", problem, "set fs.defaultFS to an hdfs:// address", KEY)
        if self.get("hadoop.security.authentication", "simple").lower() != "simple":
            raise Problem(
                "unsupported", "Headrace does not implement Kerberos for HDFS", "use simple authentication", KEY
            )

    def get(self, name: str, default: str = "") -> str:
        def expand(found: re.Match[str]) -> str:
            return os.environ.get(found[2], found[0]) if found[1] else self._values.get(found[2], found[0])

        return re.sub(r"\$\{(env\.)?([^}]+)\}", expand, self._values.get(name) or default)

    def seconds(self, name: str, default: float) -> float:
        found = re.fullmatch(r"(\d+)(ms|s|m|h)?", self.get(name))
        return int(found[1]) * _UNITS[found[2] or "ms"] if found else default

    def name_nodes(self) -> list[str]:
        """The URL of each one's web server."""
        is_secure = self.uri.scheme == "swebhdfs" or self.get("dfs.http.policy").upper() == "HTTPS_ONLY"
        scheme, usual_port = ("https", 9871) if is_secure else ("http", 9870)
        service = self.uri.netloc
        members = [f".{service}.{each.strip()}" for each in self.get(f"dfs.ha.namenodes.{service}").split(",") if each]
        if not members and self.uri.scheme != "hdfs":
            return [f"{scheme}://{self.uri.hostname}:{self.uri.port or usual_port}"]
        urls = []
        for member in members or [""]:
            web = urlsplit("//" + self.get(f"dfs.namenode.{scheme}-address{member}"))
            calls = urlsplit("//" + self.get(f"dfs.namenode.rpc-address{member}")) if member else self.uri
            host = calls.hostname if web.hostname in (None, "0.0.0.0") else web.hostname
            urls.append(f"{scheme}://{host}:{web.port or usual_port}")
        return urls


def _files(resources: str | None) -> Iterable[Path]:
    if resources:
        return [Path(each.strip().removeprefix("file:")).expanduser() for each in resources.split(",") if each.strip()]
    if folder := os.environ.get("HADOOP_CONF_DIR"):
        return [path for name in ("core-site.xml", "hdfs-site.xml") if (path := Path(folder, name)).exists()]
    raise Problem("environment", "there is no Hadoop configuration", "name the files, or set HADOOP_CONF_DIR", KEY)
