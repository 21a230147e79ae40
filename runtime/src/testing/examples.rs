//! The examples in doc comments.

use transform_ir::{Attr, ParseOptions, Rewriter, SourceMap, parse_source, verify};

use crate::reference::{docs, samples};

/// Parses and verifies each `mlir` code block in the docs of the ops, types and attributes whose names
/// start with `prefix`, and returns how many there were. Panics if one is invalid, or no block shows
/// what it stands on.
///
/// An example may use values that it does not define, or be one type or attribute to a line.
#[track_caller]
pub fn check_doc_examples(prefix: &str) -> usize {
    let (mut count, mut failures) = (0, Vec::new());
    let (ops, defs) = super::starting_with(prefix);
    for (sort, def) in defs {
        let examples = docs::examples(def.docs());
        count += examples.len();
        failures
            .extend(examples.iter().filter_map(|example| check_values(def.name(), example).err()));
        if !examples.is_empty() && samples::shown(sort, def).is_empty() {
            failures.push(format!("no example of '{}' spells it out", def.name()));
        }
    }
    for name in ops {
        let examples = docs::examples(name.def().docs);
        count += examples.len();
        match examples
            .iter()
            .map(|example| check(name.as_str(), example))
            .collect::<Result<Vec<_>, _>>()
        {
            Ok(shows) if shows.is_empty() || shows.contains(&true) => {}
            Ok(_) => failures.push(format!("no example of '{name}' uses it")),
            Err(failure) => failures.push(failure),
        }
    }
    assert!(failures.is_empty(), "examples that are wrong:\n\n{}", failures.join("\n"));
    count
}

/// Checks an example that is a list of types or attributes, or else IR.
fn check_values(name: &str, example: &str) -> Result<(), String> {
    let lines = example.lines().map(str::trim);
    let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with("//"));
    let is_value = |line: &str| {
        let defines_alias = line.split_once('=').is_some_and(|(alias, _)| !alias.contains('<'));
        line.starts_with(['!', '#']) && !defines_alias
    };
    if !lines.clone().all(is_value) {
        return check(name, example).map(drop);
    }
    lines.try_for_each(|line| match line.parse::<Attr>() {
        Ok(_) => Ok(()),
        Err(error) => Err(format!("in the example of '{name}', {line}: {}", error.message())),
    })
}

/// Returns whether the example holds an op of this name.
fn check(name: &str, example: &str) -> Result<bool, String> {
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
