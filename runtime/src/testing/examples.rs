//! The examples in ops' doc comments.

use transform_ir::{OpName, ParseOptions, Rewriter, SourceMap, parse_source, verify};

use crate::reference::docs;

/// Parses and verifies each `mlir` code block in the docs of the ops whose names start with
/// `prefix`, and returns how many there were. Panics if one is invalid, or no block shows its op.
///
/// An example may use values that it does not define.
#[track_caller]
pub fn check_doc_examples(prefix: &str) -> usize {
    let (mut count, mut failures) = (0, Vec::new());
    for name in super::ops_starting_with(prefix) {
        let examples = docs::examples(name.def().docs);
        count += examples.len();
        match examples.iter().map(|example| check(name, example)).collect::<Result<Vec<_>, _>>() {
            Ok(shows) if shows.is_empty() || shows.contains(&true) => {}
            Ok(_) => failures.push(format!("no example of '{name}' uses it")),
            Err(failure) => failures.push(failure),
        }
    }
    assert!(failures.is_empty(), "examples that are wrong:\n\n{}", failures.join("\n"));
    count
}

/// Returns whether the example holds an op of this name.
fn check(name: OpName, example: &str) -> Result<bool, String> {
    let mut sources = SourceMap::default();
    let file = sources.add(&format!("<example of {name}>"), example).file();
    let render = |error: transform_ir::Diagnostic| error.render(&sources);
    let mut options = ParseOptions::default();
    (options.excerpt, options.verify) = (true, false);
    let mut rw = Rewriter::new();
    let module = parse_source(&mut rw, example, file.name(), options).map_err(render)?;
    let body = module.region(&rw, 0);
    if body.arguments(&rw).is_empty() {
        verify(&rw, module).map_err(render)?;
    } else {
        body.ops(&rw).try_for_each(|op| verify(&rw, op)).map_err(render)?;
    }
    Ok(module.walk(&rw).any(|op| op.name(&rw) == name))
}
