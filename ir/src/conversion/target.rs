//! Which ops a conversion may leave behind.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ConversionPatterns, TypeConverter};
use crate::rewrite::Reach;
use crate::{Ir, Name, Op, OpClass, OpName};

type Predicate = Rc<dyn Fn(&Ir, Op) -> bool>;
/// Whether an op meets it, or `None` if it does not concern the op.
type Requirement = Rc<dyn Fn(&Ir, Op) -> Option<bool>>;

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
    requirements: Vec<(Reach, Requirement)>,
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

    /// Makes the ops of the class `T` illegal until `holds`. From then on the other rules decide, and
    /// where there is none the op is legal.
    pub fn require<T: OpClass>(&mut self, holds: impl Fn(&Ir, T) -> bool + 'static) -> &mut Self {
        let requirement = move |ir: &Ir, op| Some(holds(ir, T::classify(ir, op)?));
        self.requirements.push((T::NAMES.into(), Rc::new(requirement)));
        self
    }

    /// Adds the rules that go with `patterns`. They use `converter` unless they have their own.
    pub fn include(
        &mut self,
        patterns: impl ConversionPatterns,
        converter: &Rc<TypeConverter>,
    ) -> &mut Self {
        let own = patterns.type_converter().map(Rc::new);
        patterns.populate_target(own.as_ref().unwrap_or(converter), self);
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
        let relevant = self.requirements.iter().filter(|(reach, _)| reach.includes(name));
        match relevant.filter_map(|(_, holds)| holds(ir, op)).min() {
            Some(false) => Some(false),
            Some(true) => self.by_rule(ir, op).or(Some(true)),
            None => self.by_rule(ir, op),
        }
    }

    fn by_rule(&self, ir: &Ir, op: Op) -> Option<bool> {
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
