//! Which fields' types follow from which.

use syn::Ident;
use syn::ext::IdentExt;

use super::{Declaration, Field, Kind};

/// The constraints in `transform_ir::constraints` that allow a single type.
const FIXED_SPELLINGS: [&str; 8] = ["Index", "I1", "I8", "I16", "I32", "I64", "F32", "F64"];

impl Declaration {
    /// The position in `fields` of the one that a relation names.
    pub fn related(&self, name: &Ident) -> Option<usize> {
        self.position(&name.unraw().to_string())
    }

    fn gives_type_to(&self, source: usize, target: usize) -> bool {
        let names = |name: &Ident, position| self.related(name) == Some(position);
        let kinds = [source, target].map(|position| self.fields[position].kind);
        let arguments = &self.arguments;
        arguments.same_type.iter().any(|group| {
            [source, target].iter().all(|&at| group.0.iter().any(|name| names(name, at)))
        }) || arguments
            .derivations()
            .any(|rule| names(&rule.source, source) && names(&rule.target, target))
            || (self.has_trait("SameTypeOperands") && kinds == [Kind::Operand; 2])
            || (self.has_trait("SameOperandsAndResultType")
                && kinds.iter().all(|kind| matches!(kind, Kind::Operand | Kind::Result)))
    }

    /// The positions of the fields from whose type that of `target` follows, `target` first.
    pub fn type_sources(&self, target: usize) -> Vec<usize> {
        let mut sources = vec![target];
        while let Some(next) = (0..self.fields.len()).find(|source| {
            !sources.contains(source)
                && sources.iter().any(|&known| self.gives_type_to(*source, known))
        }) {
            sources.push(next);
        }
        sources
    }

    /// The results whose types a constructor has to be given.
    pub fn results_to_give(&self) -> Vec<&Field> {
        let mut given: Vec<usize> = Vec::new();
        for (position, field) in self.fields.iter().enumerate() {
            let is_known = |&source: &usize| {
                let field = &self.fields[source];
                // What may be absent cannot be relied on for a type.
                let may_be_absent = source != position && field.spelling() == "Option";
                (field.kind != Kind::Result && !may_be_absent)
                    || given.contains(&source)
                    || field.options.fixed.is_present()
                    || field.options.like.is_some()
                    || FIXED_SPELLINGS.contains(&field.spelling().as_str())
            };
            let is_inferred = self.arguments.infer_types.is_present()
                || self.type_sources(position).iter().any(is_known);
            if field.kind == Kind::Result && !is_inferred {
                given.push(position);
            }
        }
        given.into_iter().map(|position| &self.fields[position]).collect()
    }
}
