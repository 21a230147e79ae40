//! Reads a format string.

use std::ops::Range;

use super::{Element, Grammar, Part, Reporter, Syntax, is_keyword};
use crate::mistakes::suggestion;
use crate::model::{Declaration, Kind};

const DIRECTIVES: [&str; 13] = [
    "attr-dict",
    "attr-dict-with-keyword",
    "prop-dict",
    "operands",
    "results",
    "regions",
    "successors",
    "type",
    "functional-type",
    "qualified",
    "ref",
    "oilist",
    "custom",
];

const PARAM_DIRECTIVES: [&str; 5] = ["params", "struct", "qualified", "ref", "custom"];

const PUNCTUATION: [&str; 19] = [
    ":", ",", "=", "<", ">", "(", ")", "[", "]", "{", "}", "?", "+", "-", "*", "|", "/", "->",
    "...",
];

const MAX_DEPTH: usize = 32;

/// The elements of the format, unless a mistake leaves their meaning in doubt.
pub(super) fn parse(
    op: &mut Declaration,
    grammar: Grammar,
    reporter: &mut Reporter,
) -> Option<Vec<Element>> {
    let mut parser = FormatParser {
        op,
        grammar,
        text: reporter.text,
        position: 0,
        depth: 0,
        is_doubtful: false,
        reporter,
    };
    let elements = parser.elements()?;
    if parser.position < parser.text.len() {
        return parser.fail("this has no opening bracket or `oilist` to belong to");
    }
    (!parser.is_doubtful).then_some(elements)
}

struct FormatParser<'a, 'r> {
    op: &'a mut Declaration,
    grammar: Grammar,
    reporter: &'a mut Reporter<'r>,
    text: &'r str,
    position: usize,
    depth: usize,
    is_doubtful: bool,
}

impl<'r> FormatParser<'_, 'r> {
    fn rest(&mut self) -> &'r str {
        let rest = self.text[self.position..].trim_start();
        self.position = self.text.len() - rest.len();
        rest
    }

    fn eat(&mut self, token: char) -> bool {
        let is_there = self.rest().starts_with(token);
        self.position += usize::from(is_there);
        is_there
    }

    fn fail<T>(&mut self, message: &str) -> Option<T> {
        let width = self.rest().chars().next().map_or(0, char::len_utf8);
        self.reporter.at(&(self.position..self.position + width), message);
        None
    }

    /// Reports a mistake after which the rest can still be read.
    fn doubt(&mut self, at: Range<usize>, message: String) -> Syntax {
        self.reporter.at(&at, message);
        self.is_doubtful = true;
        Syntax::NoSpace
    }

    fn expect(&mut self, token: char) -> Option<()> {
        if self.eat(token) { Some(()) } else { self.fail(&format!("expected `{token}` here")) }
    }

    fn word(&mut self, extra: &str) -> &'r str {
        let rest = self.rest();
        let length = rest
            .find(|c: char| !c.is_alphanumeric() && c != '_' && !extra.contains(c))
            .unwrap_or(rest.len());
        self.position += length;
        &rest[..length]
    }

    /// The text up to the closing `quote`, whose opening one has been read.
    fn quoted(&mut self, quote: char) -> Option<&'r str> {
        let Some((contents, _)) = self.text[self.position..].split_once(quote) else {
            self.position -= 1;
            return self.fail("this quote is never closed");
        };
        self.position += contents.len() + 1;
        Some(contents)
    }

    fn elements(&mut self) -> Option<Vec<Element>> {
        let mut elements = Vec::new();
        while !self.rest().is_empty() && !self.rest().starts_with([')', '|']) {
            elements.push(self.element()?);
        }
        Some(elements)
    }

    fn element(&mut self) -> Option<Element> {
        if self.depth == MAX_DEPTH {
            return self.fail("the format is nested too deeply");
        }
        self.rest();
        let start = self.position;
        self.depth += 1;
        let syntax = if self.eat('`') {
            self.literal(start)?
        } else if self.eat('"') {
            Syntax::Text(self.quoted('"')?.to_owned())
        } else if self.eat('$') {
            self.variable(start)
        } else if self.eat('(') {
            self.optional_group()?
        } else {
            self.directive(start)?
        };
        self.depth -= 1;
        let at = start..self.text[..self.position].trim_end().len();
        Some(Element { syntax, at, is_anchor: self.eat('^') })
    }

    fn literal(&mut self, start: usize) -> Option<Syntax> {
        let literal = self.quoted('`')?;
        let is_word = |word: &str| {
            is_keyword(word) && word.chars().all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c))
        };
        let is_token = |token: &str| is_word(token) || PUNCTUATION.contains(&token);
        Some(match literal {
            "" => Syntax::NoSpace,
            " " => Syntax::Space,
            "\\n" => Syntax::Newline,
            _ if is_token(literal) => Syntax::Literal(literal.to_owned()),
            _ => {
                let tokens: Vec<_> = literal.split_whitespace().collect();
                let advice = match !tokens.is_empty() && tokens.iter().all(|token| is_token(token))
                {
                    true => format!("write `{}`", tokens.join("` `")),
                    false => format!("the punctuation marks are {}", PUNCTUATION.join(" ")),
                };
                self.reporter.at(
                    &(start..self.position),
                    format!("a literal is one keyword or one punctuation mark; {advice}"),
                );
                Syntax::Literal("invalid".to_owned())
            }
        })
    }

    fn variable(&mut self, start: usize) -> Syntax {
        let name = self.word("");
        let Some(position) = self.op.position(name) else {
            let message =
                format!("there is no field `${name}`{}", self.op.suggest_field(name, "$"));
            return self.doubt(start..self.position, message);
        };
        let field = &mut self.op.fields[position];
        if field.options.name.is_none() {
            field.name = name.to_owned();
        }
        Syntax::Part(Part { kind: field.kind, field: Some(position) })
    }

    fn optional_group(&mut self) -> Option<Syntax> {
        let then = self.elements()?;
        self.expect(')')?;
        let mut otherwise = Vec::new();
        if self.eat(':') {
            self.expect('(')?;
            otherwise = self.elements()?;
            self.expect(')')?;
        }
        if !self.eat('?') {
            return self.fail(
                "an optional group ends in `)?`; \
                 for brackets in the op's text, write `(` and `)` in backticks",
            );
        }
        Some(Syntax::Optional { then, otherwise })
    }

    /// `(a, b)`.
    fn arguments(&mut self) -> Option<Vec<Element>> {
        self.expect('(')?;
        let mut arguments = vec![self.element()?];
        while self.eat(',') {
            arguments.push(self.element()?);
        }
        self.expect(')')?;
        let spliced = arguments.into_iter().flat_map(|argument| match argument.syntax {
            Syntax::Params { keyed: false, items } => items,
            _ => vec![argument],
        });
        Some(spliced.collect())
    }

    /// A variable for each field but the one at `self_type`.
    fn all_params(&self, at: Range<usize>, self_type: Option<usize>) -> Vec<Element> {
        let variable = |position| Element {
            syntax: Syntax::Part(Part { kind: Kind::Attribute, field: Some(position) }),
            at: at.clone(),
            is_anchor: false,
        };
        (0..self.op.fields.len()).filter(|&at| Some(at) != self_type).map(variable).collect()
    }

    fn unknown_directive(&mut self, start: usize, name: &str, known: &[&str]) -> Option<Syntax> {
        let advice = match self.op.position(name) {
            Some(_) => format!("; for the field, write `${name}`"),
            None if DIRECTIVES.contains(&name) => " of a type or attribute; remove it".to_owned(),
            None => suggestion(name, known)
                .unwrap_or_else(|| "; a keyword goes in backticks".to_owned()),
        };
        self.doubt(start..self.position, format!("`{name}` is not a directive{advice}"));
        None
    }

    fn exact_arguments<const N: usize>(
        &mut self,
        start: usize,
        name: &str,
    ) -> Option<[Element; N]> {
        let arguments = self.arguments()?.try_into().ok();
        if arguments.is_none() {
            self.reporter.at(
                &(start..self.position),
                format!("`{name}` takes {}", ["one argument", "two arguments"][N - 1]),
            );
        }
        arguments
    }

    fn typed(&mut self, argument: &Element) -> Part {
        match argument.syntax {
            Syntax::Part(part) if matches!(part.kind, Kind::Operand | Kind::Result) => return part,
            _ if self.is_doubtful => {}
            _ => drop(self.doubt(
                argument.at.clone(),
                "only operands and results have a type in a format".to_owned(),
            )),
        }
        Part { kind: Kind::Operand, field: None }
    }

    fn directive(&mut self, start: usize) -> Option<Syntax> {
        let all = |kind| Syntax::Part(Part { kind, field: None });
        let name = self.word("-");
        match (self.grammar, name) {
            (Grammar::Op, _) | (_, "" | "qualified" | "ref" | "custom") => {}
            (Grammar::Params { self_type }, "params") => {
                let items = self.all_params(start..self.position, self_type);
                return Some(Syntax::Params { keyed: false, items });
            }
            (_, "struct") => return Some(Syntax::Params { keyed: true, items: self.arguments()? }),
            _ => return self.unknown_directive(start, name, &PARAM_DIRECTIVES),
        }
        Some(match name {
            "" => {
                let rest = self.rest();
                let mark = PUNCTUATION.iter().rfind(|mark| rest.starts_with(**mark));
                return self.fail(&match mark {
                    _ if rest.starts_with("[{") => {
                        "`[{` and `}]` are TableGen's quotes; leave them out".to_owned()
                    }
                    Some(mark) => format!("punctuation goes in backticks; write `{mark}`"),
                    None => "expected a literal in backticks, a `$variable`, a directive or an \
                             optional group"
                        .to_owned(),
                });
            }
            "attr-dict" => Syntax::AttrDict { keyword: false },
            "attr-dict-with-keyword" => Syntax::AttrDict { keyword: true },
            "prop-dict" => Syntax::PropDict,
            "operands" => all(Kind::Operand),
            "results" => all(Kind::Result),
            "regions" => all(Kind::Region),
            "successors" => all(Kind::Successor),
            "type" => match self.exact_arguments(start, name)? {
                [Element { syntax: Syntax::Ref(inner), at, is_anchor }] => {
                    Syntax::Ref(Box::new(Element {
                        syntax: Syntax::Type(self.typed(&inner)),
                        at,
                        is_anchor,
                    }))
                }
                [argument] => Syntax::Type(self.typed(&argument)),
            },
            "functional-type" => {
                let [inputs, results] = self.exact_arguments(start, name)?;
                Syntax::FunctionalType(self.typed(&inputs), self.typed(&results))
            }
            "qualified" | "ref" => {
                let [argument] = self.exact_arguments(start, name)?;
                if name == "ref" {
                    Syntax::Ref(Box::new(argument))
                } else {
                    Syntax::Qualified(Box::new(argument))
                }
            }
            "oilist" => {
                self.expect('(')?;
                let mut clauses = vec![self.elements()?];
                while self.eat('|') {
                    clauses.push(self.elements()?);
                }
                self.expect(')')?;
                Syntax::Oilist(clauses)
            }
            "custom" => {
                self.expect('<')?;
                let name = self.word(":").to_owned();
                if syn::parse_str::<syn::Path>(&name).is_err() {
                    return self
                        .fail("expected the name of a type that implements `CustomDirective`");
                }
                self.expect('>')?;
                Syntax::Custom { name, arguments: self.arguments()? }
            }
            _ => return self.unknown_directive(start, name, &DIRECTIVES),
        })
    }
}
