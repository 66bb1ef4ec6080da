"""The cores, memory and disk that this process may use, and whether a sweep fits in them.

Libraries read only the root control group. A batch system such as Slurm puts its limits on one
further down, so every group from ours up to the root is read here.
"""

import math
import os
import shutil
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from seedtui.errors import SeedtuiError
from seedtui.pipelines.base import Cost
from seedtui.store.manifest import MAX_TRIALS

_MEMORY_PER_TRIAL = 2000  # To read the run back and report on it.
_DISK_PER_TRIAL = 150  # Its line in the journal.
_OUR_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    with warnings.catch_warnings(action="ignore"):  # Of its own pools, which are not in question.
        from joblib import cpu_count

    quotas = [*_limits("cpu.max"), *_limits("cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min([int(cpu_count()), *(math.ceil(quota / period) for quota, period in quotas)])


def usable_memory() -> int:
    limits = [*_limits("memory.max"), *_limits("memory.limit_in_bytes")]
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min([installed, *(limit for (limit,) in limits)])


def check_budget(cost: Cost, trials: int, new_trials: int, local_workers: int, out: Path) -> None:
    """Refuse a sweep that cannot fit, with the estimate."""
    memory = trials * _MEMORY_PER_TRIAL + local_workers * cost.memory_per_worker
    disk = new_trials * (_DISK_PER_TRIAL + cost.disk_per_trial)
    needs = f"{trials:,} trials need about {_size(memory)} of memory and {_size(disk)} of disk"
    if trials > MAX_TRIALS:
        raise SeedtuiError(
            f"{needs}, and a run holds at most {MAX_TRIALS:,}. Ask for fewer seeds or draws."
        )
    if memory > (limit := usable_memory()):
        raise SeedtuiError(
            f"{needs}, and this process may use {_size(limit)} of memory. "
            "Ask for fewer trials, smaller sizes or fewer --jobs."
        )
    if disk > (free := _free_space(out)):
        raise SeedtuiError(
            f"{needs}, and {_size(free)} is free for {out}. "
            "Make room, choose another --out, or ask for fewer trials."
        )


def _free_space(out: Path) -> int:
    """On the disk of the nearest folder that exists."""
    try:
        return shutil.disk_usage(out).free
    except OSError:
        return _free_space(out.absolute().parent)


def _size(count: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if count < 1000:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:,.1f} TB"


def _limits(*files: str) -> Iterator[list[int]]:
    """The numbers in these files, for each group that sets them. No limit is `max` or -1."""
    for line in _OUR_GROUPS.read_text().splitlines() if _OUR_GROUPS.exists() else ():
        _, controllers, path = line.split(":", 2)
        ours = Path(path.lstrip("/"))
        for group in ours, *ours.parents:
            with suppress(OSError, ValueError):
                texts = [(_GROUPS / controllers / group / file).read_text() for file in files]
                if min(numbers := list(map(int, " ".join(texts).split()))) > 0:
                    yield numbers
