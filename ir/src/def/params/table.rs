//! The constant table that describes one type or attribute, and its verifier.

use super::{ParamStep, absent};
use crate::def::{AttrDef, Constraint};
use crate::{Attr, Name, Type};

/// Whether a table is that of a type or of an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Sort {
    Type,
    Attr,
}

impl Sort {
    /// What its full text starts with.
    pub const fn sigil(self) -> &'static str {
        match self {
            Sort::Type => "!",
            Sort::Attr => "#",
        }
    }
}

/// A view's `Verify`, given the parameters.
pub(super) type VerifyHook = fn(&[Attr]) -> Result<(), String>;

/// Everything that `#[type_def]` or `#[attr_def]` says, but for the doc comment.
pub struct ParamsDef {
    /// `dialect.mnemonic`.
    pub name: &'static str,
    /// What it declares.
    pub sort: Sort,
    /// Its parameters.
    pub params: &'static [ParamDef],
    /// What follows the mnemonic.
    pub format: &'static [ParamStep],
    /// The same as a string. Empty if the syntax is hand-written, or there is none.
    pub format_text: &'static str,
    /// What its values are called at the top of a file, sigil included.
    pub alias: Option<&'static str>,
    /// The parameter that is the attribute's own type, written after a colon.
    pub self_type: Option<usize>,
    /// Rules beyond those of each parameter.
    pub verify: Option<VerifyHook>,
}

/// One parameter.
#[derive(Clone, Copy, Debug)]
pub struct ParamDef {
    /// Its name, text, default and bounds.
    pub field: AttrDef,
    /// What the types in it have to be.
    pub constraint: Option<Constraint>,
}

impl ParamDef {
    /// What it holds when the text leaves it out.
    pub fn initial(&self) -> Attr {
        self.field.default_value().unwrap_or_else(absent)
    }

    /// Whether the text has to give `value`.
    pub(super) fn is_written(&self, value: Attr) -> bool {
        !self.field.optional || value != self.initial()
    }

    /// Says why, if it cannot hold `value`.
    pub fn check(&self, value: Attr) -> Result<(), String> {
        let name = self.field.name;
        if value == absent() {
            let may_be_absent = self.field.optional && self.initial() == value;
            return if may_be_absent {
                Ok(())
            } else {
                Err(format!("requires parameter '{name}'"))
            };
        }
        if !self.field.accepts(value) {
            let wanted = self.field.describe();
            return Err(format!("parameter '{name}' must be {wanted}, but got {value}"));
        }
        let Some(Constraint { accepts, description, .. }) = self.constraint else { return Ok(()) };
        let items = value.as_array().unwrap_or(std::slice::from_ref(&value));
        match items.iter().filter_map(|item| item.as_type()).find(|&ty| !accepts(ty)) {
            Some(ty) => Err(format!("parameter '{name}' must be {description}, but got '{ty}'")),
            None => Ok(()),
        }
    }
}

impl ParamsDef {
    /// Checks each parameter, and then the declaration's own rules.
    pub fn check(&self, values: &[Attr]) -> Result<(), String> {
        let each =
            self.params.iter().zip(values).try_for_each(|(param, &value)| param.check(value));
        each.and_then(|()| self.verify.map_or(Ok(()), |verify| verify(values)))
            .map_err(|reason| self.error(reason))
    }

    pub(super) fn error(&self, reason: impl std::fmt::Display) -> String {
        format!("'{}{}' {reason}", self.sort.sigil(), self.name)
    }

    /// The value with these parameters, unchecked. A type is held as an attribute.
    pub fn intern(&self, values: &[Attr]) -> Attr {
        match self.sort {
            Sort::Type => Attr::of_type(Type::dialect(self.name, values)),
            Sort::Attr => Attr::dialect(self.name, values),
        }
    }

    /// The parameters of `value`, if this table declares it. A type is held as an attribute.
    pub fn values_of(&self, value: Attr) -> Option<&'static [Attr]> {
        self.own(match self.sort {
            Sort::Type => value.as_type()?.as_dialect(),
            Sort::Attr => value.as_dialect(),
        })
    }

    #[inline]
    pub(super) fn own(&self, parts: Option<(Name, &'static [Attr])>) -> Option<&'static [Attr]> {
        let (name, values) = parts?;
        (name == self.name && values.len() == self.params.len()).then_some(values)
    }
}
