use std::num::NonZeroU8;
use std::path::{Path, PathBuf};

use plimsoll_api::paths;
use plimsoll_api::prelude::*;
use plimsoll_claude::Project;

/// The project and the path within it. A linked worktree goes by the name of its repository.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DirSegment {
    /// Whether to make the path a link to the folder.
    pub link: bool,
    /// Show only the last so many parts of a path.
    pub depth: Option<NonZeroU8>,
    /// Whether to cut each part but the last to its initial, as the fish shell does: `~/c/app`.
    pub fish: bool,
}

impl Segment for DirSegment {
    const NAME: &str = "dir";
    const PRIORITY: u8 = 70;
    const PROJECT_MAY: ProjectMay = ProjectMay::Set(&["link", "depth", "fish"]);
    const MAY_BLOCK: bool = false;
    const ICON: &str = "\u{f07b}";
    const FORMAT: &[&str] = &["$path"];
    const VALUES: &[(&str, &str)] = &[
        (
            "path",
            "From the project's name on, or outside it the full path. It loses its middle, and then all but the project's name",
        ),
        ("full_path", "From `~` or the root; shortens likewise"),
        ("name", "The current folder's name"),
        ("project", "The project folder's name"),
        ("added", "How many folders were added to the session: `+2`"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let Some(dir) = cx.dir() else { return Ok(None) };
        let workspace = &cx.payload().workspace;
        let project = workspace.project_dir.as_deref().map(Path::new);
        let (Some(project), Some(worktree)) = (project, &workspace.git_worktree) else {
            return Ok(Some(self.output(cx, dir, project, dir)));
        };
        if let Some(in_checkout) = without_claude_worktree(dir) {
            let checkout = without_claude_worktree(project).unwrap_or(project.to_owned());
            return Ok(Some(self.output(cx, dir, Some(&checkout), &in_checkout)));
        }
        // Only here does it read files, beside those in which the project's theme was looked for.
        cx.stand_in(self.output(cx, dir, Some(project), dir));
        let by_origin = workspace.repo.name.as_ref().filter(|_| project.ends_with(worktree));
        let checkout = Project::at(project).dir_in_main_checkout().or(by_origin.map(Into::into));
        let moved = checkout.zip(paths::below(project, dir));
        Ok(Some(match moved {
            Some((checkout, below)) => self.output(cx, dir, Some(&checkout), &checkout.join(below)),
            None => self.output(cx, dir, Some(project), dir),
        }))
    }
}

/// Where a folder of a worktree that Claude Code made would be in the main checkout.
fn without_claude_worktree(path: &Path) -> Option<PathBuf> {
    let is_top = |it: &&Path| it.parent().is_some_and(|it| it.ends_with(".claude/worktrees"));
    let top = path.ancestors().find(is_top)?;
    let below = path.strip_prefix(top).ok()?;
    Some(top.ancestors().nth(3)?.iter().chain(below).collect())
}

impl DirSegment {
    /// `in_checkout` is `dir`, or in a worktree the same folder of the main checkout.
    fn output(
        &self,
        cx: &Context,
        dir: &Path,
        project: Option<&Path>,
        in_checkout: &Path,
    ) -> Output {
        let from_home = |path| match cx.home().and_then(|home| parts_below(home, path)) {
            Some(below) => [vec!["~"], below].concat(),
            None => parts(path),
        };
        let full_path = from_home(dir);
        let project_name = project.and_then(|project| from_home(project).pop());
        let in_project = project.and_then(|project| parts_below(project, in_checkout));
        // The root has no name to keep.
        let path = project_name
            .filter(|name| !name.is_empty())
            .zip(in_project)
            .map(|(name, below)| [vec![name], below].concat());

        let url = if self.link { file_url(dir) } else { String::new() };
        let span = |text: String| {
            Span::accent(if text.is_empty() { "/".into() } else { text }).with_link(&url)
        };
        let name = |part: &str| span(part.to_owned()).with_cut(Cut::Middle);
        // It is what tells sessions apart, but a theme that limits the path wants its end.
        let is_limited = self.depth.is_some() || self.fish;
        let from_project = path.as_ref().filter(|_| !is_limited);
        let kept_longest = from_project.map_or(full_path.last(), |path| path.first()).copied();
        let shortening = |parts: &[&str]| {
            let wordings = shortenings(&self.limited(parts), cx.glyphs()).into_iter();
            let wordings = wordings.map(|text| span(text).minor());
            wordings.fold(Value::default(), Value::or).or(kept_longest.map(name))
        };
        let added = cx.payload().workspace.added_dirs.len();
        Output::new()
            .set("path", shortening(path.as_ref().unwrap_or(&full_path)))
            .set("full_path", shortening(&full_path))
            .set("name", full_path.last().map(|last| name(last)))
            .set("project", project_name.map(name))
            .set("added", (added > 0).then(|| Span::muted(format!("+{added}"))))
    }

    fn limited<'a>(&self, parts: &[&'a str]) -> Vec<&'a str> {
        let depth = self.depth.map_or(parts.len(), |depth| depth.get().into());
        let mut parts = parts[parts.len().saturating_sub(depth)..].to_vec();
        if let ([above @ .., _], true) = (&mut parts[..], self.fish) {
            above.iter_mut().for_each(|name| *name = initial(name));
        }
        parts
    }
}

/// With the dot of a hidden folder, and the colon of a drive.
fn initial(name: &str) -> &str {
    let kept = if name.starts_with('.') || name.ends_with(':') { 2 } else { 1 };
    name.char_indices().nth(kept).map_or(name, |(end, _)| &name[..end])
}

/// The names along a path. One that starts at the root begins with an empty name.
fn parts(path: &Path) -> Vec<&str> {
    let names = path.to_str().unwrap_or_default().split(std::path::is_separator).enumerate();
    names.filter(|(index, name)| *index == 0 || !name.is_empty()).map(|(_, name)| name).collect()
}

fn parts_below<'a>(ancestor: &Path, path: &'a Path) -> Option<Vec<&'a str>> {
    let below = paths::below(ancestor, path)?;
    Some(below.iter().filter_map(|name| name.to_str()).collect())
}

/// The whole path, and then with more and more of its middle left out.
fn shortenings(parts: &[&str], glyphs: Glyphs) -> Vec<String> {
    const MOST_STEPS: usize = 8;
    let [first, rest @ ..] = parts else { return Vec::new() };
    // `..` in a path would mean the parent.
    let gap = glyphs.pick("…", "...");
    let elided = (1..rest.len().min(MOST_STEPS))
        .rev()
        .map(|kept| format!("{first}/{gap}/{}", rest[rest.len() - kept..].join("/")));
    (!rest.is_empty()).then(|| parts.join("/")).into_iter().chain(elided).collect()
}

fn file_url(dir: &Path) -> String {
    let path = paths::in_url(&parts(dir).join("/"));
    format!("file:///{}", path.trim_start_matches('/'))
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{Harness, json};

    use super::*;

    fn harness(project: &str, dir: &str) -> Harness {
        let payload = json!({"workspace": {"project_dir": project, "current_dir": dir}});
        Harness::new().env("HOME", "/home/dev").env("USERPROFILE", "/home/dev").payload(payload)
    }

    fn forms(project: &str, dir: &str) -> Vec<String> {
        harness(project, dir).forms(&DirSegment::default())
    }

    #[test]
    fn shortens_from_the_middle_and_keeps_the_projects_name() {
        assert_eq!(
            forms("/home/dev/app", "/home/dev/app/crates/core/src/"),
            ["app/crates/core/src", "app/…/core/src", "app/…/src", "app"]
        );
        assert_eq!(forms("/home/dev/app", "/home/dev/app"), ["app"]);
    }

    #[test]
    fn outside_the_project_it_starts_from_home_or_the_root() {
        assert_eq!(forms("/home/dev/app", "/home/dev/app2"), ["~/app2", "app2"]);
        assert_eq!(forms("/home/dev", "/home/dev"), ["~"]);
        assert_eq!(forms("/home/dev/app", "/home/devon"), ["/home/devon", "/…/devon", "devon"]);
        assert_eq!(forms("/", "/"), ["/"]);
        assert_eq!(forms("/", "/etc"), ["/etc", "etc"]);
        assert!(Harness::new().forms(&DirSegment::default()).is_empty());
    }

    #[test]
    fn a_path_can_be_limited_to_its_last_parts_or_to_initials() {
        let harness = harness("/home/dev/code", "/home/dev/code/.github/émile/flows");
        let shown = |depth, fish| {
            let segment = DirSegment { depth: NonZeroU8::new(depth), fish, link: false };
            harness.format(&segment, &["$full_path"])
        };
        assert_eq!(shown(1, false), ["flows"]);
        assert_eq!(shown(2, false), ["émile/flows", "flows"]);
        assert_eq!(shown(0, true)[0], "~/c/.g/é/flows");
        assert_eq!(shown(9, false)[0], "~/code/.github/émile/flows");
    }

    #[test]
    #[cfg(windows)]
    fn a_folder_is_the_same_in_each_of_its_spellings() {
        assert_eq!(forms(r"C:\users\dev\app", r"c:/Users/Dev/app/src")[0], "app/src");
        assert_eq!(forms(r"\\?\C:\app", r"C:\app\src")[0], "app/src");
        assert_eq!(forms(r"C:\app", r"\\?\C:\x")[0], "C:/x");
    }

    #[test]
    fn the_link_names_the_folder() {
        let link = harness("/a", "/a/c# 100%")
            .link(&DirSegment { link: true, ..DirSegment::default() }, "path");
        assert_eq!(link.unwrap(), "file:///a/c%23%20100%25");
    }
}
