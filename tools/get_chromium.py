"""Install Chromium for the tests of the pages, unless there is one."""

import os
import platform
import shutil
import subprocess
import sys


def main() -> None:
    if shutil.which("chromium") or shutil.which("chromium-browser"):
        return
    if shutil.which("apt-get") and os.geteuid() == 0 and _is_debian():
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        # What it recommends includes a printing system, and upgrades systemd.
        install = ["apt-get", "install", "-qq", "--no-install-recommends"]
        subprocess.run([*install, "chromium", "fonts-dejavu-core"], check=True)
    else:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)


def _is_debian() -> bool:
    """Ubuntu's package only points at a snap."""
    return platform.freedesktop_os_release()["ID"] == "debian"


if __name__ == "__main__":
    main()
