//! What `#[pattern_set]` records of a struct, and how patterns join it.

use std::any::Any;
use std::borrow::Borrow;
use std::rc::Rc;
use std::sync::OnceLock;

use super::declared::{Options, options};
use super::{PatternDef, PatternSet};
use crate::conversion::ConversionSet;

/// A struct that patterns can join. Only `#[pattern_set]` may implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a set of patterns",
    note = "put `#[pattern_set]` on the struct"
)]
pub trait NamedSet: Clone + 'static {
    /// The set's name, docs and members.
    fn def() -> &'static PatternSetDef;
}

/// Says that a pattern is in a set, and where in the set's fields its options are.
pub struct Membership {
    set: fn() -> &'static PatternSetDef,
    options: fn(&dyn Any) -> &dyn Any,
}

impl Membership {
    /// For a pattern without options.
    pub const fn of<Set: NamedSet>() -> Self {
        Membership { set: Set::def, options: |set| set }
    }

    /// For a pattern that takes an `O`.
    pub const fn with_options<Set: NamedSet + Borrow<O>, O: Any>() -> Self {
        Membership { set: Set::def, options: |set| Borrow::<O>::borrow(options::<Set>(set)) }
    }

    /// For a pattern that converts, which only some sets can hold.
    pub const fn converting<Set: ConversionSet>(self) -> Self {
        self
    }

    pub(super) fn set(&self) -> &'static PatternSetDef {
        (self.set)()
    }
}

/// The members of a set, which are looked for on first use.
pub type Members = OnceLock<Vec<&'static PatternDef>>;

/// The registry's entry for a struct declared with `#[pattern_set]`.
pub struct PatternSetDef {
    #[doc(hidden)]
    pub path: &'static str,
    #[doc(hidden)]
    pub docs: &'static str,
    #[doc(hidden)]
    pub includes: &'static [&'static str],
    #[doc(hidden)]
    pub members: Members,
}

/// A set's entry in the link-time list.
pub struct SetRegistration(pub &'static PatternSetDef);

inventory::collect!(SetRegistration);

impl PatternSetDef {
    /// All sets that are linked in, sorted by path.
    pub fn registered() -> Vec<&'static PatternSetDef> {
        let mut all: Vec<_> = inventory::iter::<SetRegistration>().map(|entry| entry.0).collect();
        all.sort_by_key(|set| set.path);
        all
    }

    /// The name of the struct.
    pub fn name(&self) -> &'static str {
        self.path.rsplit_once("::").map_or(self.path, |(_, name)| name)
    }

    /// The path of the struct, starting with its crate.
    pub fn path(&self) -> &'static str {
        self.path
    }

    /// Its doc comment.
    pub fn docs(&self) -> &'static str {
        self.docs
    }

    /// What it `includes` besides its members, as that was written.
    pub fn includes(&self) -> &'static [&'static str] {
        self.includes
    }

    /// The patterns that name this set: by module, and then in source order.
    pub fn members(&self) -> &[&'static PatternDef] {
        self.members.get_or_init(|| PatternDef::select(|def| self.membership(def).is_some()))
    }

    fn membership(&self, def: &PatternDef) -> Option<&'static Membership> {
        def.sets.iter().find(|membership| std::ptr::eq(membership.set(), self))
    }

    /// Adds the members of `set`, which take their options from it.
    #[doc(hidden)]
    pub fn add_members<Set: NamedSet>(set: &Set, patterns: &mut PatternSet) {
        for (def, options) in Self::configured_members(set) {
            def.add_to(patterns, Some(&options));
        }
    }

    pub(crate) fn configured_members<Set: NamedSet>(
        set: &Set,
    ) -> Vec<(&'static PatternDef, Options)> {
        Set::def().configure(Rc::new(set.clone()))
    }

    fn configure(&self, set: Rc<dyn Any>) -> Vec<(&'static PatternDef, Options)> {
        let with_options = |&def: &&'static PatternDef| {
            Some((def, Options { owner: set.clone(), part: self.membership(def)?.options }))
        };
        self.members().iter().filter_map(with_options).collect()
    }
}
