"""The files, URLs and texts that a property with a `ResourceDefinition` refers to."""

import io
import os
from enum import Enum
from urllib.parse import urlsplit

from headrace._host.java import ArrayList
from headrace._host.problems import Problem
from headrace._host.readers import InputStream
from nifiapi.properties import ResourceDefinition


class ResourceType(str, Enum):
    FILE = "file"
    DIRECTORY = "directory"
    TEXT = "text"
    URL = "URL"

    def toString(self) -> str:
        return self.value

    __str__ = toString


class Location(str):
    """A path or a URL, with the getters of Java's classes for them."""

    def toString(self) -> str:
        return str(self)

    getPath = toExternalForm = toString

    def getAbsolutePath(self) -> str:
        return os.path.abspath(self)

    def getName(self) -> str:
        return os.path.basename(self)

    def exists(self) -> bool:
        return os.path.exists(self)


class Resource:
    def __init__(self, text: str, definition: ResourceDefinition) -> None:
        place = text.strip()
        on_disk = definition.allow_file or definition.allow_directory
        looks_like_a_path = place.startswith(("/", "./")) or os.path.exists(place)
        self._text, self._url, self._path = text, "", ""
        if definition.allow_url and place.startswith(("http://", "https://")):
            self._url = place
        elif definition.allow_url and place.startswith("file:"):
            self._path = urlsplit(place).path
        elif not definition.allow_text or (on_disk and looks_like_a_path):
            self._path = place

    def getResourceType(self) -> ResourceType:
        if self._path:
            return ResourceType.DIRECTORY if os.path.isdir(self._path) else ResourceType.FILE
        return ResourceType.URL if self._url else ResourceType.TEXT

    def getLocation(self) -> str | None:
        return os.path.abspath(self._path) if self._path else self._url or None

    def asFile(self) -> Location | None:
        return Location(self._path) if self._path else None

    def asURL(self) -> Location | None:
        location = self.getLocation()
        return None if location is None else Location(self._url or f"file:{location}")

    def isAccessible(self) -> bool:
        return not self._path or os.access(self._path, os.R_OK)

    def read(self) -> InputStream:
        if self._url:
            from urllib.request import urlopen

            return InputStream(urlopen(self._url))
        return InputStream(open(self._path, "rb") if self._path else io.BytesIO(self._text.encode()))


class Resources:
    def __init__(self, text: str | None, definition: ResourceDefinition | None) -> None:
        places = filter(None, map(str.strip, (text or "").split(",")))
        self._all = [Resource(place, definition) for place in places] if definition else []

    def asList(self) -> ArrayList:
        return ArrayList(self._all)

    def asLocations(self) -> ArrayList:
        return ArrayList(filter(None, map(Resource.getLocation, self._all)))

    def asURLs(self) -> ArrayList:
        return ArrayList(filter(None, map(Resource.asURL, self._all)))

    def getCount(self) -> int:
        return len(self._all)


def objection(text: str, definition: ResourceDefinition) -> Problem | None:
    """Why the text does not refer to what the definition allows, if it does not."""
    if definition.allow_text:
        return None
    resources = Resources(text, definition).asList()
    if not resources:
        return Problem("invalid", "it names no resource", "name one, or unset the property")
    if len(resources) > 1 and not definition.allow_multiple:
        return Problem("invalid", f"it names {len(resources)} resources, and takes one", "name only one")
    for resource in resources:
        kind, location = resource.getResourceType(), resource.getLocation()
        if not resource.isAccessible():
            return Problem("environment", f"{location} does not exist or cannot be read", "correct the path")
        if not getattr(definition, f"allow_{kind.name.lower()}"):
            return Problem("invalid", f"{location} is a {kind}, which the property does not take", "name another")
    return None
