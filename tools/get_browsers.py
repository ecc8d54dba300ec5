"""Install Chromium and Firefox for the tests of the pages, unless they are there."""

import os
import platform
import shutil
import subprocess
import sys

#: By Playwright's name for each: Debian's package, and the other name of its program.
BROWSERS = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr", "firefox")}


def main() -> None:
    if not (missing := [name for name in BROWSERS if not any(map(shutil.which, BROWSERS[name]))]):
        return
    if shutil.which("apt-get") and os.geteuid() == 0 and _is_debian():
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        # What they recommend includes a printing system, and upgrades systemd.
        install = ["apt-get", "install", "-qq", "--no-install-recommends", "fonts-dejavu-core"]
        subprocess.run([*install, *(BROWSERS[name][0] for name in missing)], check=True)
    else:
        subprocess.run([sys.executable, "-m", "playwright", "install", *missing], check=True)


def _is_debian() -> bool:
    """Ubuntu's packages only point at snaps."""
    return platform.freedesktop_os_release()["ID"] == "debian"


if __name__ == "__main__":
    main()
