//! The options of one pass, as in `canonicalize{top-down=false max-iterations=4}`.

use super::{OptionValue, scan};
use crate::def::Bounds;

/// One field of a `#[pass]`.
#[derive(Clone, Copy, Debug)]
pub struct OptionDef {
    name: &'static str,
    docs: &'static str,
    has_default: bool,
    default: &'static str,
    default_keyword: fn() -> Option<String>,
    bounds: Bounds,
    kind: OptionKind,
}

/// What the type of an option says of it.
#[derive(Clone, Copy, Debug)]
pub struct OptionKind {
    pub(super) describe: fn() -> String,
    pub(super) may_be_absent: fn() -> bool,
}

impl OptionDef {
    #[doc(hidden)]
    pub const fn new(
        kind: OptionKind,
        name: &'static str,
        docs: &'static str,
        has_default: bool,
        default: &'static str,
        bounds: Bounds,
    ) -> Self {
        Self { name, docs, has_default, default, default_keyword: || None, bounds, kind }
    }

    #[doc(hidden)]
    pub const fn with_keyword(self, default_keyword: fn() -> Option<String>) -> Self {
        Self { default_keyword, ..self }
    }

    /// Its name in a pipeline.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its doc comment.
    pub fn docs(&self) -> &'static str {
        self.docs
    }

    /// The first paragraph of its docs as one line, for `--help`.
    pub fn summary(&self) -> String {
        super::first_paragraph(self.docs)
    }

    /// What it takes, as in "an integer, at least 1".
    pub fn takes(&self) -> String {
        let kind = (self.kind.describe)();
        match (self.bounds.min, self.bounds.max) {
            (i64::MIN, i64::MAX) => kind,
            (min, i64::MAX) => format!("{kind}, at least {min}"),
            (i64::MIN, max) => format!("{kind}, at most {max}"),
            (min, max) => format!("{kind}, from {min} to {max}"),
        }
    }

    /// Its default, if the declaration writes one: the keyword of an enum's case, or else as it is written there.
    pub fn default(&self) -> Option<String> {
        (self.default_keyword)()
            .or_else(|| (!self.default.is_empty()).then(|| self.default.to_owned()))
    }

    /// Whether it has to be given.
    pub fn is_required(&self) -> bool {
        !self.has_default && !(self.kind.may_be_absent)()
    }
}

/// Options as the user wrote them. A pass's constructor asks for each one it knows.
#[derive(Debug, Default)]
pub struct PassOptions {
    given: Vec<(String, String)>,
    requested: Vec<&'static str>,
}

impl PassOptions {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let entry = |piece: &str| {
            let (name, value) = piece.split_once('=').unwrap_or((piece, ""));
            (name.to_owned(), value.to_owned())
        };
        let pieces = scan::split(scan::unwrap(text.trim()), char::is_whitespace)?;
        Ok(Self { given: pieces.into_iter().map(entry).collect(), requested: Vec::new() })
    }

    fn values(&mut self, name: &'static str) -> impl Iterator<Item = &str> {
        if !self.requested.contains(&name) {
            self.requested.push(name);
        }
        let matching = self.given.iter().filter(move |(given, _)| given == name);
        matching.map(|(_, value)| scan::unwrap(value))
    }

    /// The text of an option; the last one, if it is repeated.
    pub fn string(&mut self, name: &'static str) -> Option<String> {
        self.values(name).last().map(str::to_owned)
    }

    /// A boolean option. Its name alone means true.
    pub fn bool(&mut self, name: &'static str) -> Result<Option<bool>, String> {
        self.undeclared(name)
    }

    /// An integer option.
    pub fn integer(&mut self, name: &'static str) -> Result<Option<i64>, String> {
        self.undeclared(name)
    }

    /// The comma-separated elements of an option, over all its repetitions.
    pub fn list(&mut self, name: &'static str) -> Result<Vec<String>, String> {
        self.undeclared(name)
    }

    fn undeclared<T: OptionValue>(&mut self, name: &'static str) -> Result<T, String> {
        self.read(&OptionDef::new(T::KIND, name, "", false, "", Bounds::ANY), None)
    }

    pub(super) fn read<T: OptionValue>(
        &mut self,
        option: &OptionDef,
        default: Option<T>,
    ) -> Result<T, String> {
        let name = option.name;
        let texts: Vec<&str> = self.values(name).collect();
        if texts.is_empty() {
            let missing = || format!("option '{name}' is missing; it takes {}", option.takes());
            return default.or_else(T::absent).ok_or_else(missing);
        }
        let wrong = |text: &str| format!("option '{name}' takes {}, not '{text}'", option.takes());
        let value = T::parse_repeated(&texts).map_err(wrong)?;
        if value.is_within(option.bounds) { Ok(value) } else { Err(wrong(&texts.join(","))) }
    }

    pub(super) fn expect(&mut self, options: &[OptionDef]) {
        self.requested.extend(options.iter().map(OptionDef::name));
    }

    pub(super) fn into_requested_names(self) -> Vec<&'static str> {
        self.requested
    }

    pub(super) fn reject_unknown(&self) -> Result<(), String> {
        let mut names = self.given.iter().map(|(name, _)| name.as_str());
        match names.find(|name| !self.requested.contains(name)) {
            None => Ok(()),
            Some(name) if self.requested.is_empty() => {
                Err(format!("no such option {name}; the pass takes none"))
            }
            Some(name) => {
                Err(format!("no such option {name}; the pass takes {}", self.requested.join(", ")))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_and_quotes_protect_separators() {
        let mut options = PassOptions::parse(" a='x y' b={1,{2,3}} b={4},\"5 6\" c ").unwrap();
        assert_eq!(options.string("a").unwrap(), "x y");
        assert_eq!(options.list("b").unwrap(), ["1", "2,3", "4", "5 6"]);
        assert_eq!(options.bool("c"), Ok(Some(true)));
        assert_eq!(options.integer("d"), Ok(None));
        assert_eq!(options.reject_unknown(), Ok(()));
    }

    #[test]
    fn mistakes_name_the_option() {
        let mut options = PassOptions::parse("count=many colour=red").unwrap();
        let message = options.integer("count").unwrap_err();
        assert_eq!(message, "option 'count' takes an integer, not 'many'");
        let message = options.reject_unknown().unwrap_err();
        assert_eq!(message, "no such option colour; the pass takes count");
        assert_eq!(PassOptions::parse("a={b").unwrap_err(), "missing closing '}'");
    }
}
