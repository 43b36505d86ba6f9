use std::path::Path;

use plimsoll_api::paths;
use plimsoll_api::prelude::*;
use plimsoll_git::{Head, NoStatus, Position, Tree};

use crate::branch_name;

/// The git branch, and any rebase, merge, cherry-pick, revert or bisect that is under way.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BranchSegment {
    /// Whether to make a branch's name a link to it on the host of `origin`, pushed or not.
    pub link: bool,
}

impl Segment for BranchSegment {
    const NAME: &str = "branch";
    const PRIORITY: u8 = 65;
    const PROJECT_MAY: ProjectMay = ProjectMay::Set(&["link"]);
    const STAND_IN: Option<&str> = Some("git");
    const ICON: &str = "\u{e725}";
    const FORMAT: &[&str] = &[
        "$name( [in](muted) $worktree)( $operation)( $step)",
        "$name( $operation)( $step)",
        "$name( $operation)",
    ];
    const VALUES: &[(&str, &str)] = &[
        ("name", "The branch; when detached, `#tag` or `@` and the short id"),
        ("operation", "`rebase`, `merge`, `cherry-pick`, `revert`, `am` or `bisect`"),
        ("step", "How far the operation is: `2/5`"),
        ("worktree", "A linked worktree's name, unless the branch's name says it"),
        ("root", "The name of the working tree's top folder"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let Some(tree) = &*Tree::of_session(cx) else { return Ok(None) };
        Ok(Some(match tree.head(cx) {
            Err(error) if error.is::<NoStatus>() => Output::new().with_note(error.to_string()),
            head => self.output(cx, head?, tree.root()),
        }))
    }

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        let position = Position::Branch("main".into());
        Ok(Some(self.output(
            cx,
            Head { position, operation: None, worktree: None, may_have_tag: false },
            Path::new(cx.payload().workspace.project_dir.as_deref().unwrap_or("project")),
        )))
    }
}

impl BranchSegment {
    fn output(&self, cx: &Context, head: Head, root: &Path) -> Output {
        let url = match &head.position {
            Position::Branch(name) if self.link => branch_url(cx, name).unwrap_or_default(),
            _ => String::new(),
        };
        let name = match head.position {
            Position::Branch(name) => name,
            Position::Tag(name) => format!("#{name}"),
            Position::Commit { short_id, .. } => format!("@{short_id}"),
        };
        let worktree = head.worktree.filter(|worktree| !name.replace('/', "-").contains(worktree));
        let step = head.operation.as_ref().and_then(|operation| {
            let total = operation.steps.map(|steps| format!("/{steps}")).unwrap_or_default();
            Some(format!("{}{total}", operation.step?))
        });
        let output = Output::new().stale(head.may_have_tag);
        let output = if head.may_have_tag {
            output.with_note("a tag is still being looked for")
        } else {
            output
        };
        let root = root.file_name().map(|name| Span::accent(name.to_string_lossy()));
        let name = Span::accent(name).with_link(&url);
        let cut = branch_name::cut(name.as_str());
        output
            .set("root", root.map(|name| name.with_cut(Cut::Middle)))
            .set("name", name.with_cut(cut))
            .set("operation", head.operation.map(|operation| Span::warn(operation.command)))
            .set("step", step.map(Span::warn))
            .set("worktree", worktree.map(|name| Span::text(name).with_cut(Cut::Middle)))
    }
}

/// A part of a host's name, and what leads from a repository to its branches there.
const ROUTES: [(&str, Option<&str>); 8] = [
    ("azure.com", None),
    ("visualstudio.com", None),
    ("gitlab", Some("-/tree")),
    ("bitbucket.org", Some("branch")),
    ("codeberg.org", Some("src/branch")),
    ("gitea", Some("src/branch")),
    ("forgejo", Some("src/branch")),
    ("", Some("tree")),
];

fn branch_url(cx: &Context, branch: &str) -> Option<String> {
    let repo = &cx.payload().workspace.repo;
    let (host, owner, name) = (repo.host.as_ref()?, repo.owner.as_ref()?, repo.name.as_ref()?);
    let (_, route) = ROUTES.iter().find(|(part_of_host, _)| host.contains(part_of_host))?;
    let route = route.as_ref()?;
    Some(format!("https://{host}/{}", paths::in_url(&format!("{owner}/{name}/{route}/{branch}"))))
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{Harness, json};

    use super::*;

    #[test]
    fn outside_a_repository_it_is_hidden() {
        assert!(Harness::new().forms(&BranchSegment::default()).is_empty());
        for dir in ["/no/such/folder", "."] {
            assert!(
                Harness::new()
                    .payload(json!({"cwd": dir}))
                    .forms(&BranchSegment::default())
                    .is_empty()
            );
        }
    }
}
