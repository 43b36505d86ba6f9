use plimsoll_api::prelude::*;

/// In bytes. In use are the pages that `vm_stat` calls active or wired.
pub fn used_and_total_ram() -> Result<(u64, u64)> {
    // SAFETY: the struct holds only integers, for which zero is valid.
    let mut pages: libc::vm_statistics64 = unsafe { std::mem::zeroed() };
    let mut length = libc::HOST_VM_INFO64_COUNT;
    #[allow(deprecated, reason = "libc would have another crate declare this one function")]
    // SAFETY: `length` is the size of `pages`, and the call writes no more than that.
    let status = unsafe {
        let host = libc::mach_host_self();
        libc::host_statistics64(host, libc::HOST_VM_INFO64, (&raw mut pages).cast(), &mut length)
    };
    if status != libc::KERN_SUCCESS {
        bail!("macOS does not say how much memory is in use (error {status})");
    }
    // SAFETY: `sysconf` takes no pointer.
    let setting = |name| u64::try_from(unsafe { libc::sysconf(name) });
    let page_size = setting(libc::_SC_PAGESIZE)?;
    let used = u64::from(pages.active_count) + u64::from(pages.wire_count);
    Ok((used * page_size, setting(libc::_SC_PHYS_PAGES)? * page_size))
}
