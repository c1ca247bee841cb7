"""Says how many blocks and warps one SM holds at a time, and which resource limits them."""

from __future__ import annotations

import argparse
import json

from cuda_lint_ir.devices import DEFAULT_DEVICE, Device, device_named, occupancy
from cuda_lint_ir.launch import Dim3

from .._config import stated_launches, values
from .._errors import UsageError
from .._output.terminal import counted
from .parser import one_of, read_by


def add_arguments(parser: argparse.ArgumentParser) -> None:
    count, size = read_by(stated_launches.parse_count), read_by(stated_launches.parse_dim3)
    parser.add_argument(
        "--arch",
        metavar="TARGET",
        type=read_by(_device),
        default=DEFAULT_DEVICE,
        help=f"a capability or a card, such as sm_90 or gtx980 (default: {DEFAULT_DEVICE.name})",
    )
    parser.add_argument("--block", metavar="X[,Y[,Z]]", type=size, required=True, help="threads in a block")
    parser.add_argument("--registers", metavar="N", type=count, default=0, help="for each thread, as ptxas -v says")
    parser.add_argument("--shared-bytes", metavar="N", type=count, default=0, help="static and dynamic, for each block")
    parser.add_argument("--format", type=one_of(("full", "json")), default="full", help="full or json")


def run(args: argparse.Namespace) -> int:
    device: Device = args.arch
    block: Dim3 = args.block
    if not block.volume or any(size > most for size, most in zip(block, device.max_block, strict=True)):
        most = " x ".join(map(str, device.max_block))
        raise UsageError(f"--block: each size must be at least 1, and at most {most}")
    found = occupancy(device, block.volume, args.registers, args.shared_bytes)
    share = found.warps_per_sm / device.warps_per_sm
    if args.format == "json":
        totals = {"max_warps_per_sm": device.warps_per_sm, "occupancy": share, "sm_count": device.sm_count}
        print(json.dumps({"version": 1, "arch": device.name, **found._asdict(), **totals}))
    elif not found.blocks_per_sm:
        print(f"{device.name} cannot run this block: it is over the limit on {found.limited_by}.")
    else:
        blocks = f"{counted(found.blocks_per_sm, 'block')} of {counted(block.volume, 'thread')}"
        print(f"An SM of {device.name} holds {blocks}, limited by {found.limited_by}.")
        print(f"That is {found.warps_per_sm} of its {device.warps_per_sm} warps ({share:.0%}).")
        if not device.name.startswith(("sm_", "compute_")):
            print(f"Its {device.sm_count} SMs hold {device.sm_count * found.blocks_per_sm} blocks at once.")
    return 0


def _device(text: str) -> Device:
    name, *others = values.targets(text)
    if others:
        raise UsageError("give one target")
    return device_named(name)
