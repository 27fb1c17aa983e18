"""The limits that Linux control groups put on this process, as SLURM, systemd and Docker set them.

Control groups form a tree of folders. A process is in one of them, and is bound by the limits of that
folder and of every folder above it. Version 1 has a tree for each controller (memory, cpu), version 2 has
one tree for all, and a machine may mount both. Other systems have no such files, and so no limit is found.
"""

import math
import os
from functools import cache
from pathlib import Path, PurePosixPath

_ROOT = Path("/")

_MEMORY_FILES = [  # the limit, the usage, and the statistic for file pages that Linux can drop from the usage
    ("memory.max", "memory.current", "inactive_file"),
    ("memory.high", "memory.current", "inactive_file"),  # beyond this, a process is slowed to a crawl
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),  # version 1
]
_UNLIMITED = 2**62  # version 1 writes "no limit" as a number close to 2**63


def memory_left(root: Path = _ROOT) -> int | None:
    """The bytes that may still be taken before the tightest limit is reached, or None if there is no limit.

    `root` is the folder that holds `proc` and `sys`.
    """
    left = []
    for folder in _own_folders("memory", root):
        for limit_file, usage_file, droppable in _MEMORY_FILES:
            limit = _number(folder / limit_file)
            if limit is not None and limit < _UNLIMITED:
                used = (_number(folder / usage_file) or 0) - _statistic(folder / "memory.stat", droppable)
                left.append(max(limit - used, 0))
    return min(left, default=None)


@cache
def cpu_quota(root: Path = _ROOT) -> int | None:
    """How many cores' worth of time the tightest quota allows, rounded up, or None if there is no quota."""
    cores = []
    for folder in _own_folders("cpu", root):
        # Microseconds of CPU time in each period, and the period's length. With no quota: "max" or -1.
        words = _read(folder / "cpu.max").split()
        if not words:  # version 1
            words = _read(folder / "cpu.cfs_quota_us").split() + _read(folder / "cpu.cfs_period_us").split()
        if len(words) == 2 and all(word.isdecimal() and int(word) > 0 for word in words):
            cores.append(math.ceil(int(words[0]) / int(words[1])))
    return min(cores, default=None)


@cache
def _own_folders(controller: str, root: Path) -> tuple[Path, ...]:
    """This process's group and those above it, in every mounted tree that may have this controller."""
    groups = _own_groups(root)
    folders: list[Path] = []
    for line in _read(root / "proc/self/mountinfo").splitlines():
        # As in: 40 36 0:36 /docker/4f1c /sys/fs/cgroup/memory rw,relatime - cgroup cgroup rw,memory
        mount, _, file_system = line.partition(" - ")
        match file_system.split():
            case ["cgroup2", *_]:
                group = groups.get("")
            case ["cgroup", _, options] if controller in options.split(","):
                group = groups.get(controller)
            case _:
                continue
        if group is not None:
            mounted_group, mount_point = mount.split()[3:5]
            folders += _folders_up_from(group, mounted_group, root / mount_point.lstrip("/"))
    return tuple(folders)


def _own_groups(root: Path) -> dict[str, PurePosixPath]:
    """This process's group by controller. In version 2 the controller's name is empty."""
    groups = {}
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)  # as in 4:cpu,cpuacct:/slurm/uid_1000/job_7
        for controller in controllers.split(","):
            groups[controller] = PurePosixPath(path)
    return groups


def _folders_up_from(group: PurePosixPath, mounted_group: str, mount_point: Path) -> list[Path]:
    """A container mounts only its own branch of the tree, so a group's folder is found from that branch."""
    if not group.is_relative_to(mounted_group) or ".." in group.parts:
        return [mount_point]
    below = group.relative_to(mounted_group)
    return [mount_point / path for path in (below, *below.parents)]


def _read(path: Path) -> str:
    """Nothing, if this version or this system has no such file."""
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""


def _number(path: Path) -> int | None:
    text = _read(path).strip()
    return int(text) if text.isdecimal() else None


def _statistic(path: Path, name: str) -> int:
    for line in _read(path).splitlines():
        key, _, value = line.partition(" ")
        if key == name:
            return int(value)
    return 0
