//! Inside the crate, imports point one way.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// The top-level modules, lowest first. Each may import only those before it.
const LAYERS: &[&str] = &[
    "interfaces",
    "analysis",
    "foreign",
    "dlti",
    "ub",
    "arith",
    "math",
    "complex",
    "index",
    "cf",
    "func",
    "ml_program",
    "affine",
    "memref",
    "tensor",
    "bufferization",
    "scf",
    "vector",
    "linalg",
    "pdl",
    "transforms",
];

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The modules directly in `folder`.
fn modules(folder: &Path) -> BTreeSet<String> {
    let stem = |entry: fs::DirEntry| entry.path().file_stem().unwrap().to_str().unwrap().to_owned();
    let stems = fs::read_dir(folder).unwrap().map(|entry| stem(entry.unwrap()));
    stems.filter(|stem| stem != "mod" && stem != "lib").collect()
}

/// The files of the module `name` in `folder`.
fn files(folder: &Path, name: &str) -> Vec<PathBuf> {
    let own = [folder.join(format!("{name}.rs")), folder.join(name).join("mod.rs")];
    let mut found: Vec<PathBuf> = own.into_iter().filter(|file| file.exists()).collect();
    let inner = folder.join(name);
    if inner.is_dir() {
        found.extend(modules(&inner).iter().flat_map(|module| files(&inner, module)));
    }
    found
}

/// The first name of each path that follows `prefix` in `code`, with `{a, b::c}` giving `a` and `b`.
fn names_after(code: &str, prefix: &str) -> Vec<String> {
    let first_name = |path: &str| -> String {
        path.trim_start().chars().take_while(|&it| it.is_alphanumeric() || it == '_').collect()
    };
    let mut names = Vec::new();
    for rest in code.split(prefix).skip(1) {
        names.push(first_name(rest));
        let mut depth = 0;
        for (at, character) in rest.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            if depth <= 0 {
                break;
            }
            if depth == 1 && matches!(character, '{' | ',') {
                names.push(first_name(&rest[at + 1..]));
            }
        }
    }
    names
}

/// What `file`, in a module that lies directly in `folder`, imports from the crate's root or from `folder`.
fn imports(folder: &Path, file: &Path) -> Vec<String> {
    let text = fs::read_to_string(file).unwrap();
    let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let depth = file.strip_prefix(folder).unwrap().components().count();
    let to_folder = "super::".repeat(depth - usize::from(file.ends_with("mod.rs")));
    let in_folder = format!("crate::{}::", folder.file_name().unwrap().to_str().unwrap());
    ["crate::", &to_folder, &in_folder].iter().flat_map(|it| names_after(&code, it)).collect()
}

/// The position in [`LAYERS`] of a name of the crate's root, which also exports what two of them hold.
fn layer_of(name: &str) -> Option<usize> {
    let holds = |layer: &&str| modules(&source().join(layer)).contains(name);
    let position = |name: &str| LAYERS.iter().position(|&layer| layer == name);
    position(name).or_else(|| position(["transforms", "interfaces"].into_iter().find(holds)?))
}

#[test]
fn every_module_has_a_layer() {
    assert_eq!(modules(&source()), LAYERS.iter().map(|&layer| layer.to_owned()).collect());
}

#[test]
fn no_module_imports_a_higher_layer() {
    let mut upward = BTreeSet::new();
    for (level, layer) in LAYERS.iter().enumerate() {
        for file in files(&source(), layer) {
            let higher =
                imports(&source(), &file).into_iter().filter(|it| layer_of(it) > Some(level));
            upward.extend(higher.map(|name| format!("{} imports {name}", file.display())));
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn no_transforms_or_analyses_import_each_other() {
    for folder in ["analysis", "transforms"].map(|layer| source().join(layer)) {
        let mut remaining = modules(&folder);
        let is_lowest = |module: &String, remaining: &BTreeSet<String>| {
            let mut used =
                files(&folder, module).into_iter().flat_map(|file| imports(&folder, &file));
            used.all(|name| name == *module || !remaining.contains(&name))
        };
        while let Some(lowest) = remaining.iter().find(|it| is_lowest(it, &remaining)).cloned() {
            remaining.remove(&lowest);
        }
        assert!(remaining.is_empty(), "there is a cycle among {remaining:?}");
    }
}

#[test]
fn imports_are_read_from_lists() {
    let code = "use crate::{a, b::{c, d}, e}; fn f() { crate::g::h(x, y) }";
    assert_eq!(names_after(code, "crate::"), ["", "a", "b", "e", "g"]);
}
