//! Rewrite patterns, and sets of them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::{Op, OpName, OpView, Rewriter};

/// A local rewrite.
pub trait Pattern {
    /// The ops that it applies to; `None` for all.
    fn root(&self) -> Option<OpName>;

    /// Patterns with a higher benefit are tried first.
    fn benefit(&self) -> u16 {
        1
    }

    /// Rewrites `op` and returns true, or changes nothing and returns false.
    /// The rewriter is positioned before `op`.
    fn rewrite(&self, op: Op, rw: &mut Rewriter) -> bool;
}

struct FnPattern<F>(Option<OpName>, F);

impl<F: Fn(Op, &mut Rewriter) -> bool> Pattern for FnPattern<F> {
    fn root(&self) -> Option<OpName> {
        self.0
    }

    fn rewrite(&self, op: Op, rw: &mut Rewriter) -> bool {
        self.1(op, rw)
    }
}

/// A pattern with its benefit and, to settle ties, whether it has a root.
type Ranked<P> = ((u16, bool), Rc<P>);

/// Patterns by root, each list in the order in which to try it.
pub(crate) struct PatternIndex<P: ?Sized> {
    by_root: FxHashMap<OpName, Vec<Ranked<P>>>,
    rootless: Vec<Ranked<P>>,
}

impl<P: ?Sized> Default for PatternIndex<P> {
    fn default() -> Self {
        Self { by_root: FxHashMap::default(), rootless: Vec::new() }
    }
}

impl<P: ?Sized> PatternIndex<P> {
    pub fn insert(&mut self, root: Option<OpName>, benefit: u16, pattern: Rc<P>) {
        let rank = (benefit, root.is_some());
        let insert = |list: &mut Vec<Ranked<P>>| {
            list.insert(list.partition_point(|entry| entry.0 >= rank), (rank, pattern.clone()));
        };
        match root {
            Some(root) => insert(self.by_root.entry(root).or_insert_with(|| self.rootless.clone())),
            None => self.by_root.values_mut().chain([&mut self.rootless]).for_each(insert),
        }
    }

    #[inline]
    pub fn candidates(&self, name: OpName) -> impl Iterator<Item = &P> {
        self.by_root.get(&name).unwrap_or(&self.rootless).iter().map(|entry| entry.1.as_ref())
    }
}

/// Patterns for [`apply_patterns_greedily`](super::apply_patterns_greedily).
#[derive(Default)]
pub struct PatternSet {
    index: PatternIndex<dyn Pattern>,
    canonicalizes_all: bool,
}

impl PatternSet {
    /// A set with no patterns.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a pattern.
    pub fn add(&mut self, pattern: impl Pattern + 'static) -> &mut Self {
        self.index.insert(pattern.root(), pattern.benefit(), Rc::new(pattern));
        self
    }

    /// Adds a function as a pattern on the ops that its first parameter names.
    pub fn add_fn<T: OpView>(
        &mut self,
        rewrite: impl Fn(T, &mut Rewriter) -> bool + 'static,
    ) -> &mut Self {
        self.add_named(T::op_name(), move |op, rw| rewrite(T::from_op_unchecked(op), rw))
    }

    /// Adds a function as a pattern on the ops called `root`, which need not be registered.
    pub fn add_named(
        &mut self,
        root: impl Into<OpName>,
        rewrite: impl Fn(Op, &mut Rewriter) -> bool + 'static,
    ) -> &mut Self {
        self.add(FnPattern(Some(root.into()), rewrite))
    }

    /// Adds a function as a pattern on every op.
    pub fn add_for_any_op(
        &mut self,
        rewrite: impl Fn(Op, &mut Rewriter) -> bool + 'static,
    ) -> &mut Self {
        self.add(FnPattern(None, rewrite))
    }

    /// Adds the canonicalizations of one op.
    pub fn add_canonicalization<T: OpView>(&mut self) -> &mut Self {
        self.add_named(T::op_name(), |op, rw| op.name(rw).canonicalize(rw, op))
    }

    /// Adds the canonicalizations of every op. They are tried after the other patterns.
    pub fn add_all_canonicalizations(&mut self) -> &mut Self {
        self.canonicalizes_all = true;
        self
    }

    /// Applies the first pattern that matches `op`, and returns whether there was one.
    pub fn apply_once(&self, op: Op, rw: &mut Rewriter) -> bool {
        let name = op.name(rw);
        let matched = self.index.candidates(name).any(|pattern| {
            rw.position_before(op);
            pattern.rewrite(op, rw)
        });
        matched
            || self.canonicalizes_all && name.can_canonicalize() && {
                rw.position_before(op);
                name.canonicalize(rw, op)
            }
    }
}
