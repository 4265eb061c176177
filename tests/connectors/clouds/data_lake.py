"""Data Lake Storage, which Azurite lacks, written from the documentation of its Path operations."""

import posixpath
import re
import threading
import time
from email.utils import formatdate
from urllib.parse import parse_qsl, unquote, urlsplit

from connectors.clouds.stand_ins import Mock
from mocks import tls

PAGE = 10


def refusal(status, code):
    return status, {"x-ms-error-code": code}, {"error": {"code": code, "message": code}}


class DataLake(Mock):
    """`files` and `folders` have paths that start with the file system's name."""

    def __init__(self):
        self.files, self.folders, self.changed, self.appended = {}, set(), {}, {}
        self.lock = threading.RLock()
        super().__init__(context=tls())

    def add(self, path, content=b""):
        with self.lock:
            self.files[path], self.changed[path] = content, time.time()
            while path := posixpath.dirname(path):
                self.folders.add(path)

    def answer(self, request):
        url = urlsplit(request.path)
        path, query = unquote(url.path).split("/", 2)[2].rstrip("/"), dict(parse_qsl(url.query))
        with self.lock:
            if query.get("resource") == "filesystem":
                return self.list(path, query)
            if request.command == "PUT":
                return self.create(path, query, request.headers)
            if path not in self.files and path not in self.folders:
                return refusal(404, "PathNotFound")
            return getattr(self, request.command.lower())(path, query, request)

    def create(self, path, query, headers):
        if headers["If-None-Match"] == "*" and path in self.files:
            return refusal(409, "PathAlreadyExists")
        if source := headers["x-ms-rename-source"]:
            if (source := unquote(urlsplit(source).path)[1:]) not in self.files:
                return refusal(404, "SourcePathNotFound")
            if "/" in (parent := posixpath.dirname(path)) and parent not in self.folders:
                return refusal(404, "RenameDestinationParentPathNotFound")
            self.add(path, self.files.pop(source))
        elif query["resource"] == "directory":
            self.folders.add(path)
        else:
            self.add(path)
            self.appended[path] = b""
        return 201, {}, b""

    def patch(self, path, query, request):
        if query["action"] == "append":
            self.appended[path] = self.appended[path][: int(query["position"])] + request.body
            return 202, {}, b""
        if int(query["position"]) != len(self.appended[path]):
            return refusal(400, "InvalidFlushPosition")
        self.add(path, self.appended[path])
        return 200, {}, b""

    def delete(self, path, query, request):
        within = [each for each in self.files if each.startswith(f"{path}/")]
        if within and query.get("recursive") != "true":
            return refusal(409, "DirectoryNotEmpty")
        self.files = {each: content for each, content in self.files.items() if each not in (path, *within)}
        self.folders.discard(path)
        return 200, {}, b""

    def get(self, path, query, request):
        content = self.files.get(path, b"")
        headers = {"ETag": '"0x1"', "x-ms-blob-type": "BlockBlob", "Last-Modified": formatdate(usegmt=True)}
        headers |= {"x-ms-meta-hdi_isfolder": "true"} if path in self.folders else {}
        if not (span := re.fullmatch(r"bytes=(\d+)-(\d+)", request.headers["x-ms-range"] or "")):
            return 200, headers, content
        if not (part := content[int(span[1]) : int(span[2]) + 1]):
            return refusal(416, "InvalidRange")
        return 206, headers | {"Content-Range": f"bytes {span[1]}-{int(span[1]) + len(part) - 1}/{len(content)}"}, part

    head = get

    def list(self, system, query):
        base = posixpath.join(system, query.get("directory", ""), "")
        paths = [each for each in sorted({*self.files, *self.folders}) if each.startswith(base)]
        paths = [each for each in paths if query["recursive"] == "true" or "/" not in each[len(base) :]]
        start = int(query.get("continuation", 0))
        page = [
            {
                "name": each.partition("/")[2],
                "contentLength": str(len(self.files.get(each, b""))),
                "lastModified": formatdate(self.changed.get(each), usegmt=True),
                "etag": "0x1",
                **({"isDirectory": "true"} if each in self.folders else {}),
            }
            for each in paths[start : start + PAGE]
        ]
        return 200, {"x-ms-continuation": start + PAGE} if paths[start + PAGE :] else {}, {"paths": page}
