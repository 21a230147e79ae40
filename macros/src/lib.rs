//! Attribute macros that declare MLIR transform ops and payload ops.
//!
//! Use them through `transform-ir` and `transform-runtime`, which re-export them. Each declaration is
//! read into a model, checked, and lowered to constant tables.

mod attr_enum;
mod family;
mod format;
mod interface;
mod mistakes;
mod model;
mod params_def;
mod pass;
mod pattern;
mod pattern_set;
mod payload_op;
mod pdl;
#[cfg(test)]
mod snapshots;
mod table;
mod transform_op;

use proc_macro::TokenStream;

/// Declares a payload op. The struct becomes a typed view of an `Op`, with an accessor for each field
/// and a `create` function; the op gets a parser, a printer, a verifier and a registry entry.
///
/// The arguments are `name`, and optionally `format` and `traits(..)`. Each field is marked `#[operand]`,
/// `#[result]`, `#[attr]`, `#[mixed]`, `#[region]` or `#[successor]`. With `#[members(..)]` below it, the
/// macro declares a family of ops. The project's `docs/macro-reference.md` has the rest.
#[proc_macro_attribute]
pub fn op(arguments: TokenStream, item: TokenStream) -> TokenStream {
    payload_op::expand(arguments.into(), item.into()).into()
}

/// Declares an op of the Transform dialect. It gets a parser, a printer, a verifier, effects and a
/// registry entry, and its fields are filled in before its `Apply`, `ApplyToEach`, `Match` or
/// `Interpret` method runs.
///
/// | Write | For |
/// |---|---|
/// | `name = "my.tile"` | The op's name, after `transform.` |
/// | `payload = reads` or `modifies` | Whether the method is lent `&Ir` or `&mut Rewriter` |
/// | `format = ".."` | An ODS `assemblyFormat`. It may be left out |
/// | `#[reads]`, `#[consumes]` | An operand: `OpHandle`, `ValueHandle`, `Param` or `AnyHandle` |
/// | `#[produces]` | A result, whose contents the method returns |
/// | `#[attr]` | An attribute, as a plain Rust type |
/// | `#[region]` | A `Region` |
///
/// The project's `docs/macro-reference.md` has the rest.
#[proc_macro_attribute]
pub fn transform_op(arguments: TokenStream, item: TokenStream) -> TokenStream {
    transform_op::expand(arguments.into(), item.into()).into()
}

/// Declares a type of a dialect. The struct becomes a typed view of a `Type`, with an accessor for each
/// field and the constructors `new` and `try_new`; the type gets a parser, a printer, a verifier and a
/// registry entry. The view is also a constraint for operands and results.
///
/// | Write | For |
/// |---|---|
/// | `name = "acme.tile"` | The type's name, without the `!` |
/// | `format = ".."` | An ODS `assemblyFormat`. Without one, parameters are written `<name = value, ..>` |
/// | `alias = "tile"` | Printing it as `!tile`, defined at the top of the file |
/// | `holds = ops`, `values` or `params` | Making it a type of handles or params in a script |
/// | `#[param(default, range = 1.., constraint = AnyFloat)]` | A field's default and constraints |
///
/// `impl Verify` adds rules. The project's `docs/macro-reference.md` has the rest.
#[proc_macro_attribute]
pub fn type_def(arguments: TokenStream, item: TokenStream) -> TokenStream {
    params_def::expand(params_def::Sort::Type, arguments.into(), item.into()).into()
}

/// Declares an attribute of a dialect, as [`macro@type_def`] declares a type. The struct becomes a typed
/// view of an `Attr`, which can be the type of an op's `#[attr]` field.
///
/// `#[param(self_type)]` marks the field that is the attribute's own type, written after a colon.
#[proc_macro_attribute]
pub fn attr_def(arguments: TokenStream, item: TokenStream) -> TokenStream {
    params_def::expand(params_def::Sort::Attr, arguments.into(), item.into()).into()
}

/// Repeats `impl Trait for Self { .. }` or `impl Self { .. }` for each of the listed ops:
/// `#[for_ops(Load, Store)]`. `Family::*` stands for each member of a family of the same crate.
#[proc_macro_attribute]
pub fn for_ops(arguments: TokenStream, item: TokenStream) -> TokenStream {
    family::repeat(arguments.into(), item.into()).into()
}

/// Declares a function as a rewrite pattern. It stays a function that anyone may call.
///
/// It takes its op, `&mut Rewriter` and perhaps a reference to its options, and returns `Matched`. The op is a
/// declared op, `Implementing<dyn Interface>` or any `Op`. For `fn my_pattern`, the static `MY_PATTERN` is the
/// pattern as a value.
///
/// | Write | For |
/// |---|---|
/// | `canonicalizes` | Joining the canonicalizations of its ops |
/// | `set = MySet` | Joining a `#[pattern_set]`, which holds its options. It may be repeated |
/// | `on(A, B, "c.d")` | The ops that a function on `Op`, an interface or a type parameter applies to |
/// | `benefit = 2` | Being tried before patterns of lower benefit. The default is 1 |
/// | `converts` | A step of a conversion, which takes `&mut ConversionRewriter` |
/// | `#[converted] lhs: [Value; 2]` | As a last parameter of such a step, what the operand `lhs` has become |
///
/// The project's `docs/rewriting.md` has the rest.
#[proc_macro_attribute]
pub fn pattern(arguments: TokenStream, item: TokenStream) -> TokenStream {
    pattern::expand(arguments.into(), item.into()).into()
}

/// Declares a struct as a set that patterns join with `#[pattern(set = ..)]`. Its fields are their options, and
/// it implements `Patterns` and `Clone`.
///
/// `includes(..)` adds other patterns after its own. Each entry is an expression that may use `self`: another
/// set, `&MY_PATTERN`, `MY_PATTERN.with(options)` or `canonicalizations_of::<SomeOp>()`.
///
/// With `converts` it implements `ConversionPatterns` instead. Then `target = f` names a function that adds its rules
/// of legality, and `converter = ..` is an expression for its own `TypeConverter`.
#[proc_macro_attribute]
pub fn pattern_set(arguments: TokenStream, item: TokenStream) -> TokenStream {
    pattern_set::expand(arguments.into(), item.into()).into()
}

/// Declares a struct as a pass, which becomes a flag, a step of pipelines and a target of
/// `transform.apply_registered_pass`. Its fields are its options, and doc comments are the help.
///
/// | Write | For |
/// |---|---|
/// | `name = "my-pass"` | Its name on the command line |
/// | `on = func::Func` | The op that it runs on. It then implements `Pass<func::Func>` in place of `Pass` |
/// | `patterns = MySet` | A pass that only applies these patterns, and needs no `impl` |
/// | `title = "MyPass"` | What IR dumps call it, if not the struct's name |
/// | `#[option(default = 16, range = 1.., name = "side")]` | What a field's type and name do not say |
#[proc_macro_attribute]
pub fn pass(arguments: TokenStream, item: TokenStream) -> TokenStream {
    pass::expand(arguments.into(), item.into()).into()
}

/// Declares a function that `pdl.apply_native_constraint` may name. Use it as `#[pdl::constraint]`.
///
/// It takes `&Ir` and the constraint's arguments, and returns `bool`, or an `Option` of its results. `name = ".."`
/// gives it another name than its own.
#[proc_macro_attribute]
pub fn pdl_constraint(arguments: TokenStream, item: TokenStream) -> TokenStream {
    pdl::expand(pdl::Role::Constraint, arguments.into(), item.into()).into()
}

/// Declares a function that `pdl.apply_native_rewrite` and `pdl.rewrite .. with` may name. Use it as
/// `#[pdl::rewrite]`.
///
/// It takes `&mut Rewriter` and the arguments, and returns a `Result` of its results and a `Refusal`. `name = ".."`
/// gives it another name than its own.
#[proc_macro_attribute]
pub fn pdl_rewrite(arguments: TokenStream, item: TokenStream) -> TokenStream {
    pdl::expand(pdl::Role::Rewrite, arguments.into(), item.into()).into()
}

/// Makes a trait an op interface, which `op.interface::<dyn Trait>(ir)` can ask any op for.
#[proc_macro_attribute]
pub fn op_interface(arguments: TokenStream, item: TokenStream) -> TokenStream {
    interface::declare(arguments.into(), item.into()).into()
}

/// Attaches an interface to an op. It goes on `impl Interface for SomeOp`, in any crate that may
/// write that `impl`. An `impl` without it does not compile; one for a type that is not an op says
/// `#[attach(none)]`.
#[proc_macro_attribute]
pub fn attach(arguments: TokenStream, item: TokenStream) -> TokenStream {
    interface::attach(arguments.into(), item.into()).into()
}

/// Lets a `Copy` enum be the type of an attribute. Each variant's keyword is its name in snake case,
/// unless `#[attr_enum(name = "..")]` gives another; its number is its discriminant.
///
/// On the enum, `#[attr_enum(storage = "i32")]` stores it as an integer (`"i64"` by default), and
/// `#[attr_enum(dialect = "my.kind")]` as `#my.kind<keyword>`; with `bare`, as `#my<kind keyword>`.
#[proc_macro_derive(AttrEnum, attributes(attr_enum))]
pub fn derive_attr_enum(item: TokenStream) -> TokenStream {
    attr_enum::derive(item.into()).into()
}

/// Declares a set of flags that can be the type of an attribute:
/// `pub struct Overflow { const NONE = 0; const NSW = 1; const NUW = 2; }`.
///
/// It takes the `#[attr_enum(..)]` arguments of [`AttrEnum`], and `separator = ", "`.
#[proc_macro]
pub fn attr_flags(item: TokenStream) -> TokenStream {
    attr_enum::flags(item.into()).into()
}
