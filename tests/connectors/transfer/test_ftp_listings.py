from datetime import datetime

import pytest

from headrace._shipped.transfer._ftp import _listed


@pytest.mark.parametrize(
    ("line", "name", "kind", "size", "modified"),
    [
        (
            "-rw-r--r--    1 1000     1000           12 Mar 05  2019  two  spaces",
            " two  spaces",
            "file",
            12,
            "2019-03-05",
        ),
        ("drwxr-sr-x+ 2 ftp 4096 Dec 31 1999 no group", "no group", "directory", 4096, "1999-12-31"),
        ("lrwxrwxrwx 1 a b 3 Jan  1  2020 link -> end", "link", "link", 3, "2020-01-01"),
        ("03-05-19  12:07AM                 1234 a b.txt", "a b.txt", "file", 1234, "2019-03-05 00:07"),
        ("03-05-2019  17:07       <DIR>          in", "in", "directory", 0, "2019-03-05 17:07"),
    ],
)
def test_reads_the_lines_of_unix_and_windows_servers(line, name, kind, size, modified):
    file = _listed(line)
    assert (file.name, file.kind, file.size, file.modified) == (
        name,
        kind,
        size,
        datetime.fromisoformat(modified).timestamp(),
    )
