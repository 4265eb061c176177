"""The disk under a data directory, which can fill up and lose power. `disk.c` is its other half."""

import struct
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

SECTOR = 512
HEAD = struct.Struct("6q")


class Write(NamedTuple):
    offset: int
    length: int
    size_before: int
    old: bytes


def compile_shim(folder):
    library = folder / "disk.so"
    source = Path(__file__).with_name("disk.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-Wall", "-o", library, source, "-ldl", "-lpthread"], check=True)
    return library


class Disk:
    def __init__(self, shim, folder):
        folder = folder.resolve()
        self.data, self._log, self._full = folder / "data", folder / "undo", folder / "full"
        self._shim = shim
        self.syncs = True
        self.undone = Counter()
        # What no sync has covered. A kill leaves it to a later loss of power.
        self._writes = defaultdict(list)
        self._names = set()

    def environment(self, kill_at=0):
        self._read_log()
        paths = {"LD_PRELOAD": self._shim, "FAULT_DATA": self.data, "FAULT_LOG": self._log, "FAULT_FULL": self._full}
        return {**paths, "FAULT_KILL_AT": str(kill_at), **({} if self.syncs else {"FAULT_NO_SYNC": "1"})}

    def fill(self, what_fails):
        self._full.write_text(what_fails.upper())

    def make_room(self):
        self._full.unlink()

    def lose_power(self, random, share=None):
        """Undoes a share of what was not synced, sector by sector. A deletion always stands: the worst case."""
        self._read_log()
        for path in sorted({*self._writes, *self._names}):
            lost = share or random.choice([0, 0.02, 0.02, 0.5, 1, 1])
            if path in self._names and random.random() < lost:
                path.unlink(missing_ok=True)
                self.undone["new files"] += 1
            elif path.exists() and self._writes[path] and lost:
                tear(path, self._writes[path], lost, random)
                self.undone["files torn" if lost < 1 else "files put back"] += 1
        self._writes.clear()
        self._names.clear()

    def _read_log(self):
        self._log.touch()
        log, at = self._log.read_bytes(), 0
        self._log.unlink()
        while at + HEAD.size <= len(log):
            kind, name_length, offset, length, size, kept = HEAD.unpack_from(log, at)
            name = at + HEAD.size
            at = name + name_length + kept
            if at > len(log):
                break
            path = Path(log[name : name + name_length].decode())
            if chr(kind) == "W":
                self._writes[path].append(Write(offset, length, size, log[at - kept : at]))
                continue
            self._writes.pop(path, None)
            if chr(kind) == "C":
                self._names.add(path)
            elif chr(kind) == "S":
                self._names = {name for name in self._names if name.parent != path}


def tear(path, writes, lost, random):
    """Leaves each sector, and the size, as it was at some time since the last sync."""
    content = bytearray(path.read_bytes())
    sizes = [*(write.size_before for write in writes), len(content)]
    content.extend(bytes(max(sizes) - len(content)))
    for offset, length, _, old in reversed(writes):
        end, old = min(offset + length, len(content)), old.ljust(length, b"\0")
        for sector in range(offset - offset % SECTOR, end, SECTOR):
            start, stop = max(sector, offset), min(sector + SECTOR, end)
            if start < stop and random.random() < lost:
                content[start:stop] = old[start - offset : stop - offset]
    size = sizes[0] if lost == 1 else random.choice([sizes[-1], random.choice(sizes)])
    path.write_bytes(content[:size])
