"""Groups a wrapper's ports into the interfaces that Vivado knows, for both its port attributes and its IP-XACT."""

from collections import defaultdict
from typing import NamedTuple

from auricle.hw.tools.declarations import Port


class Bus(NamedTuple):
    name: str
    library: str  # of xilinx.com's definitions
    kind: str
    is_master: bool
    ports: dict[str, Port]  # by logical name
    parameters: dict[str, object]


def find(ports: list[Port]) -> list[Bus]:
    groups = defaultdict[str, dict[str, Port]](dict)
    for port in ports:
        prefix, _, signal = port.name.rpartition("_")
        groups[prefix][signal.upper()] = port
    single, lite = groups.pop(""), groups.pop("s_axi")

    sizes = {"DATA_WIDTH": lite["WDATA"].bits, "ADDR_WIDTH": lite["AWADDR"].bits}
    buses = [Bus("s_axi", "interface", "aximm", False, lite, {"PROTOCOL": "AXI4LITE", **sizes})]
    for name, stream in groups.items():
        octets = stream["TDATA"].bits // 8
        buses.append(Bus(name, "interface", "axis", stream["TVALID"].is_output, stream, {"TDATA_NUM_BYTES": octets}))
    clocked: dict[str, object] = {"ASSOCIATED_BUSIF": ":".join(bus.name for bus in buses)}
    buses += [
        Bus("aclk", "signal", "clock", False, {"CLK": single["ACLK"]}, clocked | {"ASSOCIATED_RESET": "aresetn"}),
        Bus("aresetn", "signal", "reset", False, {"RST": single["ARESETN"]}, {"POLARITY": "ACTIVE_LOW"}),
    ]
    if irq := single.get("IRQ"):
        buses.append(Bus("irq", "signal", "interrupt", True, {"INTERRUPT": irq}, {"SENSITIVITY": "LEVEL_HIGH"}))
    return buses


def attributes(buses: list[Bus]) -> dict[str, str]:
    """Return the lines that go before each port's declaration. A bus's parameters go with its first port."""
    lines = {}
    for bus in buses:
        for signal, port in bus.ports.items():
            info = f"xilinx.com:{bus.library}:{bus.kind}:1.0 {bus.name} {signal}"
            lines[port.name] = f'(* X_INTERFACE_INFO = "{info}" *)\n'
        parameters = ", ".join(f"{key} {value}" for key, value in bus.parameters.items())
        lines[next(iter(bus.ports.values())).name] += f'(* X_INTERFACE_PARAMETER = "{parameters}" *)\n'
    return lines
