//! The flags that ask about what is declared, and read no input.

use std::collections::BTreeSet;

use transform_ir::{Console, DialectDef, OpName};

use super::Stop;
use super::flags::Flags;
use crate::reference::{self, Selection};

/// Returns whether anything was asked.
pub(super) fn answer(flags: &Flags, console: &Console) -> Result<bool, Stop> {
    let selection = || match Selection::of(&flags.only) {
        selection if !selection.is_empty() => Ok(selection),
        _ => Err(Stop::Usage(format!(
            "--only={} names nothing that is linked in",
            flags.only.join(",")
        ))),
    };
    if !flags.only.is_empty() && !flags.list_ops && flags.emit_docs.is_none() {
        return Err(Stop::Usage("--only goes with --list-ops, --emit-docs or --import-ods".into()));
    }
    if flags.list_ops {
        console.try_print(&selection()?.list()).map_err(Stop::unwritable_stdout)?;
    }
    if flags.show_dialects {
        let declared = DialectDef::types().chain(DialectDef::attributes());
        let without_ops = declared.filter_map(|def| def.name().split('.').next());
        let dialects: BTreeSet<&str> =
            OpName::registered().map(OpName::dialect).chain(without_ops).collect();
        let line = format!("Available Dialects: {}\n", Vec::from_iter(dialects).join(","));
        console.try_print(&line).map_err(Stop::unwritable_stdout)?;
    }
    if let Some(name) = &flags.explain {
        let page = reference::explain(name).map_err(Stop::Usage)?;
        console.try_print(&page).map_err(Stop::unwritable_stdout)?;
    }
    if let Some(folder) = &flags.emit_docs {
        let pages = selection()?.pages();
        let write =
            |page: &reference::Page| std::fs::write(folder.join(&page.file_name), &page.text);
        std::fs::create_dir_all(folder)
            .and_then(|()| pages.iter().try_for_each(write))
            .map_err(|error| Stop::unwritable(folder, error))?;
    }
    Ok(flags.list_ops
        || flags.show_dialects
        || flags.explain.is_some()
        || flags.emit_docs.is_some())
}
