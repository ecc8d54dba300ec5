"""The locked jars of Neo4j, GDS and Browser, in the user's cache folder."""

import hashlib
import os
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from lonscope.database import maven
from lonscope.errors import DatabaseError
from lonscope.runtime import progress, waiting

if TYPE_CHECKING:
    from requests import Session

LOCK = Path(__file__).with_name("jars.lock")
_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Jar:
    part: str
    group: str
    artifact: str
    version: str
    classifier: str
    size: int
    sha256: str

    @property
    def file_name(self) -> str:
        """The jar's file name, as Maven gives it."""
        return "-".join(filter(None, [self.artifact, self.version, self.classifier])) + ".jar"

    @property
    def path(self) -> Path:
        # Neo4j scans every jar in its plugin folder, so GDS's libraries stay outside it.
        subfolder = "plugins" if self.group == "org.neo4j.gds" else self.part
        return folder() / subfolder / f"{self.group}-{self.file_name}"

    @property
    def in_repository(self) -> str:
        group = self.group.replace(".", "/")
        return f"{group}/{self.artifact}/{self.version}/{self.file_name}"

    def is_intact(self) -> bool:
        if not self.path.is_file():
            return False
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256


def locked() -> list[Jar]:
    jars = []
    for line in LOCK.read_text().splitlines():
        part, coordinates, size, sha256 = line.split()
        group, artifact, version, classifier = coordinates.split(":")
        jars.append(Jar(part, group, artifact, version, classifier, int(size), sha256))
    return jars


def folder() -> Path:
    """One folder for each lock file, so that two releases never mix their jars."""
    cache = os.environ.get("LONSCOPE_CACHE") or user_cache_path("lonscope", appauthor=False)
    release = hashlib.sha256(LOCK.read_bytes()).hexdigest()[:12]
    return Path(cache).expanduser().resolve() / f"jars-{release}"


def class_path() -> list[str]:
    return [str(folder() / subfolder / "*") for subfolder in ("server", "plugins", "gds")]


def fetch() -> None:
    """Check every jar against its hash, and download those that are missing or damaged."""
    jars = locked()
    folder().mkdir(parents=True, exist_ok=True)
    with waiting.locked(folder() / "fetch.lock", "checking or fetching Neo4j's jars"):
        wanted = [jar for jar in jars if not jar.is_intact()]
        if not wanted:
            return
        size, source = sum(jar.size for jar in wanted), maven.repository()
        progress.say(
            f"Fetching {len(wanted)} of the {len(jars)} jars of Neo4j Community, GDS "
            f"and Browser into {folder()}.\nThey are GPLv3 software and run as a separate process."
        )
        with (
            progress.bar("Fetching Neo4j", size, "B", unit_scale=True) as bar,
            _session(source) as session,
            ThreadPoolExecutor(8) as pool,
        ):
            for jar in pool.map(lambda jar: _download(jar, source.url, session), wanted):
                bar.update(jar.size)


def _session(source: maven.Repository) -> "Session":
    """An HTTP session that keeps its connections, as making one takes longer than most jars do."""
    from requests import Session
    from requests.adapters import HTTPAdapter, Retry

    session = Session()
    session.auth = source.login
    session.mount(source.url, HTTPAdapter(max_retries=Retry(3, connect=0, status_forcelist=[429])))
    return session


def _download(jar: Jar, url: str, session: "Session") -> Jar:
    for _ in range(2):
        try:
            response = session.get(f"{url}/{jar.in_repository}", timeout=_TIMEOUT_SECONDS)
            response.raise_for_status()
            if hashlib.sha256(response.content).hexdigest() == jar.sha256:
                jar.path.parent.mkdir(exist_ok=True)
                jar.path.write_bytes(response.content)
                return jar
            cause = "its SHA-256 is not the locked one"
        except OSError as error:
            cause = str(error)
    raise DatabaseError(
        f"Could not download {jar.path.name}: {cause}\n"
        "The first start needs the network and 160 MB of disk. Check both, HTTPS_PROXY, and any "
        f"mirror in {maven.settings_file()}, and run the command again; or set NEO4J_URI to use "
        "a server that you have."
    )


def unpack_browser(destination: Path) -> None:
    """Put Browser's files in ``destination/browser``, where a guide can stand beside them."""
    (jar,) = (jar for jar in locked() if jar.part == "browser")
    shutil.rmtree(destination, ignore_errors=True)
    with zipfile.ZipFile(jar.path) as archive:
        archive.extractall(destination, [n for n in archive.namelist() if n.startswith("browser/")])
