use plimsoll_api::Context;

pub fn user_name(cx: &Context) -> Option<String> {
    cx.env("USER").or_else(|| cx.env("LOGNAME")).or_else(name_of_user_id)
}

/// Containers often set neither variable. A statically linked program cannot use `getpwuid`.
fn name_of_user_id() -> Option<String> {
    let id = rustix::process::geteuid().as_raw().to_string();
    let users = std::fs::read_to_string("/etc/passwd").ok()?;
    let line = users.lines().find(|line| line.split(':').nth(2) == Some(&id))?;
    line.split(':').next().map(str::to_owned)
}

pub fn host_name(_: &Context) -> Option<String> {
    Some(rustix::system::uname().nodename().to_string_lossy().into_owned())
}
