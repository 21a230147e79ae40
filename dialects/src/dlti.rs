//! The `dlti` dialect: attributes that describe a target and how it lays out data.
//!
//! Each is a table whose keys are strings or types, and whose values may be further tables.
//!
//! ```
//! use transform_dialects::dlti;
//! use transform_ir::prelude::*;
//!
//! let cache: Attr = r#"#dlti.map<"line" = 64, "ways" = 8>"#.parse()?;
//! let entries = dlti::entries_of(cache).unwrap();
//! assert_eq!(dlti::lookup(&entries, Attr::string("ways")), Some(Attr::i64(8)));
//! # Ok::<(), Diagnostic>(())
//! ```

use rustc_hash::{FxHashMap, FxHashSet};
use transform_ir::prelude::*;
use transform_ir::{AttributeVerifier, register_attribute_verifier};

/// One row of a table.
///
/// ```mlir
/// #dlti.dl_entry<"dlti.endianness", "little">
/// ```
#[attr_def(name = "dlti.dl_entry", format = "`<` custom<Key>($key) `,` $value `>`")]
pub struct Entry {
    /// A string or a type.
    key: Attr,
    /// What the key stands for.
    value: Attr,
}

/// A table of anything.
///
/// ```mlir
/// #dlti.map<"cache" = #dlti.map<"line" = 64>, f32 = 16>
/// ```
#[attr_def(name = "dlti.map", format = "`<` custom<Entries>($entries) `>`")]
pub struct Map {
    /// The rows.
    entries: Vec<Entry>,
}

/// The sizes and alignments of types, and other facts about memory.
///
/// ```mlir
/// #dlti.dl_spec<index = 32, i64 = dense<[32, 64]> : vector<2xi64>>
/// ```
#[attr_def(name = "dlti.dl_spec", format = "`<` custom<Entries>($entries) `>`")]
pub struct DataLayoutSpec {
    /// The rows.
    entries: Vec<Entry>,
}

/// The properties of one device.
///
/// ```mlir
/// #dlti.target_device_spec<"max_vector_op_width" = 512>
/// ```
#[attr_def(name = "dlti.target_device_spec", format = "`<` custom<Entries>($entries) `>`")]
pub struct TargetDeviceSpec {
    /// The rows, whose keys are strings.
    #[param(len = 1..)]
    entries: Vec<Entry>,
}

/// The devices of a system.
///
/// ```mlir
/// #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"cores" = 8>>
/// ```
#[attr_def(name = "dlti.target_system_spec", format = "`<` custom<Entries>($entries) `>`")]
pub struct TargetSystemSpec {
    /// The name and the `#dlti.target_device_spec` of each.
    #[param(len = 1..)]
    entries: Vec<Entry>,
}

/// How pointers to functions are aligned.
#[attr_def(
    name = "dlti.function_pointer_alignment",
    format = "`<` $alignment `,` `function_dependent` `=` $function_dependent `>`"
)]
pub struct FunctionPointerAlignment {
    /// In bits.
    alignment: u64,
    /// Whether a function's own alignment applies too.
    function_dependent: bool,
}

/// The rows of `attr`, if it is one of the four kinds of table.
pub fn entries_of(attr: Attr) -> Option<Vec<Entry>> {
    (attr.cast().map(Map::entries))
        .or_else(|| attr.cast().map(DataLayoutSpec::entries))
        .or_else(|| attr.cast().map(TargetDeviceSpec::entries))
        .or_else(|| attr.cast().map(TargetSystemSpec::entries))
}

/// The value of the row that has `key`, a string or a type attribute.
pub fn lookup(entries: &[Entry], key: Attr) -> Option<Attr> {
    entries.iter().find(|entry| entry.key() == key).map(|entry| entry.value())
}

/// Whether `attr` is of a kind that keys are.
pub fn is_key(attr: Attr) -> bool {
    attr.as_str().is_some() || attr.as_type().is_some()
}

/// A string or a type.
enum Key {}

impl ParamDirective<Attr> for Key {
    fn parse(p: &mut Parser) -> ParseResult<Attr> {
        match p.at_type() {
            true => p.parse_type().map(Attr::of_type),
            false if p.at("\"") => Ok(Attr::string(&p.parse_string()?)),
            false => Err(p.error("expected a type or a quoted string")),
        }
    }

    fn print(p: &mut Printer, key: Attr) {
        p.print_attribute(key);
    }
}

/// Rows with commas between them. Each is `key = value`, or else a whole [`Entry`].
enum Entries {}

impl Entries {
    fn parse_one(p: &mut Parser) -> ParseResult<Entry> {
        if p.at("#") {
            let start = p.position();
            let entry = p.parse_attribute()?.cast();
            return entry.ok_or_else(|| p.error_at(start, "expected a #dlti.dl_entry"));
        }
        let key = Key::parse(p)?;
        p.expect("=")?;
        Ok(Entry::new(key, p.parse_attribute()?))
    }
}

impl ParamDirective<Vec<Entry>> for Entries {
    fn parse(p: &mut Parser) -> ParseResult<Vec<Entry>> {
        let mut entries = Vec::new();
        while if entries.is_empty() { !p.at(">") } else { p.eat(",") } {
            entries.push(Self::parse_one(p)?);
        }
        Ok(entries)
    }

    fn print(p: &mut Printer, entries: Vec<Entry>) {
        p.print_list(entries, |p, entry| {
            p.print_attribute(entry.key());
            p.write(" = ");
            p.print_attribute(entry.value());
        });
    }
}

impl Verify for Entry {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        ensure!(is_key(self.key()), self, ir, "needs a string or a type as its key");
        Ok(())
    }
}

fn verify_keys(ir: &Ir, table: Attr, entries: &[Entry], takes_types: bool) -> VerifyResult {
    let mut seen = FxHashSet::default();
    for key in entries.iter().map(|entry| entry.key()) {
        ensure!(key.as_str() != Some(""), table, ir, "empty string as DLTI key is not allowed");
        ensure!(
            takes_types || key.as_type().is_none(),
            table,
            ir,
            "type as DLTI key is not allowed"
        );
        ensure!(seen.insert(key), table, ir, "repeated DLTI key: {key}");
    }
    Ok(())
}

impl Verify for Map {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_keys(ir, **self, &self.entries(), true)
    }
}

impl Verify for DataLayoutSpec {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_keys(ir, **self, &self.entries(), true)
    }
}

impl Verify for TargetDeviceSpec {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_keys(ir, **self, &self.entries(), false)
    }
}

impl Verify for TargetSystemSpec {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let entries = self.entries();
        for entry in &entries {
            let (key, is_device) = (entry.key(), entry.value().is::<TargetDeviceSpec>());
            ensure!(
                is_device,
                self,
                ir,
                "value associated with key {key} is not a DLTI device spec"
            );
        }
        verify_keys(ir, **self, &entries, false)
    }
}

register_attribute_verifier!(AttributeVerifier::new("dlti", verify_attribute));

/// An op's attribute `dlti.x` has to be a `#dlti.x`.
fn verify_attribute(ir: &Ir, op: Op, name: Name, value: Attr) -> VerifyResult {
    let is_known =
        [Map::NAME, DataLayoutSpec::NAME, TargetSystemSpec::NAME].contains(&name.as_str());
    ensure!(is_known, op, ir, "attribute '{name}' not supported by dialect");
    let kind = value.as_dialect().map(|(kind, _)| kind);
    ensure!(kind == Some(name), op, ir, "'{name}' is expected to be a #{name} attribute");
    match value.cast::<DataLayoutSpec>() {
        Some(layout) if op.is::<Module>(ir) => verify_layout(ir, op, layout),
        _ => Ok(()),
    }
}

/// What may follow `dlti.` in a key of a module's data layout.
const LAYOUT_KEYS: [&str; 9] = [
    "alloca_memory_space",
    "default_memory_space",
    "endianness",
    "function_pointer_alignment",
    "global_memory_space",
    "legal_int_widths",
    "mangling_mode",
    "program_memory_space",
    "stack_alignment",
];

fn verify_layout(ir: &Ir, module: Op, layout: DataLayoutSpec) -> VerifyResult {
    let outer_modules = module.ancestors(ir).filter(|op| op.is::<Module>(ir));
    let outer_layouts = outer_modules.filter_map(|op| op.attr(ir, DataLayoutSpec::NAME));
    let inherited: FxHashMap<Attr, Attr> =
        outer_layouts.filter_map(entries_of).flatten().map(|it| (it.key(), it.value())).collect();
    for entry in layout.entries() {
        let (key, value) = (entry.key(), entry.value());
        let problem = match key.as_type() {
            Some(ty) => type_layout_problem(ty, value),
            None if inherited.get(&key).is_some_and(|&outer| outer != value) => {
                Some("does not combine with layouts of enclosing ops")
            }
            None => named_layout_problem(key.as_str().unwrap_or_default(), value),
        };
        if let Some(problem) = problem {
            return Err(module.error(ir, format_args!("data layout entry {key} {problem}")));
        }
    }
    Ok(())
}

fn named_layout_problem(key: &str, value: Attr) -> Option<&'static str> {
    match key.strip_prefix("dlti.")? {
        "endianness" if !matches!(value.as_str(), Some("big" | "little")) => {
            Some("is expected to be either 'big' or 'little'")
        }
        name => (!LAYOUT_KEYS.contains(&name)).then_some("is unknown"),
    }
}

fn type_layout_problem(ty: Type, value: Attr) -> Option<&'static str> {
    if ty.is_index() {
        return (!value.is_integer()).then_some("has to be a width");
    }
    if !ty.is_integer() && !ty.is_float() {
        return (!ty.is_from_dialect()).then_some("is for a built-in type that takes none");
    }
    let is_short_list =
        |ty: Type| ty.element_type() == Type::i64() && matches!(ty.num_elements(), Some(1 | 2));
    let alignments =
        value.ty().filter(|&ty| is_short_list(ty)).and_then(|_| value.dense_elements());
    match alignments.as_deref() {
        None => Some("has to be one or two alignments, as dense i64 elements"),
        Some([required, preferred]) if preferred.as_i64() < required.as_i64() => {
            Some("prefers an alignment below the one that it requires")
        }
        Some(_) => None,
    }
}
