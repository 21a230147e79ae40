//! Locations.

use crate::builtin::{FileId, Location, LocationKind, Name};
use crate::text::{ParseResult, Parser, Pos};

/// A trailing location, which may name an alias that is only defined at the end of the file.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum PendingLocation {
    /// A location that is already known.
    Known(Location),
    /// The position of the alias's name, which is looked up at the end of the file.
    Alias(Pos),
}

impl Parser<'_> {
    /// Reads `loc(..)` if it comes next.
    #[inline]
    pub fn parse_optional_location(&mut self) -> ParseResult<Option<PendingLocation>> {
        if self.eat_keyword("loc") { self.parse_trailing_location().map(Some) } else { Ok(None) }
    }

    fn parse_trailing_location(&mut self) -> ParseResult<PendingLocation> {
        self.expect("(")?;
        let start = self.position();
        let location = match self.alias_name_at(start.0).filter(|name| name.starts_with('#')) {
            Some(name) if !self.definitions.is_defined(name) => {
                self.advance(name.len());
                PendingLocation::Alias(start)
            }
            _ => PendingLocation::Known(self.parse_location()?),
        };
        self.expect(")").map(|()| location)
    }

    /// The location that `pending` stands for. Call it once the whole file has been read.
    pub(crate) fn resolve_location(&mut self, pending: PendingLocation) -> ParseResult<Location> {
        match pending {
            PendingLocation::Known(location) => Ok(location),
            PendingLocation::Alias(name) => {
                let resume = self.position();
                self.reset(name);
                let location = self.parse_location();
                self.reset(resume);
                location
            }
        }
    }

    pub(super) fn parse_location_in_parens(&mut self) -> ParseResult<Location> {
        self.expect("(")?;
        let location = self.parse_location()?;
        self.expect(")").map(|()| location)
    }

    fn parse_location(&mut self) -> ParseResult<Location> {
        let start = self.position();
        if self.at("#") {
            let attr = self.parse_attribute()?;
            let error =
                || self.error_at(start, format_args!("expected location, but found '{attr}'"));
            return attr.as_location().ok_or_else(error);
        }
        self.nested(|p| {
            if p.at("\"") {
                p.parse_file_or_named_location()
            } else if p.eat_keyword("unknown") {
                Ok(Location::UNKNOWN)
            } else if p.eat_keyword("callsite") {
                p.expect("(")?;
                let callee = p.parse_location()?;
                p.expect_keyword("at")?;
                let caller = p.parse_location()?;
                p.expect(")").map(|()| Location::new(LocationKind::CallSite { callee, caller }))
            } else if p.eat_keyword("fused") {
                let metadata =
                    if p.at("<") { Some(p.in_angles(Self::parse_attribute)?) } else { None };
                Ok(Location::fused(&p.parse_list("[", "]", Self::parse_location)?, metadata))
            } else {
                Err(p.wrong_token("expected a location"))
            }
        })
    }

    fn parse_file_or_named_location(&mut self) -> ParseResult<Location> {
        let name = self.parse_string()?;
        if !self.eat(":") {
            let child =
                if self.at("(") { self.parse_location_in_parens()? } else { Location::UNKNOWN };
            return Ok(Location::new(LocationKind::Named { name: Name::new(&name), child }));
        }
        let (file, line) = (FileId::new(&name), self.parse_line_or_column()?);
        if !self.eat(":") {
            return Ok(Location::file_line_col(file, line, 0));
        }
        let column = self.parse_line_or_column()?;
        let mut end = None;
        if self.eat_keyword("to") {
            let end_line = if self.at(":") { line } else { self.parse_line_or_column()? };
            self.expect(":")?;
            end = Some((end_line, self.parse_line_or_column()?));
        }
        Ok(Location::new(LocationKind::File { file, line, column, end }))
    }

    fn parse_line_or_column(&mut self) -> ParseResult<u32> {
        let number = self.parse_digits(false)?;
        u32::try_from(self.number_to_i64(number)?)
            .map_err(|_| self.error_at(number.position, "a line or column must fit in 32 bits"))
    }
}
