//! All ops linked into the program, by name.

use std::sync::{LazyLock, PoisonError, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{OpDef, OpName};

/// An op's entry in the link-time list.
pub struct Registration(pub &'static OpDef);

inventory::collect!(Registration);

struct Registry {
    /// Holds every declaration, so ops of the same name are neighbours.
    sorted: Vec<OpName>,
    by_name: FxHashMap<&'static str, OpName>,
    dialects: FxHashSet<&'static str>,
    /// A line for each name that is declared twice.
    clashes: String,
}

static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let mut sorted: Vec<OpName> =
        inventory::iter::<Registration>().map(|entry| OpName(entry.0)).collect();
    // The order of link-time entries differs between builds.
    sorted.sort_unstable_by_key(|name| (name.as_str(), name.def().declared_at));
    Registry {
        by_name: sorted.iter().map(|&name| (name.as_str(), name)).collect(),
        dialects: sorted.iter().map(|name| name.dialect()).collect(),
        clashes: describe_clashes(&sorted),
        sorted,
    }
});

static UNKNOWN: LazyLock<RwLock<FxHashMap<&'static str, OpName>>> = LazyLock::new(RwLock::default);

#[inline]
pub(super) fn lookup(text: &str) -> Option<OpName> {
    REGISTRY.by_name.get(text).copied()
}

pub(super) fn sorted() -> &'static [OpName] {
    &REGISTRY.sorted
}

pub(super) fn has_dialect(dialect: &str) -> bool {
    REGISTRY.dialects.contains(dialect)
}

pub(super) fn intern_unknown(text: &str) -> OpName {
    if let Some(&name) = UNKNOWN.read().unwrap_or_else(PoisonError::into_inner).get(text) {
        return name;
    }
    let text: &'static str = Box::leak(text.into());
    let mut unknown = UNKNOWN.write().unwrap_or_else(PoisonError::into_inner);
    *unknown.entry(text).or_insert_with(|| OpName(Box::leak(Box::new(OpDef::named(text)))))
}

pub(super) fn check() -> Result<(), String> {
    if REGISTRY.clashes.is_empty() { Ok(()) } else { Err(REGISTRY.clashes.clone()) }
}

fn describe_clashes(sorted: &[OpName]) -> String {
    let declaration = |name: OpName| {
        let OpDef { rust_path, declared_at: (file, line), .. } = name.def();
        format!("`{rust_path}` at {file}:{line}")
    };
    let clashes: Vec<String> = sorted
        .windows(2)
        .filter(|pair| pair[0].as_str() == pair[1].as_str())
        .map(|pair| {
            format!(
                "op '{}' is declared twice: by {} and by {}",
                pair[0],
                declaration(pair[0]),
                declaration(pair[1])
            )
        })
        .chain(crate::builtin::describe_clashes())
        .collect();
    clashes.join("\n")
}
