//! Starting a process that inherits nothing but its input.
//!
//! `std` passes on every inheritable handle. A worker would then hold the render's output open,
//! and that of the shell above it, and Claude Code would wait for it.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, PipeWriter};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::process::Command;
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::{HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CREATE_UNICODE_ENVIRONMENT, CreateProcessW,
    DeleteProcThreadAttributeList, EXTENDED_STARTUPINFO_PRESENT, InitializeProcThreadAttributeList,
    PROC_THREAD_ATTRIBUTE_HANDLE_LIST, PROCESS_INFORMATION, STARTF_USESTDHANDLES, STARTUPINFOEXW,
    UpdateProcThreadAttribute,
};

/// A console that is never shown, which the programs that it starts then share.
pub const WITHOUT_WINDOW: u32 = CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW;

/// Starts the command, and returns the way to its input. Its arguments must need no quotes, and
/// it gets only the variables that were set on it.
pub fn detach(command: &mut Command) -> io::Result<PipeWriter> {
    let (input, feed) = io::pipe()?;
    let nowhere = File::options().write(true).open("NUL")?;
    let handles = [input.as_raw_handle(), nowhere.as_raw_handle()];
    for handle in handles {
        // SAFETY: the handle is open.
        check(unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) })?;
    }

    let mut size = 0;
    // SAFETY: with no list, the call only reports the size that one needs.
    unsafe { InitializeProcThreadAttributeList(null_mut(), 1, 0, &mut size) };
    let mut attributes = vec![0_usize; size.div_ceil(size_of::<usize>())];
    let list = attributes.as_mut_ptr().cast();
    let mut startup = STARTUPINFOEXW { lpAttributeList: list, ..STARTUPINFOEXW::default() };
    startup.StartupInfo.cb = size_of_val(&startup) as u32;
    startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    startup.StartupInfo.hStdInput = handles[0];
    startup.StartupInfo.hStdOutput = handles[1];
    startup.StartupInfo.hStdError = handles[1];

    // SAFETY: the list has that size, and is deleted while it and the handles still exist.
    unsafe {
        check(InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &mut size))?;
        let created = create(command, &startup, &handles);
        DeleteProcThreadAttributeList(startup.lpAttributeList);
        created.map(|()| feed)
    }
}

/// # Safety
/// The attribute list in `startup` must be initialised, with room for one attribute.
unsafe fn create(command: &Command, startup: &STARTUPINFOEXW, only: &[HANDLE]) -> io::Result<()> {
    let (program, mut line) = (wide(command.get_program()), wide(&command_line(command)));
    let environment = wide(&environment_block(command));
    let folder = command.get_current_dir().map(|folder| wide(folder.as_os_str()));
    let mut process = PROCESS_INFORMATION::default();
    // SAFETY: each text ends in a zero and outlives the call. The two new handles are ours.
    unsafe {
        check(UpdateProcThreadAttribute(
            startup.lpAttributeList,
            0,
            PROC_THREAD_ATTRIBUTE_HANDLE_LIST as usize,
            only.as_ptr().cast(),
            size_of_val(only),
            null_mut(),
            null(),
        ))?;
        check(CreateProcessW(
            program.as_ptr(),
            line.as_mut_ptr(),
            null(),
            null(),
            true.into(),
            WITHOUT_WINDOW | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
            environment.as_ptr().cast(),
            folder.as_ref().map_or(null(), Vec::as_ptr),
            std::ptr::from_ref(startup).cast(),
            &mut process,
        ))?;
        drop([process.hProcess, process.hThread].map(|it| OwnedHandle::from_raw_handle(it)));
    }
    Ok(())
}

fn command_line(command: &Command) -> OsString {
    let mut line = OsString::from("plimsoll");
    for argument in command.get_args() {
        line.extend([" ".as_ref(), argument]);
    }
    line
}

/// `NAME=VALUE` and a zero for each, in the order that Windows wants, which is the command's own.
fn environment_block(command: &Command) -> OsString {
    let mut block = OsString::new();
    for (name, value) in command.get_envs() {
        block.extend([name, "=".as_ref(), value.unwrap_or_default(), "\0".as_ref()]);
    }
    block.push("\0");
    block
}

fn wide(text: &OsStr) -> Vec<u16> {
    text.encode_wide().chain([0]).collect()
}

fn check(has_succeeded: i32) -> io::Result<()> {
    if has_succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
