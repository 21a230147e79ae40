//! `custom<Name>(..)`: hand-written pieces of a format.

use super::parse::Parsed;
use super::print::OpInFormat;
use super::{Element, Group};
use crate::{
    Attr, Block, Ir, OpParser, OpPrinter, OpState, Operand, ParseResult, Region, Type, Value,
    VerifyResult,
};

/// The parser and printer behind `custom<Name>(..)`, where `Name` is a type in scope.
///
/// ```
/// use transform_ir::prelude::*;
///
/// /// Writes an integer as `x4`.
/// struct Times;
///
/// impl CustomDirective for Times {
///     const SIGNATURES: &[&[ArgumentKind]] = &[&[ArgumentKind::Attribute]];
///
///     fn parse(p: &mut OpParser, arguments: &mut ParseArguments) -> ParseResult {
///         let count = p.parse_keyword()?.strip_prefix('x').and_then(|digits| digits.parse().ok());
///         arguments.set_attr(0, Attr::i64(count.ok_or_else(|| p.error("expected a count such as x4"))?));
///         Ok(())
///     }
///
///     fn print(p: &mut OpPrinter, arguments: &PrintArguments) {
///         write!(p, "x{}", arguments.attr(0).and_then(|count| count.as_i64()).unwrap_or(1));
///     }
/// }
///
/// #[op(name = "demo.repeat", format = "custom<Times>($count) attr-dict")]
/// struct Repeat {
///     #[attr]
///     count: i64,
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used in `custom<..>`",
    note = "write `impl CustomDirective for {Self}`"
)]
pub trait CustomDirective {
    /// The argument lists that it takes; a format that passes another does not compile. Any, if empty.
    const SIGNATURES: &'static [&'static [ArgumentKind]] = &[];

    #[doc(hidden)]
    const DIRECTIVE: Directive = Directive {
        is_next: Self::is_next,
        verify: Self::verify,
        parse: Self::parse,
        print: Self::print,
        signatures: Self::SIGNATURES,
    };

    /// Whether its text starts here. Asked only where it is the first element of an optional group.
    fn is_next(_p: &mut OpParser) -> bool {
        true
    }

    /// Reads the text and sets the arguments. Those that it does not set are absent.
    fn parse(p: &mut OpParser, arguments: &mut ParseArguments) -> ParseResult;

    /// Prints the arguments.
    fn print(p: &mut OpPrinter, arguments: &PrintArguments);

    /// Rejects arguments that its text cannot spell, which generic form and builders can make.
    fn verify(_arguments: &PrintArguments) -> VerifyResult {
        Ok(())
    }
}

/// What an argument of a custom directive is. `ref(..)` does not change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ArgumentKind {
    /// `$operand` or `operands`.
    Operands,
    /// `$attribute`.
    Attribute,
    /// `type(..)`.
    Types,
    /// `$region` or `regions`.
    Regions,
    /// `$successor` or `successors`.
    Successors,
    /// `attr-dict` or `prop-dict`.
    AttrDict,
    /// A quoted string.
    Text,
}

/// A [`CustomDirective`] as a value.
#[derive(Clone, Copy, Debug)]
pub struct Directive {
    pub(super) is_next: fn(&mut OpParser) -> bool,
    pub(super) parse: fn(&mut OpParser, &mut ParseArguments) -> ParseResult,
    pub(super) print: fn(&mut OpPrinter, &PrintArguments),
    pub(super) verify: fn(&PrintArguments) -> VerifyResult,
    signatures: &'static [&'static [ArgumentKind]],
}

impl Directive {
    /// Stands in an anchor, of which only the arguments are looked at.
    pub const ANCHOR: Directive = Directive {
        is_next: |_| false,
        parse: |_, _| Ok(()),
        print: |_, _| {},
        verify: |_| Ok(()),
        signatures: &[],
    };

    /// Whether it takes arguments of these kinds.
    pub const fn takes(&self, kinds: &[ArgumentKind]) -> bool {
        let mut signatures = self.signatures;
        while let [signature, rest @ ..] = signatures {
            if are_equal(signature, kinds) {
                return true;
            }
            signatures = rest;
        }
        self.signatures.is_empty()
    }
}

const fn are_equal(left: &[ArgumentKind], right: &[ArgumentKind]) -> bool {
    match (left, right) {
        ([a, left @ ..], [b, right @ ..]) => *a as u8 == *b as u8 && are_equal(left, right),
        _ => left.is_empty() && right.is_empty(),
    }
}

/// One argument of a custom directive.
#[derive(Debug)]
pub enum Argument {
    /// The directive parses it.
    Bound(Element),
    /// `ref(..)`: it was parsed earlier.
    Ref(Element),
    /// A quoted string.
    Text(&'static str),
}

impl Argument {
    fn element(&self) -> Option<&Element> {
        match self {
            Argument::Bound(element) | Argument::Ref(element) => Some(element),
            Argument::Text(_) => None,
        }
    }

    fn kind(&self) -> ArgumentKind {
        match self.element() {
            Some(Element::Operands(_)) => ArgumentKind::Operands,
            Some(Element::Attribute(_)) => ArgumentKind::Attribute,
            Some(Element::Types(_)) => ArgumentKind::Types,
            Some(Element::Regions(_)) => ArgumentKind::Regions,
            Some(Element::Successors(_)) => ArgumentKind::Successors,
            Some(_) => ArgumentKind::AttrDict,
            None => ArgumentKind::Text,
        }
    }
}

/// The payload of the argument at `$index`, which has to be an `Element::$kind`.
macro_rules! argument {
    ($self:ident, $index:ident, $kind:ident) => {
        match $self.arguments[$index].element() {
            Some(&Element::$kind(payload)) => payload,
            _ => panic!(
                "argument #{} of the custom directive is not of kind {}",
                $index,
                stringify!($kind)
            ),
        }
    };
}

macro_rules! shared_accessors {
    () => {
        /// How many arguments the format passes.
        pub fn count(&self) -> usize {
            self.arguments.len()
        }

        /// What the argument at `index` is, if there is one.
        pub fn kind(&self, index: usize) -> Option<ArgumentKind> {
            self.arguments.get(index).map(Argument::kind)
        }

        /// The position of the first argument of this `kind` at or after `from`.
        pub fn position(&self, kind: ArgumentKind, from: usize) -> Option<usize> {
            (from..self.count()).find(|&index| self.kind(index) == Some(kind))
        }

        /// The argument at `index`, if it is a quoted string.
        pub fn text(&self, index: usize) -> Option<&'static str> {
            match self.arguments.get(index)? {
                Argument::Text(text) => Some(text),
                _ => None,
            }
        }
    };
}

/// The arguments of a custom directive that is being parsed, by position.
///
/// The methods panic if the argument is of another kind, which [`CustomDirective::SIGNATURES`] rules out.
pub struct ParseArguments<'a> {
    pub(super) arguments: &'static [Argument],
    pub(super) parsed: &'a mut Parsed,
    pub(super) state: &'a mut OpState,
}

impl ParseArguments<'_> {
    shared_accessors!();

    /// The op so far, for the sake of an `attr-dict` argument.
    pub fn state(&mut self) -> &mut OpState {
        self.state
    }

    /// Sets an operand argument.
    pub fn set_operands(&mut self, index: usize, operands: &[Operand]) {
        self.parsed.set_operands(argument!(self, index, Operands), operands);
    }

    /// Sets an operand argument that is a list of lists: all `operands`, and how long each list is.
    pub fn set_nested_operands(&mut self, index: usize, operands: &[Operand], lengths: &[usize]) {
        self.set_operands(index, operands);
        if let Group::Field(field) = argument!(self, index, Operands) {
            self.parsed.set_nested_lengths(self.state, field, lengths);
        }
    }

    /// Sets a `type(..)` argument.
    pub fn set_types(&mut self, index: usize, types: &[Type]) {
        self.parsed.set_types(argument!(self, index, Types), types);
    }

    /// Sets an attribute argument.
    pub fn set_attr(&mut self, index: usize, value: Attr) {
        self.parsed.set_attribute(self.state, argument!(self, index, Attribute), value);
    }

    /// Adds a region to a region argument.
    pub fn add_region(&mut self, index: usize, region: Region) {
        self.parsed.add_region(argument!(self, index, Regions), region);
    }

    /// Adds a block to a successor argument.
    pub fn add_successor(&mut self, index: usize, block: Block) {
        self.parsed.add_successor(argument!(self, index, Successors), block);
    }

    /// The operands behind `ref($operand)`.
    pub fn operands(&self, index: usize) -> &[Operand] {
        self.parsed.operands(argument!(self, index, Operands))
    }

    /// The types behind `ref(type(..))`.
    pub fn types(&self, index: usize) -> &[Type] {
        self.parsed.types(argument!(self, index, Types))
    }

    /// The attribute behind `ref($attribute)`.
    pub fn attr(&self, index: usize) -> Option<Attr> {
        self.parsed.attribute(self.state, argument!(self, index, Attribute))
    }
}

/// The arguments of a custom directive that is being printed, by position.
///
/// The methods panic if the argument is of another kind, which [`CustomDirective::SIGNATURES`] rules out.
pub struct PrintArguments<'ir> {
    pub(super) arguments: &'static [Argument],
    pub(super) op: OpInFormat<'ir>,
}

impl<'ir> PrintArguments<'ir> {
    shared_accessors!();

    /// The op that is being printed.
    pub fn op(&self) -> crate::Op {
        self.op.op
    }

    /// The IR that holds it.
    pub fn ir(&self) -> &'ir Ir {
        self.op.ir
    }

    /// An operand argument.
    pub fn operands(&self, index: usize) -> &'ir [Value] {
        self.op.operands(argument!(self, index, Operands))
    }

    /// An operand argument that is a list of lists.
    pub fn nested_operands(&self, index: usize) -> Vec<&'ir [Value]> {
        self.op.nested_operands(argument!(self, index, Operands))
    }

    /// A `type(..)` argument.
    pub fn types(&self, index: usize) -> Vec<Type> {
        self.op.types(argument!(self, index, Types)).into_vec()
    }

    /// An attribute argument, or its default.
    pub fn attr(&self, index: usize) -> Option<Attr> {
        self.op.attribute(argument!(self, index, Attribute))
    }

    /// A region argument.
    pub fn regions(&self, index: usize) -> Vec<Region> {
        self.op.regions(argument!(self, index, Regions)).collect()
    }

    /// A successor argument.
    pub fn successors(&self, index: usize) -> &'ir [Block] {
        self.op.successors(argument!(self, index, Successors))
    }
}
