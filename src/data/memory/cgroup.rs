//! The memory limits of Linux's control groups, which containers, systemd and batch systems set.

use std::fs;
use std::path::{Path, PathBuf};

/// Where one version of cgroups keeps its figures.
struct Version {
    controller: &'static str,
    limit_file: &'static str,
    /// The entries of `memory.stat` that count. File cache does not, since the kernel drops it to
    /// make room.
    held: [&'static str; 2],
}

const VERSIONS: [Version; 2] = [
    Version {
        controller: "memory",
        limit_file: "memory.limit_in_bytes",
        held: ["total_rss", "total_shmem"],
    },
    Version {
        controller: "",
        limit_file: "memory.max",
        held: ["anon", "shmem"],
    },
];

/// A group that limits this process.
pub struct Cgroup {
    pub limit: u64,
    statistics: PathBuf,
    held: [&'static str; 2],
}

impl Cgroup {
    pub fn of_this_process() -> Vec<Self> {
        Self::listed(
            &fs::read_to_string("/proc/self/cgroup").unwrap_or_default(),
            Path::new("/sys/fs/cgroup"),
        )
    }

    /// The groups in `membership` and all above them. A container may see only the topmost, which
    /// is then its own.
    fn listed(membership: &str, mount: &Path) -> Vec<Self> {
        let mut groups = Vec::new();
        for (controllers, group) in membership
            .lines()
            .filter_map(|line| line.split_once(':')?.1.split_once(":/"))
        {
            let is_named = |version: &&Version| {
                controllers
                    .split(',')
                    .any(|name| name == version.controller)
            };
            let Some(version) = VERSIONS.iter().find(is_named) else {
                continue;
            };
            let folders = Path::new(group)
                .ancestors()
                .map(|group| mount.join(controllers).join(group));
            groups.extend(folders.filter_map(|folder| Self::at(&folder, version)));
        }
        groups
    }

    fn at(folder: &Path, version: &Version) -> Option<Self> {
        let limit = fs::read_to_string(folder.join(version.limit_file))
            .ok()?
            .trim()
            .parse()
            .ok()?;
        Some(Self {
            limit,
            statistics: folder.join("memory.stat"),
            held: version.held,
        })
    }

    /// The bytes that all of the group's processes hold.
    pub fn used(&self) -> u64 {
        let statistics = fs::read_to_string(&self.statistics).unwrap_or_default();
        let entries = statistics.lines().filter_map(|line| line.split_once(' '));
        entries
            .filter(|(name, _)| self.held.contains(name))
            .filter_map(|(_, bytes)| bytes.parse::<u64>().ok())
            .sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The limit and the use of each group.
    fn found(membership: &str, files: &[(&str, &str)]) -> Vec<(u64, u64)> {
        let mount = tempfile::tempdir().unwrap();
        for (name, content) in files {
            let path = mount.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        Cgroup::listed(membership, mount.path())
            .iter()
            .map(|group| (group.limit, group.used()))
            .collect()
    }

    #[test]
    fn a_group_is_limited_by_those_above_it() {
        let files = [
            ("jobs/7/step/memory.max", "max\n"),
            ("jobs/7/memory.max", "900\n"),
            (
                "jobs/7/memory.stat",
                "anon 100\nfile 700\nshmem 20\nanon_thp 50\n",
            ),
            ("jobs/8/memory.max", "5\n"),
        ];
        assert_eq!(found("0::/jobs/7/step\n", &files), [(900, 120)]);
    }

    #[test]
    fn a_container_sees_its_own_group_at_the_top() {
        assert_eq!(found("0::/\n", &[("memory.max", "300\n")]), [(300, 0)]);
        let files = [
            ("memory/memory.limit_in_bytes", "500\n"),
            ("memory/memory.stat", "rss 1\ntotal_rss 40\n"),
        ];
        assert_eq!(
            found(
                "5:cpu,cpuacct:/docker/a\n4:memory:/docker/a\n0::/\n",
                &files
            ),
            [(500, 40)]
        );
    }
}
