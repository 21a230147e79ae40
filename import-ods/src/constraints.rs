//! Constraints on types, and the predicates that all constraints are made of.

use std::collections::HashMap;

use transform_runtime::ir::limits::with_stack;

use crate::cpp::{Condition, Kind, Scope, Term};
use crate::importer::Importer;
use crate::layout::{WIDTH, block, call, one_line, string};
use crate::names::camel_case;
use crate::output::{Gaps, Section};
use crate::records::{Record, Records};

/// The constraints that the prelude has, by their names in ODS and in Rust.
pub(crate) const STOCK: [(&str, &str); 22] = [
    ("AnyType", "AnyType"),
    ("Index", "Index"),
    ("I1", "I1"),
    ("I8", "I8"),
    ("I16", "I16"),
    ("I32", "I32"),
    ("I64", "I64"),
    ("F32", "F32"),
    ("F64", "F64"),
    ("AnyInteger", "AnyInteger"),
    ("AnySignlessInteger", "AnySignlessInteger"),
    ("AnySignlessIntegerOrIndex", "AnySignlessIntegerOrIndex"),
    ("AnyFloat", "AnyFloat"),
    ("FunctionType", "AnyFunction"),
    ("AnyTensor", "AnyTensor"),
    ("AnyRankedTensor", "RankedTensor"),
    ("AnyStaticShapeTensor", "StaticTensor"),
    ("AnyMemRef", "AnyMemRef"),
    ("AnyRankedOrUnrankedMemRef", "AnyRankedOrUnrankedMemRef"),
    ("AnyStridedMemRef", "StridedMemRef"),
    ("AnyVectorOfAnyRank", "AnyVector"),
    ("AnyShaped", "AnyShaped"),
];

/// Bounds on the C++ of one predicate, which records that refer to each other could make endless.
const MAX_DEPTH: usize = 64;
const MAX_LENGTH: usize = 1 << 18;

/// The pseudo-function by which the C++ of one constraint refers to another: `ACCEPTS<Record>(type)`.
pub(crate) const ACCEPTS: &str = "__accepts";

fn stock(constraint: Record) -> Option<&'static str> {
    STOCK.iter().find(|(ods, _)| *ods == constraint.name).map(|&(_, rust)| rust)
}

/// The constraints that are worth a name of their own where others are made of them.
pub(crate) fn predicate_owners(records: &Records) -> HashMap<&str, Record<'_>> {
    let mut owners = HashMap::new();
    for constraint in records.of_class("TypeConstraint") {
        let is_wrapper = constraint.def("baseType").is_some();
        let predicate = constraint.def("predicate").filter(|it| it.is_a("CombinedPred"));
        if let Some(predicate) = predicate.filter(|_| !constraint.is_anonymous() && !is_wrapper) {
            owners.entry(predicate.name).or_insert(constraint);
        }
    }
    owners
}

impl<'a> Importer<'a> {
    /// The C++ of the predicate of `constraint`, as TableGen would put it together. With `by_name`, it
    /// refers to the named constraints in it.
    pub fn predicate(&self, constraint: Record, by_name: bool) -> String {
        let mut budget = MAX_LENGTH;
        let text =
            constraint.def("predicate").map(|root| self.expand(root, by_name, 0, &mut budget));
        match text {
            None => "true".to_owned(),
            Some(text) => text.unwrap_or_else(|| "a predicate that is too large".to_owned()),
        }
    }

    /// Like a leaf's own C++, the result can stand as an operand without more brackets.
    fn expand(
        &self,
        node: Record,
        by_name: bool,
        depth: usize,
        budget: &mut usize,
    ) -> Option<String> {
        let owner = self.predicate_owners.get(node.name).filter(|_| by_name && depth > 0);
        let leaf = match owner {
            Some(owner) => format!("{ACCEPTS}<{}>($_self)", owner.name),
            None => node.text("predExpr").to_owned(),
        };
        *budget = budget.checked_sub(leaf.len() + 1).filter(|_| depth < MAX_DEPTH)?;
        if !leaf.is_empty() {
            return Some(leaf);
        }
        let expand = |child| with_stack(|| self.expand(child, by_name, depth + 1, budget));
        let children = node.defs("children").into_iter().map(expand).collect::<Option<Vec<_>>>()?;
        let joined = |operator: &str| match &children[..] {
            [only] => only.clone(),
            _ => format!("({})", children.join(operator)),
        };
        Some(match node.def("kind")?.name {
            "PredCombinerAnd" if children.is_empty() => "true".to_owned(),
            "PredCombinerOr" if children.is_empty() => "false".to_owned(),
            "PredCombinerOr" => joined(" || "),
            "PredCombinerNot" => format!("!{}", joined("")),
            "PredCombinerConcat" => {
                format!("({}{}{})", node.text("prefix"), joined(""), node.text("suffix"))
            }
            "PredCombinerSubstLeaves" => {
                let (inner, pattern, new) =
                    (joined(""), node.text("pattern"), node.text("replacement"));
                *budget = budget.checked_sub(inner.matches(pattern).count() * new.len())?;
                inner.replace(pattern, new)
            }
            _ => joined(" && "),
        })
    }

    /// The Rust name of a `TypeConstraint`.
    pub fn type_constraint(&mut self, constraint: Record<'a>) -> String {
        if let Some(name) = stock(constraint) {
            return name.to_owned();
        }
        let predicate = self.predicate(constraint, true);
        let class = self.cpp_class("TypeDef", constraint.text("cppType"));
        if let Some(def) = class.filter(|&def| self.predicate(def, true) == predicate) {
            return self.definition(def);
        }
        let summary = match constraint.text("summary") {
            "" => constraint.title(),
            summary => summary,
        };
        let builder = constraint.text("builderCall");
        let wanted = if constraint.is_anonymous() {
            name_from(summary)
        } else {
            camel_case(constraint.name)
        };
        let key = format!("constraint {predicate} {builder} {summary}");
        self.declare(key, Section::Constraint, wanted, |this, name, gaps| {
            let accepts = this.accepts(constraint, &predicate, name, gaps);
            let fixed = this.built_type(constraint);
            let narrowed =
                class.map(|def| format!(": {}", this.definition(def))).unwrap_or_default();
            let head = format!("pub {name}{narrowed}, {}", string(summary));
            let code = match fixed {
                Some(fixed) if accepts == Condition::of(format!("ty == {fixed}")) => {
                    call("type_constraint!(", &[head, format!("= {fixed}")], ");", WIDTH)
                }
                Some(fixed) => return buildable(name, summary, &fixed, &accepts),
                None => constraint_macro(&head, &accepts),
            };
            (String::new(), code)
        })
    }

    /// The Rust for the type that a `BuildableType` makes.
    fn built_type(&mut self, constraint: Record) -> Option<String> {
        let built = self.term(constraint.text("builderCall"), &Scope::default())?;
        Some(match built.code.strip_suffix(".ok().map(Type::from)") {
            Some(checked) => format!("*{}", checked.replacen("::try_new(", "::new(", 1)),
            None if built.is_optional => return None,
            None => built.code,
        })
    }

    /// Leaves a compile error at `constraint` if it lacks the type that a format leaves to it.
    pub fn require_built_type(&mut self, constraint: Record<'a>) {
        let builder = constraint.text("builderCall");
        let name = self.type_constraint(constraint);
        let is_implied = stock(constraint).is_some() || constraint.is_a("TypeDef");
        if !builder.is_empty() && !is_implied && self.built_type(constraint).is_none() {
            self.extend(&name, format!("builder of {name}"), |gaps| {
                let builder = quote_cpp(builder);
                gaps.error(format!(
                    "give the `TypeConstraint` `{name}` the `FIXED` type that {builder} makes"
                )) + ";"
            });
        }
    }

    /// The constraint that a type is of the builtin C++ class `class`.
    pub fn class_constraint(&mut self, class: &str, accepts: &Condition) -> String {
        let wanted = format!("Any{}", camel_case(class));
        self.declare(format!("class {class}"), Section::Constraint, wanted, |_, name, _| {
            (String::new(), constraint_macro(&format!("pub {name}, {}", string(class)), accepts))
        })
    }

    fn accepts(
        &mut self,
        constraint: Record,
        predicate: &str,
        name: &str,
        gaps: &mut Gaps,
    ) -> Condition {
        self.condition(predicate, &Scope::of(Term::new("ty", Kind::Type))).unwrap_or_else(|| {
            let cpp = quote_cpp(&self.predicate(constraint, true));
            Condition::of(
                gaps.error(format!("implement `TypeConstraint` for `{name}`, as {cpp} does")),
            )
        })
    }
}

/// C++ for a message: on one line, and without the namespaces that all of it has.
pub(crate) fn quote_cpp(cpp: &str) -> String {
    let cpp = cpp.replace("::mlir::", "").replace("::llvm::", "").replace(ACCEPTS, "satisfies");
    format!("`{}`", one_line(&cpp))
}

/// A name for a constraint that has only a summary.
fn name_from(summary: &str) -> String {
    const MAX_WORDS: usize = 6;
    let is_filler = |word: &&str| ["", "values", "value", "type", "a", "an", "the"].contains(word);
    let words = summary.split(|letter: char| !letter.is_ascii_alphanumeric());
    let mut words: Vec<_> = words.filter(|word| !is_filler(word)).take(MAX_WORDS).collect();
    // `4D tensor` becomes `Tensor4d`.
    let starts_with_letter = |word: &&str| word.len() > 1 && word.starts_with(char::is_alphabetic);
    let first = words.iter().position(starts_with_letter).unwrap_or(0);
    if let Some(leading) = words.get_mut(..=first) {
        leading.rotate_right(1);
    }
    while words.last().is_some_and(|last| ["of", "or", "and", "with"].contains(last)) {
        words.pop();
    }
    camel_case(&words.join(" "))
}

fn closure_parameter(body: &str) -> &'static str {
    let mut words = body.split(|letter: char| !letter.is_alphanumeric());
    if words.any(|word| word == "ty") || body.starts_with("compile_error") { "ty" } else { "_" }
}

fn constraint_macro(head: &str, accepts: &Condition) -> String {
    let body = accepts.lines(WIDTH - 8);
    let parameter = closure_parameter(&body);
    let flat = format!("type_constraint!({head}, |{parameter}| {body});");
    if flat.len() <= WIDTH {
        return flat;
    }
    let open = format!("type_constraint!({head}, |{parameter}|");
    if open.len() < WIDTH {
        return block(&open, &body) + ");";
    }
    call("type_constraint!(", &[head.to_owned(), block(&format!("|{parameter}|"), &body)], ");", 0)
}

/// The docs and code of a constraint that accepts more types than the one that a format may leave out.
fn buildable(name: &str, summary: &str, fixed: &str, accepts: &Condition) -> (String, String) {
    let accepts = accepts.lines(WIDTH - 8);
    let signature = format!("fn accepts({}: Type) -> bool", closure_parameter(&accepts));
    let body = format!(
        "const DESCRIPTION: &'static str = {};\nconst FIXED: Option<fn() -> Type> = Some(|| {fixed});\n\n{}",
        string(summary),
        block(&signature, &accepts)
    );
    let implementation = block(&format!("impl TypeConstraint for {name}"), &body);
    let docs = crate::layout::doc_comment(&format!("Accepts: {summary}"), "");
    (docs, format!("pub enum {name} {{}}\n\n{implementation}"))
}
