"""Mock trees of /proc and /sys, laid out as each system lays them out."""

import pytest

from seqsvm.core import cgroups

GB = 10**9
NO_LIMIT_V1 = 9223372036854771712
OTHER_MOUNT = "22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"
V2 = "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"


def v1(controllers, branch="/"):
    return f"31 22 0:27 {branch} /sys/fs/cgroup/{controllers} rw shared:5 - cgroup cgroup rw,{controllers}\n"


@pytest.fixture
def machine(tmp_path):
    def machine(own_groups, mounts, folders):
        (tmp_path / "proc/self").mkdir(parents=True)
        (tmp_path / "proc/self/cgroup").write_text(own_groups)
        (tmp_path / "proc/self/mountinfo").write_text(OTHER_MOUNT + mounts)
        for name, files in folders.items():
            folder = tmp_path / "sys/fs/cgroup" / name
            folder.mkdir(parents=True, exist_ok=True)
            for file, content in files.items():
                (folder / file).write_text(f"{content}\n")
        return cgroups.memory_left(tmp_path), cgroups.cpu_quota(tmp_path)

    return machine


def memory_v2(limit, used, droppable=0):
    return {"memory.max": limit, "memory.current": used, "memory.stat": f"anon 1\ninactive_file {droppable}"}


def memory_v1(limit, used, droppable=0):
    statistics = f"inactive_file 7\ntotal_inactive_file {droppable}"
    return {"memory.limit_in_bytes": limit, "memory.usage_in_bytes": used, "memory.stat": statistics}


def cpu_v1(quota):
    return {"cpu.cfs_quota_us": quota, "cpu.cfs_period_us": 100000}


def test_slurm_limits_the_job_some_levels_above_the_task(machine):
    job = "system.slice/slurmstepd.scope/job_7"
    folders = {
        "system.slice": memory_v2("max", 90 * GB),
        job: memory_v2(4 * GB, 2 * GB, droppable=GB),
        f"{job}/step_0/user/task_0": memory_v2("max", GB) | {"cpu.max": "max 100000"},
        "system.slice/slurmstepd.scope/job_8": memory_v2(GB, GB),
    }
    assert machine(f"0::/{job}/step_0/user/task_0\n", V2, folders) == (3 * GB, None)


def test_slurm_on_version_1_beside_an_empty_version_2_tree(machine):
    own = "4:memory:/slurm/job_7/step_0\n3:cpuset:/slurm/job_7\n2:cpu,cpuacct:/slurm/job_7\n0::/\n"
    mounts = (
        v1("memory") + v1("cpuset") + v1("cpu,cpuacct") + V2.replace("cgroup rw,no", "cgroup/unified rw,no")
    )
    folders = {
        "memory": memory_v1(NO_LIMIT_V1, 90 * GB),
        "memory/slurm/job_7": memory_v1(4 * GB, 2 * GB, droppable=GB),
        "memory/slurm/job_7/step_0": memory_v1(NO_LIMIT_V1, GB),
        "cpu,cpuacct/slurm": cpu_v1(300000),
        "cpu,cpuacct/slurm/job_7": cpu_v1(-1),
    }
    assert machine(own, mounts, folders) == (3 * GB, 3)


def test_under_systemd_the_tightest_level_counts_with_what_its_other_members_use(machine):
    folders = {
        "user.slice": memory_v2(16 * GB, 15 * GB) | {"cpu.max": "800000 100000"},
        "user.slice/run.scope": memory_v2(8 * GB, GB) | {"cpu.max": "100000 50000"},
    }
    assert machine("0::/user.slice/run.scope\n", V2, folders) == (GB, 2)


def test_systemds_memory_high_is_a_limit_too(machine):
    folders = {"run.scope": memory_v2("max", GB) | {"memory.high": 3 * GB}}
    assert machine("0::/run.scope\n", V2, folders) == (2 * GB, None)


@pytest.mark.parametrize(("quota", "cores"), [(150000, 2), (10000, 1), (400000, 4)])
def test_docker_on_version_2_shows_its_own_group_as_the_top(machine, quota, cores):
    folders = {"": memory_v2(4 * GB, GB) | {"cpu.max": f"{quota} 100000"}}
    assert machine("0::/\n", V2, folders) == (3 * GB, cores)


def test_docker_on_version_1_mounts_only_its_own_branch(machine):
    own = "4:memory:/docker/4f1c\n2:cpu,cpuacct:/docker/4f1c\n"
    mounts = v1("memory", "/docker/4f1c") + v1("cpu,cpuacct", "/docker/4f1c")
    folders = {"memory": memory_v1(4 * GB, GB), "cpu,cpuacct": cpu_v1(200000)}
    assert machine(own, mounts, folders) == (3 * GB, 2)


def test_a_group_that_is_over_its_limit_has_nothing_left(machine):
    assert machine("0::/\n", V2, {"": {"memory.high": GB, "memory.current": 2 * GB}}) == (0, None)


def test_no_limit(machine):
    folders = {"memory": memory_v1(NO_LIMIT_V1, GB), "cpu": cpu_v1(-1)}
    assert machine("4:memory:/\n2:cpu:/\n", v1("memory") + v1("cpu"), folders) == (None, None)


def test_a_system_with_no_control_groups(tmp_path):
    assert (cgroups.memory_left(tmp_path), cgroups.cpu_quota(tmp_path)) == (None, None)
