"""What the tests of Site-to-Site share: flows with a Remote Process Group."""

from definitions import chain, connection, port

DOOR, HATCH = "door", "hatch"


def remote(url, **fields):
    """A remote group with the ports of `depot`. Their identifiers are not the server's, so names find them."""
    settings = {"targetUris": url, "transportProtocol": "HTTP", "yieldDuration": "50 ms"}
    return port("far", inputPorts=[port(DOOR)], outputPorts=[port(HATCH)], **settings | fields)


def sender(url, door=None, **fields):
    """A group that sends all that enters it."""
    far = remote(url, **fields)
    far["inputPorts"][0] |= door or {}
    return chain(name="sender", outputPorts=[], remoteProcessGroups=[far], connections=[connection("in", DOOR)])


def receiver(url, hatch=None, **fields):
    """A group that gives out all that it receives."""
    far = remote(url, **fields)
    far["outputPorts"][0] |= hatch or {}
    return chain(name="receiver", inputPorts=[], remoteProcessGroups=[far], connections=[connection(HATCH, "out")])


def depot(**queue):
    """A server's group: one queue between two ports that allow remote access."""
    door, hatch = (port(name, allowRemoteAccess=True) for name in (DOOR, HATCH))
    return chain(name="depot", inputPorts=[door], outputPorts=[hatch], connections=[connection(DOOR, HATCH, **queue)])
