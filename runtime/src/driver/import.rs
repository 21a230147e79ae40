//! `--import-ods`. The importer is a crate of its own, so that a crate of ops need not build it.

use std::io::Read;
use std::path::Path;

use transform_ir::Console;

use super::flags::{Flags, STANDARD_STREAM};
use super::{Stop, output};
use crate::reference::Selection;

/// Turns the JSON of `.td` files into Rust and a report, or says why not. `transform-import-ods`
/// registers the one that `--import-ods` runs.
pub struct OdsImporter(pub fn(&str, &Selection) -> Result<SourceAndReport, String>);

type SourceAndReport = (String, String);

inventory::collect!(OdsImporter);

/// Registers an [`OdsImporter`](crate::driver::OdsImporter) at link time.
#[macro_export]
macro_rules! register_ods_importer {
    ($importer:expr $(,)?) => {
        $crate::expansion::inventory::submit! { $importer }
    };
}

pub(super) fn run(
    json: &Path,
    flags: &Flags,
    stdin: &mut dyn Read,
    console: &Console,
) -> Result<(), Stop> {
    let Some(OdsImporter(import)) = inventory::iter::<OdsImporter>().next() else {
        let advice = "run `transform-opt`, or link the crate `transform-import-ods`";
        return Err(Stop::Usage(format!(
            "this program has no importer for --import-ods; {advice}"
        )));
    };
    let is_standard_stream = |path: &Path| path.as_os_str() == STANDARD_STREAM;
    let text = match is_standard_stream(json) {
        true => std::io::read_to_string(stdin),
        false => std::fs::read_to_string(json),
    };
    let imported = text.map_err(|error| error.to_string());
    let (source, report) = imported
        .and_then(|text| import(&text, &Selection::of(&flags.only)))
        .map_err(|reason| Stop::Failure(format!("cannot import '{}': {reason}", json.display())))?;
    if is_standard_stream(&flags.output) {
        console.try_print(&source).map_err(Stop::unwritable_stdout)?;
    } else if flags.output.is_file() {
        // The first import is edited by hand, and a second would lose that.
        let path = flags.output.display();
        return Err(Stop::Failure(format!(
            "'{path}' exists already; remove it, or name another file"
        )));
    } else {
        output::write_file(&flags.output, &[source.into_bytes()])
            .map_err(|error| Stop::unwritable(&flags.output, error))?;
    }
    console.eprint(&report);
    Ok(())
}
