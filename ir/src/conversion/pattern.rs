//! Conversion patterns, and sets of them.

use std::rc::Rc;

use super::{ConversionRewriter, ConversionTarget, TypeConverter, apply_partial_conversion};
use crate::rewrite::{Body, Options, PatternIndex};
use crate::{
    DeclaredPattern, Matched, NamedSet, Op, OpName, OpView, PatternDef, PatternSetDef, Rewriter,
    Value, VerifyResult,
};

/// One step of a conversion that is put together at run time, and turns each type into one. Declare any
/// other with `#[pattern(converts)]`.
pub trait ConversionPattern {
    /// The ops that it applies to; `None` for all.
    fn root(&self) -> Option<OpName>;

    /// Patterns with a higher benefit are tried first.
    fn benefit(&self) -> u16 {
        1
    }

    /// What a trace calls it.
    fn name(&self) -> &str {
        std::any::type_name::<Self>()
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
    name: &'static str,
    converter: Option<Rc<TypeConverter>>,
    rewrite: F,
}

impl<F: Fn(Op, &[Value], &mut ConversionRewriter) -> bool> ConversionPattern for FnPattern<F> {
    fn root(&self) -> Option<OpName> {
        self.root
    }

    fn name(&self) -> &str {
        self.name
    }

    fn type_converter(&self) -> Option<Rc<TypeConverter>> {
        self.converter.clone()
    }

    fn rewrite(&self, op: Op, operands: &[Value], rw: &mut ConversionRewriter) -> bool {
        (self.rewrite)(op, operands, rw)
    }
}

/// A part of a conversion: a `#[pattern_set(converts)]`, a single `#[pattern]`, or what an op in the first
/// region of `transform.apply_conversion_patterns` describes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not stand for any conversion patterns",
    note = "put `#[pattern_set(converts)]` on a struct, or write `impl ConversionPatterns`",
    note = "the pattern `fn my_pattern` is written `&MY_PATTERN`"
)]
pub trait ConversionPatterns {
    /// Adds the patterns.
    fn populate(&self, converter: &Rc<TypeConverter>, patterns: &mut ConversionPatternSet);

    /// Adds the rules of legality that go with the patterns.
    fn populate_target(&self, _converter: &Rc<TypeConverter>, _target: &mut ConversionTarget) {}

    /// A converter to use instead of the one that the script, or an including set, names.
    fn type_converter(&self) -> Option<TypeConverter> {
        None
    }

    /// Runs a partial conversion of `root` with these patterns and their own rules and converter.
    /// Without a converter, types stay. If it fails, it has changed nothing.
    fn convert(&self, rw: &mut Rewriter, root: impl Into<Op>) -> VerifyResult
    where
        Self: Sized,
    {
        let mut keeping = TypeConverter::new();
        keeping.add_conversion(Some);
        let converter = Rc::new(self.type_converter().unwrap_or(keeping));
        let mut target = ConversionTarget::new();
        self.populate_target(&converter, &mut target);
        let mut patterns = ConversionPatternSet::new();
        self.populate(&converter, &mut patterns);
        apply_partial_conversion(rw, root, &target, &patterns).map(drop)
    }
}

/// Patterns that an option may leave out.
#[diagnostic::do_not_recommend]
impl<P: ConversionPatterns> ConversionPatterns for Option<P> {
    fn populate(&self, converter: &Rc<TypeConverter>, patterns: &mut ConversionPatternSet) {
        self.iter().for_each(|present| present.populate(converter, patterns));
    }

    fn populate_target(&self, converter: &Rc<TypeConverter>, target: &mut ConversionTarget) {
        self.iter().for_each(|present| present.populate_target(converter, target));
    }

    fn type_converter(&self) -> Option<TypeConverter> {
        self.as_ref()?.type_converter()
    }
}

#[diagnostic::do_not_recommend]
impl<const CONVERTS: bool> ConversionPatterns for &'static DeclaredPattern<(), CONVERTS> {
    fn populate(&self, converter: &Rc<TypeConverter>, patterns: &mut ConversionPatternSet) {
        patterns.add_declared(&self.def, None, converter);
    }
}

/// A set that patterns with a [`ConversionRewriter`] can join. Only `#[pattern_set]` may implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a set of conversion patterns",
    note = "put `#[pattern_set(converts)]` on the struct"
)]
pub trait ConversionSet: NamedSet {}

pub(super) enum Entry {
    Declared {
        def: &'static PatternDef,
        body: Body,
        options: Option<Options>,
        converter: Rc<TypeConverter>,
    },
    Custom(Box<dyn ConversionPattern>),
}

impl Entry {
    pub fn name(&self) -> &str {
        match self {
            Entry::Declared { def, .. } => def.name(),
            Entry::Custom(pattern) => pattern.name(),
        }
    }

    pub fn type_converter(&self) -> Option<Rc<TypeConverter>> {
        match self {
            Entry::Declared { converter, .. } => Some(converter.clone()),
            Entry::Custom(pattern) => pattern.type_converter(),
        }
    }

    pub fn rewrite(&self, op: Op, rw: &mut ConversionRewriter) -> Matched {
        let has_applied = match self {
            Entry::Declared { body: Body::Rewrites(body), options, .. } => {
                body(op, rw, Options::get(options))
            }
            Entry::Declared { body: Body::Converts(body), options, .. } => {
                body(op, rw, Options::get(options))
            }
            Entry::Custom(pattern) => {
                let operands = op.operands(rw).to_vec();
                let operands: Vec<Value> = rw.converted(operands)?;
                pattern.rewrite(op, &operands, rw)
            }
        };
        rw.outcome(has_applied)
    }
}

/// The patterns of a conversion. Those of equal benefit are tried in the order in which they were added.
#[derive(Default)]
pub struct ConversionPatternSet(pub(super) PatternIndex<Entry>);

impl ConversionPatternSet {
    /// A set with no patterns.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a `#[pattern_set(converts)]`, or one `#[pattern]`. They use `converter` unless they have
    /// their own.
    pub fn include(
        &mut self,
        patterns: impl ConversionPatterns,
        converter: &Rc<TypeConverter>,
    ) -> &mut Self {
        let own = patterns.type_converter().map(Rc::new);
        patterns.populate(own.as_ref().unwrap_or(converter), self);
        self
    }

    /// Adds the members of `set`, which take their options from it.
    #[doc(hidden)]
    pub fn add_members(&mut self, set: &impl ConversionSet, converter: &Rc<TypeConverter>) {
        for (def, options) in PatternSetDef::configured_members(set) {
            self.add_declared(def, Some(options), converter);
        }
    }

    fn add_declared(
        &mut self,
        def: &'static PatternDef,
        options: Option<Options>,
        converter: &Rc<TypeConverter>,
    ) {
        for (reach, body) in def.bodies() {
            let entry = Entry::Declared {
                def,
                body,
                options: options.clone(),
                converter: converter.clone(),
            };
            self.0.insert(reach, def.benefit(), entry);
        }
    }

    /// Adds a pattern.
    pub fn add(&mut self, pattern: impl ConversionPattern + 'static) -> &mut Self {
        self.0.insert(pattern.root().into(), pattern.benefit(), Entry::Custom(Box::new(pattern)));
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
        let name = std::any::type_name_of_val(&rewrite);
        let rewrite = move |op: Op, _: &[Value], rw: &mut ConversionRewriter| rewrite(op, rw);
        self.add(FnPattern { root: Some(root.into()), name, converter: None, rewrite })
    }

    /// Adds a function that changes types as `converter` says, as a pattern on `root` or on any op.
    pub fn add_converting(
        &mut self,
        root: Option<OpName>,
        converter: &Rc<TypeConverter>,
        rewrite: impl Fn(Op, &[Value], &mut ConversionRewriter) -> bool + 'static,
    ) -> &mut Self {
        let name = std::any::type_name_of_val(&rewrite);
        self.add(FnPattern { root, name, converter: Some(converter.clone()), rewrite })
    }
}
