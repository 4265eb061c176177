"""The API that NiFi's Python processors import. It keeps NiFi's names; the code is Headrace's own."""

from pkgutil import extend_path as _extend_path

# Some projects add modules of their own to this package, from a `nifiapi` folder elsewhere on the path.
__path__ = _extend_path(__path__, __name__)
