//! The ways in which `mlir-opt` lets one write a command line, turned into those that clap knows.

use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use clap::{Arg, Command};

/// The hidden flag that stands for one which only the fallback may know.
pub(super) const FOREIGN_FLAG: &str = "fallback-flag";
/// Flags of `mlir-opt` that are no passes, and that each of its processes needs.
const SETUP_FLAGS: [&str; 3] = ["irdl-file", "load-dialect-plugin", "load-pass-plugin"];

/// Replaces each `@file` with the words in that file. As in LLVM, one that names no file stays.
pub(super) fn expand_files(arguments: Vec<OsString>) -> Result<Vec<OsString>, String> {
    let mut expanded = Vec::new();
    for argument in arguments {
        expand(argument, &mut Vec::new(), &mut expanded)?;
    }
    Ok(expanded)
}

fn expand(
    argument: OsString,
    open: &mut Vec<PathBuf>,
    expanded: &mut Vec<OsString>,
) -> Result<(), String> {
    let Some(name) = argument.to_str().and_then(|text| text.strip_prefix('@')) else {
        expanded.push(argument);
        return Ok(());
    };
    let text = match fs::read_to_string(name) {
        Ok(text) => text,
        Err(error) if error.kind() == ErrorKind::NotFound => {
            expanded.push(argument);
            return Ok(());
        }
        Err(error) => return Err(format!("cannot read the flags in '{name}': {error}")),
    };
    let path = fs::canonicalize(name).unwrap_or_else(|_| name.into());
    if open.contains(&path) {
        return Err(format!("the flags in '{name}' name that file again"));
    }
    let words = shlex::split(
        &text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"),
    )
    .ok_or_else(|| format!("the flags in '{name}' have a quote that is not closed"))?;
    open.push(path);
    words.into_iter().try_for_each(|word| expand(word.into(), open, expanded))?;
    open.pop();
    Ok(())
}

/// Turns LLVM's `-flag` and `--switch=true` into the usual spellings; `--switch=false` goes away.
/// With a fallback, the flags that `command` lacks are set aside for it.
pub(super) fn respell(command: &Command, arguments: Vec<OsString>) -> Vec<OsString> {
    let names_fallback =
        |it: &OsString| split_flag(it).is_some_and(|(name, _)| name == "fallback-opt");
    let has_fallback = arguments.iter().any(names_fallback);
    let mut respelled = Vec::new();
    let mut arguments = arguments.into_iter();
    while let Some(argument) = arguments.next() {
        if argument == "--" {
            respelled.push(argument);
            break;
        }
        let Some((name, value)) = split_flag(&argument) else {
            respelled.push(argument);
            continue;
        };
        let whole = value.map_or_else(|| format!("--{name}"), |value| format!("--{name}={value}"));
        let known = find_flag(command, name);
        let is_switch = known.is_some_and(|flag| !flag.get_action().takes_values());
        let is_foreign = has_fallback && known.is_none() && !matches!(name, "help" | "version");
        match value {
            Some("true" | "1") if is_switch => respelled.push(format!("--{name}").into()),
            Some("false" | "0") if is_switch => {}
            _ if is_foreign && SETUP_FLAGS.contains(&name) => {
                respelled.push(format!("--fallback-arg={whole}").into());
            }
            _ if is_foreign => respelled.push(format!("--{FOREIGN_FLAG}={whole}").into()),
            // Its value is a flag of the other tool, and is not ours to respell.
            None if name == "fallback-arg" => {
                respelled.push(whole.into());
                respelled.extend(arguments.next());
            }
            _ => respelled.push(whole.into()),
        }
    }
    respelled.extend(arguments);
    respelled
}

/// The name and value of a long flag.
pub(super) fn split_flag(
    argument: &(impl AsRef<std::ffi::OsStr> + ?Sized),
) -> Option<(&str, Option<&str>)> {
    let flag = argument.as_ref().to_str()?.strip_prefix('-')?;
    let flag = flag.strip_prefix('-').unwrap_or(flag);
    let (name, value) =
        flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
    (name.len() > 1 && !name.starts_with(|first: char| first.is_ascii_digit()))
        .then_some((name, value))
}

pub(super) fn find_flag<'a>(command: &'a Command, name: &str) -> Option<&'a Arg> {
    command.get_arguments().find(|flag| flag.get_long() == Some(name))
}
