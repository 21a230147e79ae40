//! What `#[pattern]` records of a function, and the registry of those records.

use std::any::Any;
use std::marker::PhantomData;
use std::rc::Rc;

use super::named_set::Membership;
use super::set::Entry;
use super::{PatternSet, PatternSetDef, Patterns, Reach};
use crate::conversion::ConversionRewriter;
use crate::def::OpNames;
use crate::{Op, OpClass, OpName, Refusal, Rewriter};

/// What a pattern returns: that it has rewritten its op, or why it has changed nothing.
pub type Matched = Result<(), Refusal>;

type Rewrites = fn(Op, &mut Rewriter, &dyn Any) -> bool;

/// A pattern's function, as a closure that takes any op and any options, and returns whether it applied.
#[derive(Clone, Copy)]
pub enum Body {
    /// For any driver.
    Rewrites(Rewrites),
    /// For a conversion only.
    Converts(fn(Op, &mut ConversionRewriter, &dyn Any) -> bool),
}

/// One class of ops that a pattern applies to.
pub struct Root {
    description: &'static str,
    names: OpNames,
    body: Body,
}

impl Root {
    /// The ops of the class `T`.
    pub const fn of<T: OpClass>(body: Body) -> Self {
        Root { description: T::DESCRIPTION, names: T::NAMES, body }
    }

    /// The ops called `text`, which `name` interns.
    pub const fn named(text: &'static str, name: fn() -> OpName, body: Body) -> Self {
        Root { description: text, names: OpNames::One(name), body }
    }
}

/// The options that a [`Body`] was given, which the types of its declaration vouch for.
pub fn options<Options: Any>(erased: &dyn Any) -> &Options {
    erased.downcast_ref().expect("a pattern is given options of its own type")
}

/// The registry's entry for a function declared with `#[pattern]`.
pub struct PatternDef {
    #[doc(hidden)]
    pub path: &'static str,
    #[doc(hidden)]
    pub docs: &'static str,
    #[doc(hidden)]
    pub line: u32,
    #[doc(hidden)]
    pub benefit: u16,
    #[doc(hidden)]
    pub canonicalizes: bool,
    #[doc(hidden)]
    pub sets: &'static [Membership],
    #[doc(hidden)]
    pub roots: &'static [Root],
}

/// A pattern's entry in the link-time list.
pub struct Registration(pub &'static PatternDef);

inventory::collect!(Registration);

impl PatternDef {
    /// The patterns that are linked in and are public, canonicalize or name a set: by module, and then
    /// in source order.
    pub fn registered() -> Vec<&'static PatternDef> {
        Self::select(|_| true)
    }

    /// The canonicalizations of the ops called `name`, in the order in which they are tried.
    pub fn canonicalizing(name: OpName) -> impl Iterator<Item = &'static PatternDef> {
        name.canonicalizations().iter().map(|rooted| rooted.def)
    }

    /// Sorts only what is `wanted`, so that a run pays for the patterns that it uses.
    pub(super) fn select(wanted: impl Fn(&PatternDef) -> bool) -> Vec<&'static PatternDef> {
        let all = inventory::iter::<Registration>().map(|entry| entry.0);
        let mut selected: Vec<_> = all.filter(|def| wanted(def)).collect();
        // The order of link-time entries differs between builds.
        selected.sort_by_key(|def| (def.module(), def.line, def.path));
        selected
    }

    /// The name of the function.
    pub fn name(&self) -> &'static str {
        self.path.rsplit_once("::").map_or(self.path, |(_, name)| name)
    }

    /// The path of the function, starting with its crate.
    pub fn path(&self) -> &'static str {
        self.path
    }

    fn module(&self) -> &'static str {
        self.path.rsplit_once("::").map_or("", |(module, _)| module)
    }

    /// Whether `text` is the function's name, its path, or an end of that such as `cast::fold_chain`.
    pub fn is_called(&self, text: &str) -> bool {
        self.path.strip_suffix(text).is_some_and(|rest| rest.is_empty() || rest.ends_with("::"))
    }

    /// Its doc comment.
    pub fn docs(&self) -> &'static str {
        self.docs
    }

    /// Patterns with a higher benefit are tried first.
    pub fn benefit(&self) -> u16 {
        self.benefit
    }

    /// Whether it is among the canonicalizations of its ops.
    pub fn canonicalizes(&self) -> bool {
        self.canonicalizes
    }

    /// What it applies to: the names of ops or of an interface, or "any op".
    pub fn roots(&self) -> impl Iterator<Item = &'static str> {
        self.roots.iter().map(|root| root.description)
    }

    /// The sets that it names.
    pub fn sets(&self) -> impl Iterator<Item = &'static PatternSetDef> {
        self.sets.iter().map(Membership::set)
    }

    /// Whether it takes a `ConversionRewriter`.
    pub fn converts(&self) -> bool {
        self.roots.iter().any(|root| matches!(root.body, Body::Converts(_)))
    }

    /// The function, once for each class of ops that it applies to.
    pub(crate) fn bodies(&self) -> impl Iterator<Item = (Reach, Body)> {
        self.roots.iter().map(|root| (root.names.into(), root.body))
    }

    /// The types of a declaration keep a pattern that converts away from the greedy driver.
    fn rooted(&'static self) -> impl Iterator<Item = Rooted> {
        self.bodies().filter_map(move |(reach, body)| match body {
            Body::Rewrites(body) => Some(Rooted { def: self, reach, body }),
            Body::Converts(_) => None,
        })
    }

    pub(crate) fn add_to(&'static self, patterns: &mut PatternSet, options: Option<&Options>) {
        for rooted in self.rooted() {
            patterns.insert(rooted.reach, self.benefit, Entry::Declared(rooted, options.cloned()));
        }
    }
}

/// A declared pattern on one class of ops.
#[derive(Clone, Copy)]
pub(crate) struct Rooted {
    pub def: &'static PatternDef,
    pub reach: Reach,
    pub body: Rewrites,
}

impl Rooted {
    /// Searches the registry. [`OpName`] keeps the answer.
    pub fn canonicalizing(name: OpName) -> Vec<Rooted> {
        let reaches = |root: &Root| Reach::from(root.names).includes(name);
        let defs = PatternDef::select(|def| def.canonicalizes && def.roots.iter().any(reaches));
        let for_name = |def: &'static PatternDef| def.rooted().find(|it| it.reach.includes(name));
        let mut found: Vec<Rooted> = defs.into_iter().filter_map(for_name).collect();
        found.sort_by_key(|rooted| rooted.reach.rank(rooted.def.benefit));
        found
    }
}

/// The options of a pattern: a part of `owner`, or all of it.
#[derive(Clone)]
pub(crate) struct Options {
    pub(super) owner: Rc<dyn Any>,
    pub(super) part: fn(&dyn Any) -> &dyn Any,
}

impl Options {
    pub fn get(options: &Option<Self>) -> &dyn Any {
        options.as_ref().map_or(&(), |options| (options.part)(options.owner.as_ref()))
    }
}

/// A pattern as a value. For `fn double_to_add`, `#[pattern]` declares one called `DOUBLE_TO_ADD`.
/// `O` is the type of its options.
pub struct DeclaredPattern<O = (), const CONVERTS: bool = false> {
    #[doc(hidden)]
    pub def: PatternDef,
    #[doc(hidden)]
    pub options: PhantomData<fn(O)>,
}

impl<O, const CONVERTS: bool> DeclaredPattern<O, CONVERTS> {
    /// The pattern's name, docs and roots.
    pub fn def(&self) -> &PatternDef {
        &self.def
    }
}

impl<O: 'static> DeclaredPattern<O> {
    /// The pattern with these options.
    pub fn with(&'static self, options: O) -> impl Patterns {
        Configured(&self.def, Options { owner: Rc::new(options), part: |all| all })
    }
}

#[diagnostic::do_not_recommend]
impl Patterns for &'static DeclaredPattern {
    fn populate(&self, patterns: &mut PatternSet) {
        self.def.add_to(patterns, None);
    }
}

struct Configured(&'static PatternDef, Options);

#[diagnostic::do_not_recommend]
impl Patterns for Configured {
    fn populate(&self, patterns: &mut PatternSet) {
        self.0.add_to(patterns, Some(&self.1));
    }
}
