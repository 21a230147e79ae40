//! `custom<Name>(..)` in the format of a type or attribute.

use crate::{
    ArgumentKind, Attr, CustomDirective, DYNAMIC, OpParser, OpPrinter, ParseArguments, ParseResult,
    Parser, PrintArguments, Printer, VerifyResult, ensure,
};

/// The parser and printer behind `custom<Name>($a, $b)` in the format of a type or attribute.
///
/// `T` is the type of the parameter, or a tuple of them. A struct declared with `custom_syntax`
/// implements this itself, for all of its parameters.
///
/// ```
/// use transform_ir::prelude::*;
///
/// /// Writes a ratio as `3/4`, or as `3` if it is whole.
/// struct Fraction;
///
/// impl ParamDirective<(i64, i64)> for Fraction {
///     fn parse(p: &mut Parser) -> ParseResult<(i64, i64)> {
///         Ok((p.parse_i64()?, if p.eat("/") { p.parse_i64()? } else { 1 }))
///     }
///
///     fn print(p: &mut Printer, (above, below): (i64, i64)) {
///         if below == 1 { write!(p, "{above}") } else { write!(p, "{above}/{below}") }
///     }
/// }
///
/// #[attr_def(name = "demo.ratio", format = "`<` custom<Fraction>($above, $below) `>`")]
/// struct Ratio {
///     above: i64,
///     #[param(range = 1..)]
///     below: i64,
/// }
///
/// assert_eq!(Ratio::new(3, 4).to_string(), "#demo.ratio<3/4>");
/// assert!("#demo.ratio<3/0>".parse::<Attr>().is_err());
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not read and print `{T}`",
    note = "write `impl ParamDirective<{T}> for {Self}`"
)]
pub trait ParamDirective<T> {
    /// Whether its text starts here. Asked only where it may be absent.
    fn is_next(_p: &mut Parser) -> bool {
        true
    }

    /// Reads the parameters. Their constraints are checked afterwards.
    fn parse(p: &mut Parser) -> ParseResult<T>;

    /// Prints them.
    fn print(p: &mut Printer, values: T);
}

/// A [`ParamDirective`] that has `ref($a)` arguments, which it is given as `Known`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not read and print `{T}`, given `{Known}`",
    note = "write `impl ParamDirectiveWith<{T}, {Known}> for {Self}`"
)]
pub trait ParamDirectiveWith<T, Known> {
    /// Whether its text starts here. Asked only where it may be absent.
    fn is_next(_p: &mut Parser) -> bool {
        true
    }

    /// Reads the parameters. Their constraints are checked afterwards.
    fn parse(p: &mut Parser, known: Known) -> ParseResult<T>;

    /// Prints them.
    fn print(p: &mut Printer, values: T, known: Known);
}

/// A directive as a value. An expansion names the trait only here, so a missing impl is one error.
#[allow(missing_docs)]
pub struct DirectiveOf<T, Known> {
    pub is_next: fn(&mut Parser) -> bool,
    pub parse: fn(&mut Parser, Known) -> ParseResult<T>,
    pub print: fn(&mut Printer, T, Known),
}

#[allow(missing_docs)]
impl<T> DirectiveOf<T, ()> {
    pub const fn plain<D: ParamDirective<T>>() -> Self {
        DirectiveOf {
            is_next: D::is_next,
            parse: |p, ()| D::parse(p),
            print: |p, values, ()| D::print(p, values),
        }
    }
}

#[allow(missing_docs)]
impl<T, Known> DirectiveOf<T, Known> {
    pub const fn with_known<D: ParamDirectiveWith<T, Known>>() -> Self {
        DirectiveOf { is_next: D::is_next, parse: D::parse, print: D::print }
    }
}

/// `custom<DimensionList>($shape)` writes a `Vec<i64>` as `4x?x8`, or as `[]` if it is empty.
/// `?` stands for [`DYNAMIC`]. In an op's format, it does the same for a [`DenseI64`](crate::DenseI64).
pub enum DimensionList {}

impl ParamDirective<Vec<i64>> for DimensionList {
    fn is_next(p: &mut Parser) -> bool {
        at_size(p) || p.at("[")
    }

    fn parse(p: &mut Parser) -> ParseResult<Vec<i64>> {
        if p.eat("[") {
            return p.expect("]").map(|()| Vec::new());
        }
        let mut sizes = Vec::new();
        loop {
            sizes.push(if p.eat("?") { DYNAMIC } else { p.parse_size()? });
            // An `x` that no size follows is the format's own, before an element type.
            let end = p.position();
            if !(p.eat("x") && at_size(p)) {
                p.reset(end);
                return Ok(sizes);
            }
        }
    }

    fn print(p: &mut Printer, sizes: Vec<i64>) {
        if sizes.is_empty() {
            p.write("[]");
        }
        for (dim, size) in sizes.into_iter().enumerate() {
            p.write(if dim == 0 { "" } else { "x" });
            p.print_size(size);
        }
    }
}

impl CustomDirective for DimensionList {
    const SIGNATURES: &[&[ArgumentKind]] = &[&[ArgumentKind::Attribute]];

    fn is_next(p: &mut OpParser) -> bool {
        <Self as ParamDirective<_>>::is_next(p)
    }

    fn parse(p: &mut OpParser, arguments: &mut ParseArguments) -> ParseResult {
        arguments.set_attr(0, Attr::i64_array(&<Self as ParamDirective<_>>::parse(p)?));
        Ok(())
    }

    fn print(p: &mut OpPrinter, arguments: &PrintArguments) {
        let sizes = arguments.attr(0).and_then(Attr::as_i64_array).unwrap_or_default();
        <Self as ParamDirective<_>>::print(p, sizes.to_vec());
    }

    fn verify(arguments: &PrintArguments) -> VerifyResult {
        let sizes = arguments.attr(0).and_then(Attr::as_i64_array).unwrap_or_default();
        let is_size = |&size: &i64| size >= 0 || size == DYNAMIC;
        ensure!(sizes.iter().all(is_size), arguments.op(), arguments.ir(), "has a negative size");
        Ok(())
    }
}

fn at_size(p: &Parser) -> bool {
    matches!(p.peek_byte(), b'?' | b'0'..=b'9')
}
