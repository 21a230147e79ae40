//! Conversion patterns, and sets of them.

use std::rc::Rc;

use super::{ConversionRewriter, TypeConverter};
use crate::rewrite::PatternIndex;
use crate::{Op, OpName, OpView, Value};

/// One step of a conversion.
pub trait ConversionPattern {
    /// The ops that it applies to; `None` for all.
    fn root(&self) -> Option<OpName>;

    /// Patterns with a higher benefit are tried first.
    fn benefit(&self) -> u16 {
        1
    }

    /// The converter for the operands that it is given and the values that it replaces.
    fn type_converter(&self) -> Option<Rc<TypeConverter>> {
        None
    }

    /// Replaces, erases or changes `op`, whose `operands` come with their types converted.
    /// It may return false at any point: what it did is undone.
    fn rewrite(&self, op: Op, operands: &[Value], rw: &mut ConversionRewriter) -> bool;
}

struct FnPattern<F> {
    root: Option<OpName>,
    converter: Option<Rc<TypeConverter>>,
    rewrite: F,
}

impl<F: Fn(Op, &[Value], &mut ConversionRewriter) -> bool> ConversionPattern for FnPattern<F> {
    fn root(&self) -> Option<OpName> {
        self.root
    }

    fn type_converter(&self) -> Option<Rc<TypeConverter>> {
        self.converter.clone()
    }

    fn rewrite(&self, op: Op, operands: &[Value], rw: &mut ConversionRewriter) -> bool {
        (self.rewrite)(op, operands, rw)
    }
}

/// The patterns of a conversion. Those of equal benefit are tried in the order in which they were added.
#[derive(Default)]
pub struct ConversionPatternSet(pub(super) PatternIndex<Box<dyn ConversionPattern>>);

impl ConversionPatternSet {
    /// A set with no patterns.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a pattern.
    pub fn add(&mut self, pattern: impl ConversionPattern + 'static) -> &mut Self {
        self.0.insert(pattern.root().into(), pattern.benefit(), Box::new(pattern));
        self
    }

    /// Adds a function that keeps types, as a pattern on the ops that its first parameter names.
    pub fn add_fn<T: OpView>(
        &mut self,
        rewrite: impl Fn(T, &mut ConversionRewriter) -> bool + 'static,
    ) -> &mut Self {
        self.add_named(T::op_name(), move |op, rw| rewrite(T::from_op_unchecked(op), rw))
    }

    /// Adds a function that keeps types, as a pattern on the ops called `root`.
    pub fn add_named(
        &mut self,
        root: impl Into<OpName>,
        rewrite: impl Fn(Op, &mut ConversionRewriter) -> bool + 'static,
    ) -> &mut Self {
        let rewrite = move |op: Op, _: &[Value], rw: &mut ConversionRewriter| rewrite(op, rw);
        self.add(FnPattern { root: Some(root.into()), converter: None, rewrite })
    }

    /// Adds a function that changes types as `converter` says, as a pattern on `root` or on any op.
    pub fn add_converting(
        &mut self,
        root: Option<OpName>,
        converter: &Rc<TypeConverter>,
        rewrite: impl Fn(Op, &[Value], &mut ConversionRewriter) -> bool + 'static,
    ) -> &mut Self {
        self.add(FnPattern { root, converter: Some(converter.clone()), rewrite })
    }
}
