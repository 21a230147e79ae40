//! Interned strings.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Deref;

use super::intern::{Interner, interned, leak_str};

/// An interned string: the name of an attribute, a symbol or a dialect.
///
/// ```
/// use transform_ir::Name;
///
/// assert_eq!(Name::new("callee"), Name::from("callee"));
/// assert!(Name::new("a") < Name::new("b"));
/// ```
#[derive(Clone, Copy)]
pub struct Name(&'static &'static str);
interned!(Name);

impl Name {
    /// Interns `text`.
    pub fn new(text: &str) -> Self {
        static NAMES: Interner<&str> = Interner::new();
        Self(NAMES.intern(text, |known| *known == text, || leak_str(text)))
    }

    /// The text.
    #[inline]
    pub fn as_str(self) -> &'static str {
        self.0
    }
}

impl Deref for Name {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.0
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        self.0
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        Self::new(&text)
    }
}

impl PartialEq<str> for Name {
    #[inline]
    fn eq(&self, other: &str) -> bool {
        self.as_str() == other
    }
}

impl PartialEq<&str> for Name {
    #[inline]
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl Ord for Name {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Name {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}
