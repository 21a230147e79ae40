//! The flags that ask about the ops, and read no input.

use transform_ir::Console;

use super::Stop;
use super::flags::Flags;
use crate::reference;

/// Returns whether anything was asked.
pub(super) fn answer(flags: &Flags, console: &Console) -> Result<bool, Stop> {
    if flags.list_ops {
        console.try_print(&reference::list()).map_err(Stop::unwritable_stdout)?;
    }
    if let Some(name) = &flags.explain {
        let page = reference::explain(name).map_err(Stop::Usage)?;
        console.try_print(&page).map_err(Stop::unwritable_stdout)?;
    }
    if let Some(folder) = &flags.emit_docs {
        let write =
            |page: &reference::Page| std::fs::write(folder.join(&page.file_name), &page.text);
        std::fs::create_dir_all(folder)
            .and_then(|()| reference::pages().iter().try_for_each(write))
            .map_err(|error| Stop::unwritable(folder, error))?;
    }
    Ok(flags.list_ops || flags.explain.is_some() || flags.emit_docs.is_some())
}
