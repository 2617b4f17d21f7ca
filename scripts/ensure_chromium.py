"""Get Chromium if it is missing: Debian's package when run as root, else Playwright's download."""

import os
import shutil
import subprocess
import sys

from spot_diff_bench.core.errors import BenchError
from spot_diff_bench.tracks.diffspot.chromium import SETTING, find_chromium


def install() -> None:
    if hasattr(os, "geteuid") and os.geteuid() == 0 and shutil.which("apt-get"):
        quiet = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(["apt-get", "update", "-qq"], env=quiet, check=False)
        # Older releases have no headless shell.
        for package in ("chromium-headless-shell", "chromium"):
            command = ["apt-get", "install", "-y", "-qq", "--no-install-recommends", package]
            if subprocess.run(command, env=quiet, check=False).returncode == 0:
                return
    subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)


def main() -> int:
    try:
        try:
            found = find_chromium()
        except BenchError:
            # Installing cannot mend a wrong setting.
            if os.environ.get(SETTING):
                raise
            install()
            found = find_chromium()
    except BenchError as error:
        print(error, file=sys.stderr)
        return error.exit_code
    print(f"Chromium: {found}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
