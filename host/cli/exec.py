"""`auricle exec`"""

import os
import sysconfig

import click


@click.command(context_settings={"allow_interspersed_args": False})
@click.option("--simulator", type=click.Choice(["icarus", "verilator"]), help="Provide only this one.")
@click.argument("words", metavar="COMMAND...", nargs=-1, required=True)
def command(simulator: str | None, words: tuple[str, ...]) -> None:
    """Run a command with Icarus Verilog and Verilator on PATH, installing them first if need be.

    The programs that were installed beside Auricle, such as fusesoc, are found too.
    """
    from auricle.sim.tools import toolchain

    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
    for name in [simulator] if simulator else toolchain.SIMULATORS:
        toolchain.ensure(name)
    try:
        os.execvp(words[0], words)
    except OSError as error:
        raise click.UsageError(f"cannot run {words[0]}: {error.strerror}") from error
