//! Which ops a conversion may leave behind.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Ir, Name, Op, OpName};

type Predicate = Rc<dyn Fn(&Ir, Op) -> bool>;

/// Whether ops of some kind may remain.
#[derive(Clone)]
#[non_exhaustive]
pub enum Legality {
    /// They may.
    Legal,
    /// They have to be converted.
    Illegal,
    /// Those for which the function is true may; the others have to be converted.
    Dynamic(Predicate),
}

impl Legality {
    /// Legal where `is_legal` says so.
    pub fn when(is_legal: impl Fn(&Ir, Op) -> bool + 'static) -> Self {
        Legality::Dynamic(Rc::new(is_legal))
    }
}

/// The goal of a conversion. A rule for an op overrides the rule for its dialect.
#[derive(Clone, Default)]
pub struct ConversionTarget {
    ops: FxHashMap<OpName, Legality>,
    dialects: FxHashMap<&'static str, Legality>,
    others: Option<Legality>,
    recursive: FxHashSet<OpName>,
}

impl ConversionTarget {
    /// A target for which every op is neither legal nor illegal.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the rule for the ops called `name`.
    pub fn set_op(&mut self, name: impl Into<OpName>, legality: Legality) -> &mut Self {
        self.ops.insert(name.into(), legality);
        self
    }

    /// Sets the rule for the ops of `dialect`.
    pub fn set_dialect(&mut self, dialect: &str, legality: Legality) -> &mut Self {
        self.dialects.insert(Name::new(dialect).as_str(), legality);
        self
    }

    /// Sets the rule for the ops that no other rule covers.
    pub fn set_other_ops(&mut self, legality: Legality) -> &mut Self {
        self.others = Some(legality);
        self
    }

    /// Makes all that is nested in a legal op called `name` legal too.
    pub fn set_recursive(&mut self, name: impl Into<OpName>) -> &mut Self {
        self.recursive.insert(name.into());
        self
    }

    /// Whether `op` is legal; `None` if no rule covers it.
    pub fn is_legal(&self, ir: &Ir, op: Op) -> Option<bool> {
        let name = op.name(ir);
        let rule = self
            .ops
            .get(&name)
            .or_else(|| self.dialects.get(name.dialect()))
            .or(self.others.as_ref())?;
        Some(match rule {
            Legality::Legal => true,
            Legality::Illegal => false,
            Legality::Dynamic(is_legal) => is_legal(ir, op),
        })
    }

    pub(super) fn is_recursively_legal(&self, ir: &Ir, op: Op) -> bool {
        self.recursive.contains(&op.name(ir)) && self.is_legal(ir, op) == Some(true)
    }
}
