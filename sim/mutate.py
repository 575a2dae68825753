"""`make mutate`: can the tests fail? Plants seeded faults in every stage, and runs the suite against each."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import click

from auricle.hw.stages import apart
from auricle.hw.stages.alone import STAGES
from auricle.sim.benches import apart_cases, stage_cases, suite
from auricle.sim.benches.apart_bench import ApartBench
from auricle.sim.benches.bench import Compiled, Mismatch
from auricle.sim.benches.core_bench import CoreBench
from auricle.sim.benches.harness import MUTATION, Script
from auricle.sim.benches.stage_bench import StageBench
from auricle.sim.equivalent import EQUIVALENT
from auricle.sim.tools import faults
from auricle.sim.tools.faults import Fault

# What is not a raster stage is tested in the whole core. Each is the start of its signals' names there.
CONTROL = ("framing", "equalize_ring", "equalize_histogram", "equalize_table", "equalize_replay", "outputs", "resets")
TARGETS = (*(stage for stage in STAGES if stage != "equalize"), "core", *apart.STAGES)
# Likewise for those of the reader's stages that are not just the block of their name.
PARTS = {
    **dict.fromkeys(apart.CAPTURES, ("capture_", "reduced_size_")),
    "warp": ("place_", "warp_"),
    "views": tuple(
        f"views_{part}"
        for part in ("asked", "begun", "busy", "ended", "room", "searching", "look_inner", "look_source", "queue")
    ),
    "choose": ("insert_", "choose_"),
    "correlate": ("_filters_",),
}

Run = tuple[Script, Callable[[Script], object]]


def stage_mutants(name: str, count: int, seed: int) -> tuple[list[Fault], list[Run]]:
    sound = StageBench(name, suite.CONFIG, suite.CORE, suite.BAND).design
    chosen = faults.choose(sound, count, seed)
    bench = StageBench(name, suite.CONFIG, suite.CORE, suite.BAND, faults.plant(sound, chosen))
    runs = [suite.stage_run(bench), *([suite.exhaustive_run(bench)] if name in stage_cases.EXHAUSTIVE else [])]
    return chosen, [(script, partial(bench.run, cases, simulator=Compiled())) for cases, script in runs]


def core_mutants(count: int, seed: int) -> tuple[list[Fault], list[Run]]:
    sound = CoreBench(suite.CONFIG, suite.CORE).design
    chosen = [fault for block in CONTROL for fault in faults.choose(sound, count, seed, block)]
    bench = CoreBench(suite.CONFIG, suite.CORE, faults.plant(sound, chosen))
    return chosen, [(script, partial(bench.run, simulator=Compiled())) for script in suite.core_scripts(bench)]


def apart_mutants(name: str, count: int, seed: int) -> tuple[list[Fault], list[Run]]:
    """No fault goes into the neighbours that a reader's stage brings."""
    sound = ApartBench(name).design
    own = tuple(f"{name.partition('_')[0]}_apart_{block}" for block in PARTS.get(name, (f"{name}_",)))
    if name == "cut":  # most of its registers are its ports
        own += ("outlet_",)
    chosen = faults.choose(sound, count, seed, own)
    bench = ApartBench(name, faults.plant(sound, chosen))
    cases = apart_cases.draw(bench)
    return chosen, [(bench.script(cases), partial(bench.run, cases, simulator=Compiled()))]


def trial(target: str, count: int, seed: int) -> Iterator[tuple[Fault, Mismatch | None]]:
    """Yield each fault with what caught it. With no fault on, the same netlist must pass."""
    if target == "core":
        chosen, runs = core_mutants(count, seed)
    else:
        chosen, runs = (apart_mutants if target in apart.STAGES else stage_mutants)(target, count, seed)

    def play(number: int) -> None:
        for script, check in runs:
            script[MUTATION] = number
            check(script)

    play(0)
    for number, fault in enumerate(chosen, 1):
        try:
            play(number)
        except Mismatch as mismatch:
            yield fault, mismatch
        else:
            yield fault, None


@click.command()
@click.argument("targets", nargs=-1, type=click.Choice(TARGETS))
@click.option("--count", default=8, show_default=True, type=click.IntRange(1, 36), help="Faults in each block.")
@click.option("--seed", default=0, show_default=True)
def main(targets: Sequence[str], count: int, seed: int) -> None:
    """Fail if a fault survives that is not known to be equivalent, or if one that is said to be is caught."""
    verdicts = Counter[str]()
    for target in targets or TARGETS:
        for fault, mismatch in trial(target, count, seed):
            reason = EQUIVALENT.get(str(fault))
            if mismatch:
                verdict = "CAUGHT, THOUGH LISTED AS EQUIVALENT" if reason else "caught"
            else:
                verdict = "equivalent" if reason else "SURVIVED"
            verdicts[verdict] += 1
            print(f"{target}: {fault}: {verdict}{f' ({reason})' if reason else ''}", flush=True)
    print(f"{verdicts.total()} faults:", ", ".join(f"{number} {verdict}" for verdict, number in verdicts.items()))
    sys.exit(bool(verdicts.keys() - {"caught", "equivalent"}))


if __name__ == "__main__":
    main()
