use plimsoll_api::prelude::*;

/// In bytes.
pub fn used_and_total_ram() -> Result<(u64, u64)> {
    let Some(ram) = parse(&std::fs::read_to_string("/proc/meminfo")?) else {
        bail!("/proc/meminfo does not say how much memory is available");
    };
    Ok(ram)
}

fn parse(meminfo: &str) -> Option<(u64, u64)> {
    let bytes = |name: &str| {
        let amount = meminfo.lines().find_map(|line| line.strip_prefix(name))?;
        amount.trim_end_matches("kB").trim().parse::<u64>().ok()?.checked_mul(1024)
    };
    let total = bytes("MemTotal:")?;
    Some((total.checked_sub(bytes("MemAvailable:")?)?, total))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_that_the_kernel_can_reclaim_is_not_in_use() {
        let meminfo = "MemTotal:    1000 kB\nMemFree:      100 kB\nMemAvailable: 600 kB\n";
        assert_eq!(parse(meminfo), Some((400 * 1024, 1000 * 1024)));
        assert_eq!(parse("MemTotal: 1000 kB\nMemFree: 100 kB\n"), None);
    }
}
