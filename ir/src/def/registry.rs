//! All ops linked into the program, by name.

use std::sync::{LazyLock, PoisonError, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{OpDef, OpName};

/// An op's entry in the link-time list.
pub struct Registration(pub &'static OpDef);

inventory::collect!(Registration);

struct Registry {
    by_name: FxHashMap<&'static str, OpName>,
    /// Whether some name is declared twice.
    has_clashes: bool,
}

fn declared() -> impl Iterator<Item = OpName> {
    inventory::iter::<Registration>().map(|entry| OpName(entry.0))
}

static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let all: Vec<OpName> = declared().collect();
    let by_name: FxHashMap<_, _> = all.iter().map(|&name| (name.as_str(), name)).collect();
    Registry { has_clashes: by_name.len() < all.len(), by_name }
});

/// Holds every declaration, so ops of the same name are neighbours. Most runs never ask for it.
static SORTED: LazyLock<Vec<OpName>> = LazyLock::new(|| {
    let mut sorted: Vec<OpName> = declared().collect();
    // The order of link-time entries differs between builds.
    sorted.sort_unstable_by_key(|name| (name.as_str(), name.def().declared_at));
    sorted
});

static DIALECTS: LazyLock<FxHashSet<&'static str>> =
    LazyLock::new(|| declared().map(OpName::dialect).collect());

static UNKNOWN: LazyLock<RwLock<FxHashMap<&'static str, OpName>>> = LazyLock::new(RwLock::default);

#[inline]
pub(super) fn lookup(text: &str) -> Option<OpName> {
    REGISTRY.by_name.get(text).copied()
}

pub(super) fn sorted() -> &'static [OpName] {
    &SORTED
}

pub(super) fn has_dialect(dialect: &str) -> bool {
    DIALECTS.contains(dialect)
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
    let clashes = describe_clashes(if REGISTRY.has_clashes { sorted() } else { &[] });
    if clashes.is_empty() { Ok(()) } else { Err(clashes) }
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
