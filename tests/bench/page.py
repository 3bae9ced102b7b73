"""Times the page's view of a differential analysis of 23,716 genes, in Chromium. Run after `make test`."""

import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import cohorts  # noqa: E402
from harness import Server  # noqa: E402
from visitor import Visitor, chromium  # noqa: E402

# From the change of the address to the second frame after every plot has its size.
TIME_THE_VIEW = """
const [view, done] = arguments, start = performance.now();
location.hash = view;
(function look() {
  const charts = [...document.querySelectorAll("canvas")].map((canvas) => Chart.getChart(canvas));
  const drawn = charts.length > 1 && charts.every((chart) => chart?.width > 100);
  requestAnimationFrame(drawn ? () => requestAnimationFrame(() => done(performance.now() - start)) : look);
})();"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder) / "data") as server, chromium() as browser:
        page, cohort = Visitor(browser, server, None), cohorts.expression(1, 90, 90, 0.5, 23716)
        client = page.sign_in(server.key())
        dataset = client.dataset(cohort.matrix(), modality="expression", parts={"samples": cohort.sheet()})
        view, times = f"#/analyses/{client.analyse(dataset, 'differential', positive='case')['id']}", []
        for _ in range(7):
            page.open("keys", "Keys")
            times.append(browser.execute_async_script(TIME_THE_VIEW, view))
        print(f"first {times[0]:.0f} ms, median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")
