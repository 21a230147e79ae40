//! The patterns that a driver is given.

use std::marker::PhantomData;

use super::declared::Options;
use super::{PatternDef, PatternIndex, Reach, Rooted};
use crate::refusal::with_reasons;
use crate::{Op, OpName, OpView, Rewriter};

/// A local rewrite that is put together at run time. Declare any other with `#[pattern]`.
pub trait Pattern {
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

    /// Rewrites `op` and returns true, or changes nothing and returns false. [`Rewriter::matched`]
    /// gives a reason for that. The rewriter is positioned before `op`.
    fn rewrite(&self, op: Op, rw: &mut Rewriter) -> bool;
}

struct FnPattern<F> {
    root: Option<OpName>,
    name: &'static str,
    rewrite: F,
}

impl<F: Fn(Op, &mut Rewriter) -> bool> Pattern for FnPattern<F> {
    fn root(&self) -> Option<OpName> {
        self.root
    }

    fn name(&self) -> &str {
        self.name
    }

    fn rewrite(&self, op: Op, rw: &mut Rewriter) -> bool {
        (self.rewrite)(op, rw)
    }
}

/// Some patterns: a `#[pattern_set]`, a single `#[pattern]`, or what an op in the region of
/// `transform.apply_patterns` describes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not stand for any patterns",
    note = "put `#[pattern_set]` on a struct, or write `impl Patterns`",
    note = "the pattern `fn my_pattern` is written `&MY_PATTERN`, or `MY_PATTERN.with(options)`"
)]
pub trait Patterns {
    /// Adds the patterns.
    fn populate(&self, patterns: &mut PatternSet);

    /// The same patterns, each with `benefit` in place of its own.
    fn with_benefit(self, benefit: u16) -> impl Patterns
    where
        Self: Sized,
    {
        WithBenefit(self, benefit)
    }
}

/// Patterns that an option may leave out, as in `self.splits.then_some(Split)`.
#[diagnostic::do_not_recommend]
impl<P: Patterns> Patterns for Option<P> {
    fn populate(&self, patterns: &mut PatternSet) {
        if let Some(present) = self {
            present.populate(patterns);
        }
    }
}

struct WithBenefit<P>(P, u16);

#[diagnostic::do_not_recommend]
impl<P: Patterns> Patterns for WithBenefit<P> {
    fn populate(&self, patterns: &mut PatternSet) {
        let earlier = patterns.index.len();
        self.0.populate(patterns);
        patterns.index.set_benefit_after(earlier, self.1);
    }
}

/// The canonicalizations of the op `T`, for a set to include.
pub fn canonicalizations_of<T: OpView>() -> impl Patterns {
    Canonicalizations::<T>(PhantomData)
}

struct Canonicalizations<T>(PhantomData<T>);

#[diagnostic::do_not_recommend]
impl<T: OpView> Patterns for Canonicalizations<T> {
    fn populate(&self, patterns: &mut PatternSet) {
        patterns.add_canonicalization::<T>();
    }
}

/// The canonicalizations of every op, for a set to include. They are tried after the other patterns.
#[derive(Clone, Copy, Debug)]
pub struct AllCanonicalizations;

#[diagnostic::do_not_recommend]
impl Patterns for AllCanonicalizations {
    fn populate(&self, patterns: &mut PatternSet) {
        patterns.add_all_canonicalizations();
    }
}

pub(super) enum Entry {
    Declared(Rooted, Option<Options>),
    Custom(Box<dyn Pattern>),
}

impl Entry {
    fn name(&self) -> &str {
        match self {
            Entry::Declared(rooted, _) => rooted.def.name(),
            Entry::Custom(pattern) => pattern.name(),
        }
    }

    #[inline]
    fn apply(&self, op: Op, rw: &mut Rewriter) -> bool {
        rw.try_pattern(
            op,
            || self.name(),
            |rw| match self {
                Entry::Declared(rooted, options) => (rooted.body)(op, rw, Options::get(options)),
                Entry::Custom(pattern) => pattern.rewrite(op, rw),
            },
        )
    }
}

/// Patterns for [`apply_patterns_greedily`](crate::apply_patterns_greedily).
///
/// Those of higher benefit are tried first. At equal benefit, those for any op come last, and the rest
/// is the order in which they were added.
#[derive(Default)]
pub struct PatternSet {
    index: PatternIndex<Entry>,
    canonicalizes_all: bool,
}

impl PatternSet {
    /// A set with no patterns.
    pub fn new() -> Self {
        Self::default()
    }

    /// A set with `patterns`.
    pub fn of(patterns: impl Patterns) -> Self {
        let mut set = Self::new();
        set.include(patterns);
        set
    }

    /// Adds a `#[pattern_set]`, or one `#[pattern]`.
    pub fn include(&mut self, patterns: impl Patterns) -> &mut Self {
        patterns.populate(self);
        self
    }

    pub(super) fn insert(&mut self, reach: Reach, benefit: u16, entry: Entry) {
        self.index.insert(reach, benefit, entry);
    }

    /// Adds a pattern.
    pub fn add(&mut self, pattern: impl Pattern + 'static) -> &mut Self {
        self.insert(pattern.root().into(), pattern.benefit(), Entry::Custom(Box::new(pattern)));
        self
    }

    /// Adds a closure as a pattern on the ops that its first parameter names.
    pub fn add_fn<T: OpView>(
        &mut self,
        rewrite: impl Fn(T, &mut Rewriter) -> bool + 'static,
    ) -> &mut Self {
        let name = std::any::type_name_of_val(&rewrite);
        let rewrite = move |op: Op, rw: &mut Rewriter| rewrite(T::from_op_unchecked(op), rw);
        self.add(FnPattern { root: Some(T::op_name()), name, rewrite })
    }

    /// Adds a closure as a pattern on the ops called `root`, which need not be registered.
    pub fn add_named(
        &mut self,
        root: impl Into<OpName>,
        rewrite: impl Fn(Op, &mut Rewriter) -> bool + 'static,
    ) -> &mut Self {
        let name = std::any::type_name_of_val(&rewrite);
        self.add(FnPattern { root: Some(root.into()), name, rewrite })
    }

    /// Adds a closure as a pattern on every op.
    pub fn add_for_any_op(
        &mut self,
        rewrite: impl Fn(Op, &mut Rewriter) -> bool + 'static,
    ) -> &mut Self {
        self.add(FnPattern { root: None, name: std::any::type_name_of_val(&rewrite), rewrite })
    }

    /// Adds the canonicalizations of one op.
    pub fn add_canonicalization<T: OpView>(&mut self) -> &mut Self {
        self.add_canonicalization_named(T::op_name())
    }

    /// Adds the canonicalizations of the ops called `name`.
    pub fn add_canonicalization_named(&mut self, name: OpName) -> &mut Self {
        for &rooted in name.canonicalizations() {
            self.insert(Reach::One(name), rooted.def.benefit(), Entry::Declared(rooted, None));
        }
        self
    }

    /// Adds the canonicalizations of every op. They are tried after the other patterns.
    pub fn add_all_canonicalizations(&mut self) -> &mut Self {
        self.canonicalizes_all = true;
        self
    }

    /// Adds the canonicalizations that `wanted` accepts.
    pub fn add_canonicalizations_if(&mut self, wanted: impl Fn(&PatternDef) -> bool) -> &mut Self {
        for def in PatternDef::select(|def| def.canonicalizes() && wanted(def)) {
            def.add_to(self, None);
        }
        self
    }

    /// The declared patterns that were added one by one or in sets, in that order.
    pub fn declared(&self) -> Vec<&'static PatternDef> {
        let mut defs: Vec<&PatternDef> = Vec::new();
        for entry in self.index.iter() {
            if let Entry::Declared(rooted, _) = entry
                && !defs.iter().any(|&known| std::ptr::eq(known, rooted.def))
            {
                defs.push(rooted.def);
            }
        }
        defs
    }

    /// Applies the first pattern that matches `op`, and returns whether there was one.
    pub fn apply_once(&self, op: Op, rw: &mut Rewriter) -> bool {
        let name = op.name(rw);
        let mut candidates = self.index.candidates(name);
        let matched = candidates.len() > 0
            && with_reasons(rw.reads_refusals(), || candidates.any(|entry| entry.apply(op, rw)));
        matched || self.canonicalizes_all && name.canonicalize(rw, op)
    }
}

impl OpName {
    /// Applies the first of the op's canonicalizations that matches, and returns whether there was one.
    #[inline]
    pub fn canonicalize(self, rw: &mut Rewriter, op: Op) -> bool {
        let candidates = self.canonicalizations();
        !candidates.is_empty()
            && with_reasons(rw.reads_refusals(), || {
                candidates.iter().any(|rooted| {
                    rw.try_pattern(op, || rooted.def.name(), |rw| (rooted.body)(op, rw, &()))
                })
            })
    }
}
