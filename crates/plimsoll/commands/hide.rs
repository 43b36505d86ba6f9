use std::process::ExitCode;

use anyhow::Result;

use super::Call;
use super::row_edit::RowEdit;
use super::wording::name_list;

/// Take segments out of the line
///
/// Their options stay in the theme, for when `plimsoll show` brings them back. The `task_*`
/// segments are taken out of the row of a subagent.
#[derive(clap::Args)]
pub struct HideArgs {
    /// Segments, as `plimsoll show` lists them
    #[arg(value_name = "NAME", required = true)]
    names: Vec<String>,
}

impl HideArgs {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        let mut edit = RowEdit::open(call, &self.names.iter().collect::<Vec<_>>())?;
        if self.names.iter().any(|name| edit.position(name).is_none()) {
            edit.ensure_one_kind(&self.names)?;
        }
        let (mut removed, mut news) = (Vec::new(), Vec::new());
        for name in &self.names {
            if edit.position(name).is_some() {
                edit.take(name);
                removed.push(name);
            } else if !removed.contains(&name) {
                news.push(not_shown(name, &edit));
            }
        }
        edit.save()?;
        if !removed.is_empty() {
            news.insert(0, format!("Removed {} from {}.", name_list(removed), edit.title()));
        }
        edit.report(&news, &[], call)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// What the user sees may be a copy under another name, as `five_hour` is of `rate_limits`.
fn not_shown(name: &str, edit: &RowEdit) -> String {
    let shown = edit.rows.iter().flatten();
    let copies: Vec<_> = shown.filter(|other| edit.layers.type_of(other) == name).collect();
    let absent = format!("{} is not in {}", name_list([name]), edit.title());
    match copies.is_empty() {
        true => format!("{absent}."),
        false => format!("{absent} by that name, but as {}.", name_list(copies)),
    }
}
