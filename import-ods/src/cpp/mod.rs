//! Translates the C++ in predicates, builders and type transformers, as far as it only uses MLIR's
//! builtin types and attributes and those being imported.
//!
//! ```text
//! isa<ShapedType>($_self) && cast<ShapedType>($_self).getRank() == 2
//!   becomes
//! ty.is_shaped() && ty.rank() == Some(2)
//! ```
//!
//! What C++ may only ask after a test, such as the rank, is an `Option` in Rust. A test of `None` is
//! false, so the translation never panics where the C++ would have asserted.

mod condition;
mod parse;
mod tables;
mod translate;

pub(crate) use condition::Condition;
pub(crate) use parse::{Expr, parse};

/// Whether `class` is one of MLIR's builtin classes of types.
pub(crate) fn is_type_class(class: &str) -> bool {
    tables::type_class(class).is_some()
}

/// What a Rust expression stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Type,
    Attr,
    /// An operand or result. The expression is its type.
    Value,
    /// An integer, of this Rust type.
    Number(&'static str),
    /// A literal, which is of whatever type it has to be.
    Literal,
    /// A slice of `i64`, of `bool`, of types or of attributes.
    Numbers,
    Flags,
    Types,
    Attrs,
    /// Something that can only be compared with its like.
    Other(&'static str),
    /// The op that a trait is on.
    Op,
    Builder,
}

/// A Rust expression that a method can be called on.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub code: String,
    pub kind: Kind,
    /// Whether it is an `Option` of its kind.
    pub is_optional: bool,
    /// The C++ class that it has been cast to.
    class: String,
}

impl Term {
    pub fn new(code: impl Into<String>, kind: Kind) -> Self {
        Term { code: code.into(), kind, is_optional: false, class: String::new() }
    }

    pub fn optional(code: impl Into<String>, kind: Kind) -> Self {
        Term { is_optional: true, ..Term::new(code, kind) }
    }

    /// The expression as an `Option`.
    pub fn as_option(&self) -> String {
        if self.is_optional { self.code.clone() } else { format!("Some({})", self.code) }
    }
}

/// What the variables of the C++ stand for.
#[derive(Clone, Default)]
pub(crate) struct Scope {
    variables: Vec<(String, Term)>,
    /// The operands and the results of `$_op`, as far as their positions are fixed.
    pub values: [Vec<Term>; 2],
}

impl Scope {
    /// The scope in which `$_self` is `subject`.
    pub fn of(subject: Term) -> Self {
        Scope::default().with("$_self", subject)
    }

    pub fn with(mut self, name: &str, term: Term) -> Self {
        self.variables.push((name.to_owned(), term));
        self
    }

    fn get(&self, name: &str) -> Option<Term> {
        match name {
            "$_op" => Some(Term::new("op", Kind::Op)),
            "$_builder" => Some(Term::new("", Kind::Builder)),
            _ => Some(self.variables.iter().rfind(|variable| variable.0 == name)?.1.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::importer::Importer;
    use crate::records::Records;

    fn translate(kind: Kind, cpp: &str) -> Option<String> {
        let records = Records::parse(r#"{"!tablegen_json_version": 1}"#).unwrap();
        let condition = Importer::new(&records).condition(cpp, &Scope::of(Term::new("x", kind)));
        condition.map(|condition| condition.lines(usize::MAX))
    }

    #[test]
    fn operators_keep_their_precedence() {
        let cpp = "!($_self.isF32() || $_self.isIndex()) && (true) && !$_self.isSignlessInteger(8)";
        let rust = "!(x == Type::f32() || x.is_index()) && !(x == Type::integer(8))";
        assert_eq!(translate(Kind::Type, cpp).unwrap(), rust);
    }

    #[test]
    fn what_is_not_there_meets_no_bound() {
        let rank = |relation| {
            translate(Kind::Type, &format!("cast<ShapedType>($_self).getRank() {relation}"))
        };
        assert_eq!(rank("== 2").unwrap(), "x.rank() == Some(2)");
        assert_eq!(rank("< 2").unwrap(), "x.rank().is_some_and(|n| n < 2)");
    }

    #[test]
    fn a_lambda_tests_each_element() {
        let cpp = "::llvm::all_of(::llvm::cast<::mlir::ArrayAttr>($_self), [&](::mlir::Attribute attr) { \
                   return attr && ::llvm::isa<::mlir::UnitAttr>(attr); })";
        let rust = "x.as_array().is_some_and(|it| it.iter().all(|&attr| attr.is_unit()))";
        assert_eq!(translate(Kind::Attr, cpp).unwrap(), rust);
    }

    #[test]
    fn the_rest_is_refused() {
        let deep = format!("{}true{}", "(".repeat(100_000), ")".repeat(100_000));
        let long = format!("$_self{}.isF32()", ".getElementType()".repeat(100_000));
        for cpp in
            ["isMine($_self)", "isa<my::FloatType>($_self)", "$_self.isF32() +", "é", &deep, &long]
        {
            assert_eq!(translate(Kind::Type, cpp), None);
        }
    }
}
