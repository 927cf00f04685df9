"""Import names, and the distributions that provide them."""

import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path

PYTHON_2_MODULES = frozenset(
    {"urllib2", "urlparse", "cPickle", "cStringIO", "StringIO", "ConfigParser", "Queue", "Tkinter"}
    | {"httplib", "HTMLParser", "__builtin__", "commands", "thread", "SocketServer", "sets"}
    | {"tkFileDialog", "tkMessageBox", "cookielib", "exceptions", "UserDict"}
)
REMOVED_MODULES = frozenset(
    {"imp", "distutils", "asyncore", "asynchat", "cgi", "imghdr", "audioop", "pipes", "telnetlib"}
    | {"parser", "formatter", "lib2to3", "crypt", "xdrlib", "aifc", "sndhdr", "smtpd"}
)
APPLICATIONS = {
    **dict.fromkeys(("idaapi", "idc", "idautils"), "IDA Pro"),
    **dict.fromkeys(("rospy", "rclpy"), "ROS"),
    **dict.fromkeys(("abaqus", "odbAccess"), "Abaqus"),
    **dict.fromkeys(("win32api", "win32com", "winreg", "msvcrt"), "Windows"),
    "arcpy": "ArcGIS",
    "binaryninja": "Binary Ninja",
    "bpy": "Blender",
    "ghidra": "Ghidra",
    "ij": "ImageJ",
    "matlab": "MATLAB",
    "maya": "Maya",
    "qgis": "QGIS",
    "schrodinger": "Schrödinger's suite",
}
"""Modules that come with an application, and that no package index can stand in for."""
STANDARD = sys.stdlib_module_names | PYTHON_2_MODULES | REMOVED_MODULES | {"tomllib", "__main__"}


def distribution_for(module: str, extra: Mapping[str, str]) -> str | None:
    """Look up the longest known prefix of a dotted name."""
    parts = module.split(".")
    prefixes = (".".join(parts[:length]) for length in range(len(parts), 0, -1))
    return next((found for p in prefixes if (found := extra.get(p) or _table().get(p))), None)


@cache
def _table() -> dict[str, str]:
    lines = Path(__file__).with_name("imports.txt").read_text("utf-8").splitlines()
    entries = (word for line in lines if not line.startswith("#") for word in line.split())
    pairs = (entry.partition(":") for entry in entries)
    return {module: name or module.replace("_", "-").lower() for module, _, name in pairs}
