//! The options of one pass, as in `canonicalize{top-down=false max-iterations=4}`.

use super::scan;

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
        self.requested.push(name);
        let matching = self.given.iter().filter(move |(given, _)| given == name);
        matching.map(|(_, value)| scan::unwrap(value))
    }

    /// The text of an option; the last one, if it is repeated.
    pub fn string(&mut self, name: &'static str) -> Option<String> {
        self.values(name).last().map(str::to_owned)
    }

    /// A boolean option. Its name alone means true.
    pub fn bool(&mut self, name: &'static str) -> Result<Option<bool>, String> {
        match self.string(name).as_deref() {
            None => Ok(None),
            Some("" | "1" | "true" | "True" | "TRUE") => Ok(Some(true)),
            Some("0" | "false" | "False" | "FALSE") => Ok(Some(false)),
            Some(other) => Err(format!("option '{name}' takes true or false, not '{other}'")),
        }
    }

    /// An integer option.
    pub fn integer(&mut self, name: &'static str) -> Result<Option<i64>, String> {
        let parse = |text: String| {
            text.parse().map_err(|_| format!("option '{name}' takes an integer, not '{text}'"))
        };
        self.string(name).map(parse).transpose()
    }

    /// The comma-separated elements of an option, over all its repetitions.
    pub fn list(&mut self, name: &'static str) -> Result<Vec<String>, String> {
        let mut elements = Vec::new();
        for value in self.values(name) {
            let pieces = scan::split(value, |c| c == ',')?;
            elements.extend(pieces.into_iter().map(|piece| scan::unwrap(piece).to_owned()));
        }
        Ok(elements)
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
