//! Limits the reference to some dialects or crates.

use std::collections::BTreeMap;

use transform_ir::OpName;

/// What may stand before a dialect's name in the name of one of its ops.
const PREFIXES: [&str; 4] =
    ["", "transform.", "transform.apply_patterns.", "transform.apply_conversion_patterns."];

/// What `--only` names: dialects, groups of ops, single ops, crates or modules. The default is everything.
///
/// ```
/// use transform_runtime::reference::Selection;
///
/// let mine = Selection::of(["acme"]);
/// assert!(mine.has_name("acme.tile") && mine.has_name("transform.acme.offload"));
/// assert!(!mine.has_name("acmex.tile"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Selection {
    words: Vec<String>,
    /// The crates all of whose ops are selected. What else they declare is selected with those.
    crates: Vec<&'static str>,
}

impl Selection {
    /// What any of `words` names, or everything if there are none.
    pub fn of(words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let words = words.into_iter().map(|word| word.as_ref().trim_end_matches('.').to_owned());
        let mut selection = Selection { words: words.collect(), crates: Vec::new() };
        let mut is_whole = BTreeMap::new();
        for op in OpName::registered() {
            *is_whole.entry(crate_of(op.def().rust_path)).or_insert(true) &=
                selection.has_name(op.as_str());
        }
        selection.crates =
            is_whole.into_iter().filter(|entry| entry.1).map(|entry| entry.0).collect();
        selection
    }

    /// Whether nothing is left out.
    pub fn is_everything(&self) -> bool {
        self.words.is_empty()
    }

    /// Whether it has the op, type, attribute or pass that MLIR calls `name`.
    pub fn has_name(&self, name: &str) -> bool {
        let starts_with = |name: &str, word: &str| {
            name.strip_prefix(word)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '-']))
        };
        let spellings = PREFIXES.iter().filter_map(|prefix| name.strip_prefix(prefix));
        let is_named = |word: &String| spellings.clone().any(|name| starts_with(name, word));
        self.is_everything() || self.words.iter().any(is_named)
    }

    /// Whether it has what is declared at `rust_path`.
    pub(super) fn has_path(&self, rust_path: &str) -> bool {
        let is_named =
            |word: &String| rust_path.split("::").any(|part| part == word.replace('-', "_"));
        self.crates.contains(&crate_of(rust_path)) || self.words.iter().any(is_named)
    }
}

fn crate_of(rust_path: &str) -> &str {
    rust_path.split("::").next().unwrap_or_default()
}
