use plimsoll_api::{Context, Result};
use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};

pub fn user_name(cx: &Context) -> Option<String> {
    cx.env("USERNAME")
}

pub fn host_name(cx: &Context) -> Option<String> {
    cx.env("COMPUTERNAME")
}

/// In bytes.
pub fn used_and_total_ram() -> Result<(u64, u64)> {
    let mut status =
        MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..Default::default() };
    // SAFETY: `status` is writable, and states its own size.
    if unsafe { GlobalMemoryStatusEx(&mut status) } == 0 {
        return Err(std::io::Error::last_os_error().into());
    }
    Ok((status.ullTotalPhys.saturating_sub(status.ullAvailPhys), status.ullTotalPhys))
}
