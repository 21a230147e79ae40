//! The traits and interfaces of an op.

use std::collections::HashSet;

use heck::ToSnakeCase;
use transform_runtime::ir::OpName;

use super::fields::{Field, Role, effect};
use super::{Check, Op};
use crate::constraints::quote_cpp;
use crate::cpp::{Condition, Kind, Scope, Term};
use crate::format::skeleton;
use crate::importer::Importer;
use crate::names::unqualified;
use crate::records::Record;

/// The variants of `Trait` that have their C++ names.
const SAME_NAME: &str = "AffineScope AttrSizedOperandSegments AttrSizedResultSegments AutomaticAllocationScope \
    Commutative ConstantLike Elementwise NoRegionArguments NoTerminator ReturnLike \
    SameOperandsAndResultElementType SameOperandsAndResultShape SameOperandsAndResultType SameTypeOperands \
    SameVariadicOperandSize SameVariadicResultSize SingleBlock SymbolTable";

/// The others.
const RENAMED: [(&str, &str); 11] = [
    ("AlwaysSpeculatableImplTrait", "AlwaysSpeculatable"),
    ("CastOpInterface", "CastLike"),
    ("FunctionOpInterface", "FunctionLike"),
    ("HasOnlyGraphRegion", "GraphRegions"),
    ("HasRecursiveMemoryEffects", "RecursiveMemoryEffects"),
    ("IsCommutative", "Commutative"),
    ("IsIdempotent", "Idempotent"),
    ("IsInvolution", "Involution"),
    ("IsIsolatedFromAbove", "IsolatedFromAbove"),
    ("IsTerminator", "Terminator"),
    ("RecursivelySpeculatableImplTrait", "RecursivelySpeculatable"),
];

/// Those that need nothing here, or that other code looks for.
const HANDLED: &str = "ConditionallySpeculatable InferTypeOpAdaptor InferShapedTypeOpAdaptor OpAsmOpInterface \
    RegionKindInterface Scalarizable Tensorizable Vectorizable FirstAttrDerivedResultType";

/// The traits whose C++ methods a trait of ours takes the place of.
const COUNTERPARTS: [(&str, &str); 6] = [
    ("SymbolUserOpInterface", "VerifySymbolUses"),
    ("InferTypeOpInterface", "InferTypes"),
    ("CallOpInterface", "CallLike"),
    ("BranchOpInterface", "BranchLike"),
    ("LoopLikeOpInterface", "LoopLike"),
    ("TilingInterface", "Tileable"),
];

fn is_among(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|other| other == word)
}

/// The C++ name of a trait or interface, without its namespace and arguments.
pub(crate) fn trait_name(written: Record<'_>) -> &str {
    let names = [written.text("cppInterfaceName"), written.text("trait"), written.title()];
    let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or_default();
    unqualified(name.split('<').next().unwrap_or(name).trim_end_matches("::Trait"))
}

/// The traits of `op`, with the members of each list in its place.
pub(super) fn flatten(op: Record) -> Vec<Record> {
    let mut pending = op.defs("traits");
    pending.reverse();
    let mut seen = HashSet::new();
    let mut traits = Vec::new();
    while let Some(written) = pending.pop() {
        if !seen.insert(written.name) {
            continue;
        }
        match written.is_a("TraitList") {
            true => pending.extend(written.defs("traits").into_iter().rev()),
            false => traits.push(written),
        }
    }
    traits
}

/// Whether a field whose type the format leaves out is a result that its constraint does not build.
fn needs_inference(field: &Field) -> bool {
    let is_built = field.is_single() && !field.constraint.text("builderCall").is_empty();
    field.role == Role::Result && !is_built
}

impl<'a> Op<'a, '_> {
    /// Leaves a compile error in the verifier, for a rule that `cpp` holds.
    pub(super) fn add_untranslated(&mut self, rule: &str, cpp: &str) {
        let error =
            self.gaps.error(format!("complete `Verify` for `{}`, as {cpp} does", self.name));
        self.checks
            .push(Check::that(Condition::of(error), format!("failed to verify that {rule}")));
    }

    /// The variants of `Trait` that say what the op does to memory, and its argument `effects`.
    fn add_effects(&mut self, variants: &mut Vec<&str>) {
        let is_effects = |written: &&Record| trait_name(**written) == "MemoryEffectOpInterface";
        let interfaces: Vec<Record> = self.traits.iter().filter(is_effects).copied().collect();
        if self.is_transform() {
            return;
        }
        if interfaces.iter().any(|written| !written.is_a("SideEffectsTraitBase")) {
            self.gaps.note("implement `MemoryEffects`, as getEffects does");
        }
        for declared in interfaces.iter().filter(|written| written.is_a("SideEffectsTraitBase")) {
            let effects = declared.defs("effects");
            let on_values = |field: &Field| {
                field.options.iter().any(|it| is_among("reads writes frees allocates", it))
            };
            let is_free =
                effects.is_empty() && self.effects.is_empty() && !self.fields.iter().any(on_values);
            variants.extend(is_free.then_some("NoMemoryEffect"));
            self.effects.extend(effects.into_iter().filter_map(|it| Some(effect(it)?.0)));
        }
        // ODS lets an op be `Pure` and have effects besides. The effects are the safe half.
        if !self.effects.is_empty() || variants.contains(&"RecursiveMemoryEffects") {
            variants.retain(|&variant| variant != "NoMemoryEffect");
        }
        if variants.contains(&"NoMemoryEffect") && variants.contains(&"AlwaysSpeculatable") {
            variants.retain(|variant| !is_among("NoMemoryEffect AlwaysSpeculatable", variant));
            variants.insert(0, "Pure");
        }
        self.effects.sort_unstable();
        self.effects.dedup();
        if !self.effects.is_empty() {
            self.arguments.push(format!("effects({})", self.effects.join(", ")));
        }
    }

    /// The operands and results whose types neither the format nor a relation gives.
    fn untyped_fields(&self, related: &[String]) -> Vec<&Field<'a>> {
        let format: String = self.record.text("assemblyFormat").split_whitespace().collect();
        let is_written = |variable: &str| {
            let forms = ["type(@)", "type(@,", ",@)"];
            forms.iter().any(|form| format.contains(&form.replace('@', variable)))
        };
        let is_untyped = |field: &&Field| {
            let all = match field.role {
                Role::Operand => "operands",
                Role::Result => "results",
                _ => return false,
            };
            !is_written(all)
                && !is_written(&format!("${}", field.name))
                && !related.contains(&field.ident)
        };
        if format.is_empty() || self.has_trait("SameOperandsAndResultType") {
            return Vec::new();
        }
        self.fields.iter().filter(is_untyped).collect()
    }

    /// Asks for `InferTypes`.
    fn add_inference(&mut self) {
        let name = self.name;
        let error = self
            .gaps
            .error(format!("implement `InferTypes` for `{name}`, as inferReturnTypes does"));
        let signature = "fn infer_types(ir: &Ir, state: &OpState) -> Result<Vec<Type>, String>";
        self.impls.push(skeleton(&format!("impl InferTypes for {name}"), &error, &[signature]));
        self.arguments.push("infer_types".to_owned());
    }
}

impl<'a> Importer<'a> {
    pub(super) fn add_traits(&mut self, op: &mut Op<'a, '_>) {
        let mut variants = Vec::new();
        let mut related = Vec::new();
        for written in op.traits.clone() {
            let name = trait_name(written);
            let renamed = RENAMED.iter().find(|entry| entry.0 == name).map(|entry| entry.1);
            if written.is_a("PredTrait") {
                related.extend(self.add_predicate(op, written));
            } else if let Some(variant) = renamed.or(is_among(SAME_NAME, name).then_some(name)) {
                variants.push(variant);
            } else if name == "SymbolOpInterface" {
                variants.push("Symbol");
            } else if is_among("HasParent SingleBlockImplicitTerminator", name) {
                self.add_named_ops(op, written);
            } else if let Some((_, ours)) = COUNTERPARTS.iter().find(|entry| entry.0 == name) {
                op.gaps.note(format!("implement `{ours}`, as {name} is implemented"));
            } else if !is_among(HANDLED, name)
                && name != "MemoryEffectOpInterface"
                && !super::transform::is_role(name)
            {
                op.gaps.note(format!("`{name}` is not carried over"));
            }
        }
        op.add_effects(&mut variants);
        if op.arguments.iter().any(|argument| argument.starts_with("terminator")) {
            variants.retain(|&variant| variant != "SingleBlock");
        }
        // ODS names the results after their fields, unless they have no names or C++ names them.
        let results = op.record.arguments("results");
        let is_unnamed = results.iter().all(|result| result.name.is_empty());
        if results.len() > 1 && (is_unnamed || op.has_trait("OpAsmOpInterface")) {
            variants.push("UnnamedResults");
        }
        let mut seen = HashSet::new();
        variants.retain(|&variant| seen.insert(variant));
        if !variants.is_empty() {
            op.arguments.insert(0, format!("traits({})", variants.join(", ")));
        }
        let untyped = op.untyped_fields(&related);
        if !op.is_transform() {
            untyped.iter().for_each(|field| self.require_built_type(field.item_constraint()));
        }
        if untyped.into_iter().any(needs_inference) {
            op.add_inference();
        }
    }

    /// Adds a relation or a check. Returns the fields whose types then follow from others.
    fn add_predicate(&mut self, op: &mut Op<'a, '_>, written: Record<'a>) -> Vec<String> {
        if let Some((argument, related)) = self.relation(op, written) {
            op.arguments.push(argument);
            return related;
        }
        let (rule, predicate) = (written.text("summary"), self.predicate(written, true));
        match self.condition(&predicate, &op.scope()) {
            Some(Condition::All(parts)) if parts.is_empty() => {}
            Some(condition) => {
                op.checks.push(Check::that(condition, format!("failed to verify that {rule}")))
            }
            None => op.add_untranslated(rule, &quote_cpp(&predicate)),
        }
        Vec::new()
    }

    /// `same_type` or `derived_type`, and the fields that get their types through it.
    fn relation(
        &mut self,
        op: &mut Op<'a, '_>,
        written: Record<'a>,
    ) -> Option<(String, Vec<String>)> {
        let is_derived = written.is_a("TypesMatchWith");
        let names = match is_derived {
            true => vec![written.text("lhs"), written.text("rhs")],
            false => written.is_a("AllTypesMatch").then(|| written.texts("values"))?,
        };
        let idents = names.iter().map(|name| Some(op.field(name)?.ident.clone()));
        let mut idents: Vec<String> = idents.collect::<Option<_>>()?;
        let transformer = written.text("transformer").trim();
        if !is_derived || transformer == "$_self" {
            return Some((format!("same_type({})", idents.join(", ")), idents));
        }
        let derived = self.term(transformer, &Scope::of(Term::new("ty", Kind::Type)));
        let function = match derived.filter(|term| term.kind == Kind::Type) {
            Some(term) if term.code.contains("ty") => format!("|ty| {}", term.as_option()),
            Some(term) => format!("|_| {}", term.as_option()),
            None => {
                let (name, cpp) = (op.name, quote_cpp(transformer));
                let error = op
                    .gaps
                    .error(format!("complete the `derived_type` of `{name}`, as {cpp} does"));
                format!("|ty| {error}")
            }
        };
        let argument = format!("derived_type({} = {} => {function})", idents[1], idents[0]);
        Some((argument, idents.split_off(1)))
    }

    /// `parent(..)` or `terminator = ..`, from the C++ classes in the trait's name.
    fn add_named_ops(&self, op: &mut Op, written: Record) {
        let classes = written.text("trait").split(['<', '>']).nth(1).unwrap_or_default();
        let names =
            classes.split(',').map(|class| Some(format!("{:?}", self.op_name(class, op.record)?)));
        let (argument, open, close) = match trait_name(written) {
            "HasParent" => ("parent", "(", ")"),
            _ => ("terminator", " = ", ""),
        };
        match names.collect::<Option<Vec<_>>>() {
            Some(names) => {
                op.arguments.push(format!("{argument}{open}{}{close}", names.join(", ")))
            }
            None => {
                op.gaps.note(format!("add the argument `{argument}`, with the name of {classes}"))
            }
        }
    }

    /// The name of the op of the C++ class `path`, as the record `user` writes it.
    fn op_name(&self, path: &str, user: Record) -> Option<String> {
        if let Some(record) = self.cpp_class("Op", path) {
            return Some(record.mlir_name());
        }
        // An op of a file that is not included is most likely named after its class.
        let mnemonic = unqualified(path).strip_suffix("Op")?.to_snake_case();
        let namespace = path.rsplit("::").nth(1).map(str::trim);
        let dialects = namespace.into_iter().chain([user.dialect(), "builtin"]);
        dialects.map(|it| format!("{it}.{mnemonic}")).find(|name| OpName::lookup(name).is_some())
    }
}
