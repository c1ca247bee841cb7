import pytest

from cuda_lint_ir.devices import DEVICES, KIB, find_device, occupancy


@pytest.mark.parametrize("name", ["sm_90", "compute_90", "90", "9.0", "90-real", "SM_90"])
def test_a_capability_has_many_spellings(name):
    assert find_device(name) is DEVICES["sm_90"]


@pytest.mark.parametrize(
    ("name", "capability", "sms"),
    [
        ("GTX 570", 20, 15),
        ("gtx980", 52, 16),
        ("GeForce GTX 1080", 61, 20),
        ("NVIDIA A100", 80, 108),
        ("NVIDIA GeForce RTX 4090", 89, 128),
        ("H100", 90, 132),
    ],
)
def test_a_card(name, capability, sms):
    device = find_device(name)
    assert (device.capability, device.sm_count) == (capability, sms)


@pytest.mark.parametrize(
    ("name", "proper", "capability", "architecture", "static_kib"),
    [
        ("90a-real", "sm_90a", 90, (90, "a"), 227),
        ("compute_120a", "sm_120a", 120, (120, "a"), 99),
        ("sm_100f", "sm_100f", 100, (100, "f"), 48),
        ("compute_75/sm_90", "compute_75/sm_90", 90, (75, ""), 48),
        ("compute_100f/sm_103", "compute_100f/sm_103", 103, (100, "f"), 48),
        ("compute_90a/sm_90a", "sm_90a", 90, (90, "a"), 227),
    ],
)
def test_a_target_keeps_what_it_is_compiled_for(name, proper, capability, architecture, static_kib):
    device = find_device(name)
    assert (device.name, device.capability, device.architecture) == (proper, capability, architecture)
    assert device.static_shared_limit == static_kib * KIB
    assert find_device(proper) == device


@pytest.mark.parametrize(("name", "nearest"), [("sm_130a", "sm_121"), ("sm_107", "sm_103"), ("sm_120a", "")])
def test_a_newer_capability_has_the_limits_of_the_nearest(name, nearest):
    device = find_device(name)
    assert (device.name, device.limits_from) == (name, nearest)
    assert device.shared_opt_in == DEVICES[nearest or "sm_120"].shared_opt_in


@pytest.mark.parametrize("name", ["", "sm_", "sm_13", "sm_91", "gtx", "sm_80a", "sm_90f", "compute_90/sm_80"])
def test_an_unknown_name(name):
    assert find_device(name) is None


@pytest.mark.parametrize(
    ("name", "threads", "registers", "shared", "expected"),
    [
        ("gtx980", 1024, 0, 0, (2, 64, "warps")),
        ("gtx980", 32, 0, 0, (32, 32, "blocks")),
        ("gtx570", 1024, 0, 0, (1, 32, "warps")),
        ("gtx570", 128, 0, 0, (8, 32, "blocks")),
        ("a100", 65, 0, 0, (21, 63, "warps")),  # a warp that is part full takes a whole place
        ("a100", 256, 33, 0, (6, 48, "registers")),  # 33 registers are allotted as 40
        ("a100", 1024, 65, 0, (0, 0, "registers")),
        ("v100", 128, 0, 48 * KIB, (2, 8, "shared memory")),
        ("a100", 128, 0, 81 * KIB, (2, 8, "shared memory")),  # the driver keeps 1 KiB of each block's
        ("a100", 128, 0, 82 * KIB, (1, 4, "shared memory")),
    ],
)
def test_occupancy(name, threads, registers, shared, expected):
    assert occupancy(DEVICES[name], threads, registers, shared) == expected


@pytest.mark.parametrize("device", DEVICES.values(), ids=DEVICES)
def test_the_largest_block_fits_and_a_larger_one_does_not(device):
    assert occupancy(device, 1024, shared_bytes=device.shared_opt_in).blocks_per_sm >= 1
    assert occupancy(device, 1025).blocks_per_sm == 0
    assert occupancy(device, 32, shared_bytes=device.shared_opt_in + 1).blocks_per_sm == 0
    assert occupancy(device, 32, registers=device.registers_per_thread + 1).blocks_per_sm == 0
