"""Every page, admin form and API list over a long history: `python -m benchmarks.pages [--runs N]`.

Each is fetched as an administrator and as an editor of one project out of a hundred: 20 times, unless each of the
first five takes less than half the goal. Then Chromium opens large graphs.
"""

import argparse
import re
import shutil
import statistics
import time
import urllib.request
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

from benchmarks import addresses, history, rig
from benchmarks.furniture import GRAPH_JOBS, NEEDS, PLACE, furnish, newest_run
from tests.console.browser.conftest import FLAGS
from tests.support.installation import Installation

GOAL_MS = 100
FEWEST = 5
# A frame that begins after the nodes exist has been painted by the time the next task runs.
DRAWN = """new Promise(function look(done) {
    requestAnimationFrame(() =>
        document.querySelector(".node") ? setTimeout(() => done(performance.now())) : look(done))
})"""


class Visitor:
    def __init__(self, site: Installation, username: str) -> None:
        self._url = site.url
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor)
        token = site.cli("token", username, check=True).stdout.strip()
        self._opener.addheaders = [("Authorization", f"Bearer {token}")]
        page = self._opener.open(f"{site.url}/login/").read().decode()
        csrf = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page)[1]
        form = {"username": username, "password": site.password, "csrfmiddlewaretoken": csrf}
        assert "/login/" not in self._opener.open(f"{site.url}/login/", urlencode(form).encode()).url

    def percentile_95(self, path: str, repeats: int) -> int | str:
        """In milliseconds, or else the status of the refusal in brackets."""
        times = []
        for _ in range(repeats + 1):
            began = time.perf_counter()
            try:
                self._opener.open(self._url + path).read()
            except urllib.error.HTTPError as refusal:
                return f"({refusal.status})"
            times.append((time.perf_counter() - began) * 1000)
            if len(times) == FEWEST + 1 and max(times[1:]) < GOAL_MS / 2:
                break
        return round(statistics.quantiles(times[1:], n=20, method="inclusive")[-1])


def measure(site: Installation, only: str, repeats: int) -> None:
    admin, member = Visitor(site, "admin"), Visitor(site, "member")
    print(f"{'admin':>7}{'member':>7}  95th percentile, ms")
    slowest, refused = {}, []
    for path in filter(re.compile(only).search, addresses.of(site)):
        if (first := admin.percentile_95(path, repeats)) == "(405)":
            continue
        both = first, member.percentile_95(path, repeats)
        print(*(f"{each:>7}" for each in both), f"  {path}", sep="", flush=True)
        if times := [each for each in both if isinstance(each, int)]:
            slowest[path] = max(times)
        else:
            refused.append(path)
    for path in refused:
        print(f"Refused to both, and so not measured: {path}")
    over = {path: ms for path, ms in slowest.items() if ms >= GOAL_MS}
    print(f"{len(slowest)} addresses answered, and {len(over)} of them took {GOAL_MS} ms or more.")
    for path in sorted(slowest, key=slowest.__getitem__, reverse=True)[: max(len(over), 5)]:
        print(f"{slowest[path]:>7}  {path}")


def open_graphs(site: Installation, repeats: int = 5) -> None:
    print(f"From asking for a page until its graph of {GRAPH_JOBS:,} jobs is drawn, the slowest of {repeats}, ms")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS).new_page()
        page.goto(f"{site.url}/login/")
        page.get_by_label("Username").fill("member")
        page.get_by_label("Password").fill(site.password)
        page.get_by_role("button", name="Sign in").click()
        for shape in NEEDS:
            for path in f"/workflows/{PLACE}/{shape}/", f"/runs/{newest_run(site, shape)}/":
                times = []
                for _ in range(repeats):
                    page.goto(site.url + path, wait_until="commit")
                    times.append(page.evaluate(DRAWN))
                print(f"{max(times):>7.0f}  {shape}: {path}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--only", default="", metavar="REGEX", help="just these addresses, and no graph")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the installation here, and use it again")
    options = parser.parse_args()
    print(rig.machine())
    with rig.installation(options.keep) as site:
        new = not site.home.path.exists()
        site.up("--no-backup")  # of a kept million runs, whenever there is a new migration
        if new:
            history.fill(site, options.runs)
            furnish(site)
        measure(site, options.only, options.repeats)
        if not options.only:
            open_graphs(site)


if __name__ == "__main__":
    main()
