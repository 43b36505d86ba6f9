//! Comparing paths as the system does. Windows has several spellings for one folder.

use std::ffi::OsStr;
use std::path::Path;

/// The rest of `path`, if it is `ancestor` or lies below it. No link is followed.
///
/// ```
/// use std::path::Path;
///
/// let below = |path| plimsoll_api::paths::below(Path::new("/app"), Path::new(path));
/// assert_eq!(below("/app/src"), Some(Path::new("src")));
/// assert_eq!(below("/apple"), None);
/// assert_eq!(below("/App/src").is_some(), cfg!(windows));
/// ```
pub fn below<'a>(ancestor: &Path, path: &'a Path) -> Option<&'a Path> {
    let mut rest = dunce::simplified(path).components();
    for part in dunce::simplified(ancestor).components() {
        if !is_same_name(part.as_os_str(), rest.next()?.as_os_str()) {
            return None;
        }
    }
    Some(rest.as_path())
}

/// Whether the two are spellings of one path.
pub fn are_same(a: &Path, b: &Path) -> bool {
    below(a, b).is_some_and(|rest| rest.as_os_str().is_empty())
}

/// A path with slashes as the path of an address, in which none of it may end the path.
///
/// ```
/// assert_eq!(plimsoll_api::paths::in_url("fix/#12-100%"), "fix/%2312-100%25");
/// ```
pub fn in_url(path: &str) -> String {
    path.replace('%', "%25").replace('#', "%23").replace('?', "%3F")
}

fn is_same_name(a: &OsStr, b: &OsStr) -> bool {
    a == b || (cfg!(windows) && folded(a) == folded(b))
}

/// The one spelling that stands for all on Windows.
pub(crate) fn folded(path: &OsStr) -> String {
    path.to_string_lossy().to_lowercase().replace('/', r"\")
}
