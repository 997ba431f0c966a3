"""The client for addresses that people or models choose.

Each address is checked as its socket opens, so a redirect, or a name that resolves differently
the second time, meets the same rule as the URL that was typed.
"""

import socket
from enum import Flag, auto
from functools import partial
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aiohttp import AddrInfoType, ClientSession
    from aiohttp.abc import AbstractResolver

NAT64 = ip_network("64:ff9b::/96")
# Cloud metadata services that lie outside the link-local ranges.
METADATA = frozenset(map(ip_address, ("100.100.100.200", "168.63.129.16", "fd00:ec2::254")))


class Reach(Flag):
    PUBLIC = auto()
    PRIVATE = auto()
    ANY = PUBLIC | PRIVATE

    @classmethod
    def allowing(cls, *, private: bool) -> Reach:
        return cls.ANY if private else cls.PUBLIC


class OutOfReach(PermissionError):
    """The address is not one that this client may open."""


def permits(reach: Reach, host: str) -> bool:
    address = _unwrapped(ip_address(host))
    if address.is_link_local or address.is_multicast or address in METADATA:
        return False
    return (Reach.PUBLIC if address.is_global else Reach.PRIVATE) in reach


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one stands for, if any."""
    if isinstance(address, IPv4Address):
        return address
    if address in NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _open_socket(reach: Reach, target: AddrInfoType) -> socket.socket:
    family, kind, protocol, _, address = target
    if not permits(reach, str(address[0])):
        raise OutOfReach("This address is not allowed.")
    return socket.socket(family, kind, protocol)


def session(reach: Reach = Reach.PUBLIC, resolver: AbstractResolver | None = None) -> ClientSession:
    """A session with no cookies, no ambient proxy and no ceiling on its connections."""
    import aiohttp

    guard = partial(_open_socket, reach)
    connector = aiohttp.TCPConnector(limit=0, resolver=resolver, socket_factory=guard)
    return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())


def caused_by(error: BaseException | None, kind: type[BaseException]) -> bool:
    """Whether `kind` lies under the errors that HTTP libraries wrap around one another."""
    return error is not None and (isinstance(error, kind) or caused_by(error.__cause__, kind))
