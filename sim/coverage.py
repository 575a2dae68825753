"""`make coverage`: Verilator's line and toggle coverage of a whole core under the suite."""

import shutil
from collections import Counter
from pathlib import Path

from auricle.sim.benches import suite
from auricle.sim.benches.bench import Compiled
from auricle.sim.benches.core_bench import CoreBench
from auricle.sim.tools import toolchain

FOLDER = Path("build/coverage")


def points(counts: Path, source: str) -> list[tuple[dict[str, str], int]]:
    """Return the attributes and count of each of a source file's points in Verilator's coverage file."""
    found = []
    for line in counts.read_text().splitlines()[1:]:
        attributes, _, count = line.removeprefix("C '").rpartition("' ")
        point = dict(pair.split("\x02") for pair in attributes.split("\x01")[1:])
        if point["f"] == source:
            found.append((point, int(count)))
    return found


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    bench = CoreBench(suite.CONFIG, suite.CORE)
    for script in suite.core_scripts(bench):
        bench.run(script, Compiled(coverage=FOLDER))
    for source in bench.design.sources:
        shutil.copy(source, FOLDER)
    runs = [file.name for file in FOLDER.glob("*.dat")]
    toolchain.run(
        ["verilator_coverage", "--write", "all.dat", "--annotate", "annotated", "--annotate-min", "1", *runs], FOLDER
    )

    total, covered = Counter[str](), Counter[str]()
    for point, count in points(FOLDER / "all.dat", bench.design.verilog.name):
        kind = point["page"].partition("/")[0].removeprefix("v_")
        total[kind] += 1
        covered[kind] += count > 0
    print(f"{suite.CONFIG}\n{suite.CORE}")
    for kind in sorted(total):
        print(f"{kind:8}{covered[kind]:6} of {total[kind]:5}  {covered[kind] / total[kind]:.1%}")
    print(f"points that were missed are marked in {FOLDER / 'annotated' / bench.design.verilog.name}")


if __name__ == "__main__":
    main()
