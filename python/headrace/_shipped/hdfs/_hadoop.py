"""What the HDFS processors share."""

import posixpath
import time
from collections.abc import Iterable, Sequence
from typing import ClassVar

from headrace._core import PropertyValue
from headrace._shipped import java
from headrace._shipped.api import Problem, Property
from headrace._shipped.component import Component, Subject
from headrace._shipped.hdfs._configuration import KEY, Configuration
from headrace._shipped.hdfs._webhdfs import Status, WebHdfs, plain_path
from headrace._shipped.kinds import Pattern, PerFile, PerFlow, Period, Switch, Unused

URL = {"hadoop.file.url": "The file's URL."}


class Hadoop(Component):
    package = "org.apache.nifi.processors.hadoop"
    bundle = "nifi-hadoop-nar"
    requires = ["urllib3==2.*"]
    ignores: ClassVar[Sequence[str]] = ["Kerberos Relogin Period", "Distributed Cache Service"]

    resources = PerFlow(
        KEY,
        "The paths of `core-site.xml` and `hdfs-site.xml`, with commas between them; by default those in "
        "`HADOOP_CONF_DIR`. HDFS is reached through WebHDFS: at `dfs.namenode.http-address`, or else at port 9870 of "
        "the host in `fs.defaultFS`. The user is `HADOOP_USER_NAME`, or the one who runs Headrace.",
    )
    kerberos = Property("Kerberos User Service", "Who logs in.", unsupported=True, formerly=["kerberos-user-service"])
    old_kerberos = Property("kerberos-credentials-service", "Who logs in, in NiFi 1.x.", unsupported=True)
    principal = Property("Kerberos Principal", "Who logs in, in NiFi 1.x.", unsupported=True)
    keytab = Unused("Kerberos Keytab")
    kerberos_password = Unused("Kerberos Password", sensitive=True)
    jars = Unused("Additional Classpath Resources")

    def check(self) -> Iterable[Problem]:
        try:
            Configuration(self.text(self.resources))
        except Problem as problem:
            yield problem

    def start(self) -> None:
        super().start()
        self.hdfs = WebHdfs(Configuration(self.text(self.resources)))

    def stop(self) -> None:
        self.hdfs.close()

    def path(self, value: PropertyValue, file: Subject = None) -> str:
        return plain_path(self.text(value, file))


class Aged(Hadoop):
    youngest = Period("Minimum File Age", "Younger files are left for later.", formerly=["minimum-file-age"])
    oldest = Period("Maximum File Age", "Older files are left alone.", formerly=["maximum-file-age"])

    def check(self) -> Iterable[Problem]:
        yield from super().check()
        if (self.seconds(self.youngest) or 0) > (self.seconds(self.oldest) or float("inf")):
            yield Problem("invalid", "it is more than Maximum File Age", "lower it", "Minimum File Age")

    def is_of_age(self, status: Status) -> bool:
        age: float = max(0, time.time() - status["modificationTime"] / 1000)
        return (self.seconds(self.youngest) or 0) <= age <= (self.seconds(self.oldest) or age)


class Filtered(Hadoop):
    pattern = Pattern("File Filter Regex", "What a file's name must match.")
    skips_dotted = Switch("Ignore Dotted Files", "Whether names that start with a dot are left alone.", default="true")

    def is_wanted(self, path: str) -> bool:
        name = posixpath.basename(path)
        return not (self.flag(self.skips_dotted) and name.startswith(".")) and java.matches(
            self.text(self.pattern), name
        )


class Placing(Hadoop):
    """For those that make files."""

    owner = PerFile("Remote Owner", "Who gets the file, and a directory that is made. It takes HDFS's superuser.")
    group = PerFile("Remote Group", "Their group.")

    def umask(self) -> int:
        return int(self.hdfs.configuration.get("fs.permissions.umask-mode", "022"), 8)

    def make_folder(self, path: str, file: Subject) -> bool:
        """Says whether it was missing."""
        if status := self.hdfs.status(path):
            if status["type"] != "DIRECTORY":
                raise NotADirectoryError(f"{path} is not a directory")
            return False
        self.hdfs.call("PUT", path, "MKDIRS", permission=f"{0o777 & ~self.umask():o}")
        self.give_away(path, file)
        return True

    def give_away(self, path: str, file: Subject) -> None:
        owner, group = self.text(self.owner, file) or None, self.text(self.group, file) or None
        try:
            if owner or group:
                self.hdfs.call("PUT", path, "SETOWNER", owner=owner, group=group)
        except OSError as error:
            self.logger.warn(f"the owner of {path} was not changed: {error}")

    def whereabouts(self, path: str) -> dict[str, str]:
        folder, name = posixpath.split(path)
        return {"filename": name, "absolute.hdfs.path": folder, "hadoop.file.url": self.hdfs.url(path)}
