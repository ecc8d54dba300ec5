"""Where jars come from: Maven Central, or its mirror in the user's Maven settings."""

import os
import re
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from lonscope.errors import DatabaseError

CENTRAL = "https://repo.maven.apache.org/maven2"


class Repository(NamedTuple):
    url: str
    #: A user and a password.
    login: tuple[str, str] | None = None


def settings_file() -> Path:
    return Path.home() / ".m2" / "settings.xml"


def repository() -> Repository:
    """The repository to fetch jars from: Maven Central, or the user's mirror of it.

    As in Maven, a mirror of ``central`` alone comes before the first whose pattern covers it.
    """
    if not (file := settings_file()).is_file():
        return Repository(CENTRAL)
    try:
        settings = ElementTree.parse(file)
    except ElementTree.ParseError as error:
        raise DatabaseError(
            f"{file} may name a mirror to fetch Neo4j from, but is not XML: {error}. Correct it."
        ) from None
    mirrors = [each for each in settings.iterfind("{*}mirrors/{*}mirror") if _covers_central(each)]
    if not mirrors:
        return Repository(CENTRAL)
    mirror = min(mirrors, key=lambda each: _text(each, "mirrorOf") != "central")
    logins = {
        _text(server, "id"): (_text(server, "username"), _text(server, "password"))
        for server in settings.iterfind("{*}servers/{*}server")
        if _text(server, "username")
    }
    return Repository(_text(mirror, "url").rstrip("/"), logins.get(_text(mirror, "id")))


def _covers_central(mirror: ElementTree.Element) -> bool:
    patterns = set(map(str.strip, _text(mirror, "mirrorOf").split(",")))
    return "!central" not in patterns and bool(patterns & {"central", "*", "external:*"})


def _text(element: ElementTree.Element, child: str) -> str:
    """The text of an element's child, with each ``${env.NAME}`` filled in."""
    text = element.findtext(f"{{*}}{child}", "").strip()
    return re.sub(r"\$\{env\.(\w+)\}", lambda found: os.environ.get(found[1], found[0]), text)
