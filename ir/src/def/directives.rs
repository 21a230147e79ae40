//! The custom directives that ops of many dialects share.

use super::ArgumentKind::{Attribute, Operands, Text, Types};
use super::{ArgumentKind, CustomDirective, ParseArguments, PrintArguments};
use crate::{
    Attr, DYNAMIC, OpParser, OpPrinter, Operand, ParseResult, Type, Value, VerifyResult, ensure,
};

/// A list in which each entry is an integer or a value: `[4, %n, [8]]`.
///
/// `custom<DynamicIndexList>($values, $integers)` keeps the integers in a [`DenseI64`](super::DenseI64),
/// with [`DYNAMIC`] where a value stands. More arguments may follow: a [`DenseBool`](super::DenseBool) that
/// marks the scalable entries, written in brackets; `type($values)`, to write `%n : type`; and a string
/// that ends in `Paren`, for round brackets.
pub enum DynamicIndexList {}

/// The entries of a [`DynamicIndexList`].
#[derive(Default)]
struct IndexList {
    values: Vec<Operand>,
    types: Vec<Type>,
    integers: Vec<i64>,
    scalable: Vec<bool>,
}

impl IndexList {
    fn parse(p: &mut OpParser, (open, close): (&str, &str), with_types: bool) -> ParseResult<Self> {
        let mut list = IndexList::default();
        p.expect(open)?;
        while !p.eat(close) {
            if !list.integers.is_empty() {
                p.expect(",")?;
            }
            let is_scalable = p.eat("[");
            list.scalable.push(is_scalable);
            if p.at_operand() {
                list.values.push(p.parse_operand()?);
                list.integers.push(DYNAMIC);
                if with_types {
                    list.types.push(p.parse_colon_type()?);
                } else if p.at(":") {
                    // Older syntax had the types here. Scripts expect MLIR's two errors for it.
                    let unclosed =
                        p.error(format_args!("expected '{close}' in dynamic index list"));
                    p.ir().emit(unclosed);
                    return Err(p.op_error("expected SSA value or integer, without a type"));
                }
            } else if matches!(p.peek_byte(), b'0'..=b'9' | b'-') {
                list.integers.push(p.parse_i64()?);
            } else {
                return Err(p.error("expected SSA value or integer"));
            }
            if is_scalable {
                p.expect("]")?;
            }
        }
        Ok(list)
    }
}

fn print_value(p: &mut OpPrinter, value: Value, with_type: bool) {
    p.print_value(value);
    if with_type {
        p.write(" : ");
        p.print_value_types([value]);
    }
}

fn print_index_list(
    p: &mut OpPrinter,
    (open, close): (&str, &str),
    values: &[Value],
    integers: Option<Attr>,
    scalable: &[bool],
    with_types: bool,
) {
    let mut values = values.iter();
    let integers = integers.and_then(|attr| attr.as_i64_array()).unwrap_or_default();
    p.write(open);
    p.print_list(integers.iter().enumerate(), |p, (index, &integer)| {
        let (open, close) = if scalable.get(index) == Some(&true) { ("[", "]") } else { ("", "") };
        p.write(open);
        match if integer == DYNAMIC { values.next() } else { None } {
            Some(&value) => print_value(p, value, with_types),
            None => p.write_i64(integer),
        }
        p.write(close);
    });
    p.write(close);
}

/// Checks that the list at argument `integers` has a dynamic entry for each of the `values`.
fn verify_index_list(arguments: &PrintArguments, values: usize, integers: usize) -> VerifyResult {
    let integers =
        arguments.attr(integers).and_then(|attr| attr.as_i64_array()).unwrap_or_default();
    let expected = integers.iter().filter(|&&integer| integer == DYNAMIC).count();
    let (found, op, ir) = (arguments.operands(values).len(), arguments.op(), arguments.ir());
    ensure!(
        found == expected,
        op,
        ir,
        "expected {expected} dynamic values for its list, found {found}"
    );
    Ok(())
}

const SQUARE: (&str, &str) = ("[", "]");

fn brackets(last_text: Option<&str>) -> (&'static str, &'static str) {
    if last_text.is_some_and(|text| text.ends_with("Paren")) { ("(", ")") } else { SQUARE }
}

#[diagnostic::do_not_recommend]
impl CustomDirective for DynamicIndexList {
    const SIGNATURES: &'static [&'static [ArgumentKind]] = &[
        &[Operands, Attribute],
        &[Operands, Attribute, Attribute],
        &[Operands, Attribute, Types],
        &[Operands, Attribute, Attribute, Types],
        &[Operands, Attribute, Text],
        &[Operands, Attribute, Text, Text],
        &[Operands, Attribute, Types, Text],
    ];

    fn is_next(p: &mut OpParser) -> bool {
        p.at("[") || p.at("(")
    }

    fn verify(arguments: &PrintArguments) -> VerifyResult {
        verify_index_list(arguments, 0, 1)
    }

    fn parse(p: &mut OpParser, arguments: &mut ParseArguments) -> ParseResult {
        let (start, types) = (p.position(), arguments.position(Types, 2));
        let list =
            IndexList::parse(p, brackets(arguments.text(arguments.count() - 1)), types.is_some())?;
        arguments.set_operands(0, &list.values);
        arguments.set_attr(1, Attr::i64_array(&list.integers));
        match arguments.position(Attribute, 2) {
            Some(index) => arguments.set_attr(index, Attr::bool_array(&list.scalable)),
            None if list.scalable.contains(&true) => {
                return Err(p.error_at(start, "this list takes no scalable sizes"));
            }
            None => {}
        }
        if let Some(index) = types {
            arguments.set_types(index, &list.types);
        }
        Ok(())
    }

    fn print(p: &mut OpPrinter, arguments: &PrintArguments) {
        let scalable = arguments
            .position(Attribute, 2)
            .and_then(|index| arguments.attr(index)?.as_bool_array());
        print_index_list(
            p,
            brackets(arguments.text(arguments.count() - 1)),
            arguments.operands(0),
            arguments.attr(1),
            scalable.unwrap_or_default(),
            arguments.position(Types, 2).is_some(),
        );
    }
}

/// A [`DynamicIndexList`], or one value that holds the whole list: `*(%sizes)`.
///
/// It takes `($packed, $values, $integers)`, or `($packed, type($packed), $values, type($values), $integers)`
/// to write each value's type after it.
pub enum PackedOrDynamicIndexList {}

#[diagnostic::do_not_recommend]
impl CustomDirective for PackedOrDynamicIndexList {
    const SIGNATURES: &'static [&'static [ArgumentKind]] =
        &[&[Operands, Operands, Attribute], &[Operands, Types, Operands, Types, Attribute]];

    fn is_next(p: &mut OpParser) -> bool {
        p.at("[") || p.at("*")
    }

    fn verify(arguments: &PrintArguments) -> VerifyResult {
        let integers = arguments.count() - 1;
        let has_list = arguments
            .attr(integers)
            .and_then(|attr| attr.as_i64_array())
            .is_some_and(|list| !list.is_empty());
        let (op, ir) = (arguments.op(), arguments.ir());
        ensure!(
            arguments.operands(0).is_empty() || !has_list,
            op,
            ir,
            "takes a list or a packed handle, not both"
        );
        verify_index_list(arguments, arguments.count() / 2, integers)
    }

    fn parse(p: &mut OpParser, arguments: &mut ParseArguments) -> ParseResult {
        let with_types = arguments.count() == 5;
        let mut list = IndexList::default();
        if p.eat("*") {
            p.expect("(")?;
            arguments.set_operands(0, &[p.parse_operand()?]);
            if with_types {
                arguments.set_types(1, &[p.parse_colon_type()?]);
            }
            p.expect(")")?;
        } else {
            list = IndexList::parse(p, SQUARE, with_types)?;
        }
        arguments.set_operands(arguments.count() / 2, &list.values);
        if with_types {
            arguments.set_types(3, &list.types);
        }
        arguments.set_attr(arguments.count() - 1, Attr::i64_array(&list.integers));
        Ok(())
    }

    fn print(p: &mut OpPrinter, arguments: &PrintArguments) {
        let (count, with_types) = (arguments.count(), arguments.count() == 5);
        if let Some(&packed) = arguments.operands(0).first() {
            p.write("*(");
            print_value(p, packed, with_types);
            p.write(")");
        } else {
            print_index_list(
                p,
                SQUARE,
                arguments.operands(count / 2),
                arguments.attr(count - 1),
                &[],
                with_types,
            );
        }
    }
}

/// The type of one operand, alone if there are no results and as `(type) -> results` otherwise.
///
/// It takes `(type($operand), type($results))`. With a third argument `"false"`, the results are required.
pub enum SemiFunctionType {}

#[diagnostic::do_not_recommend]
impl CustomDirective for SemiFunctionType {
    const SIGNATURES: &'static [&'static [ArgumentKind]] =
        &[&[Types, Types], &[Types, Types, Text]];

    fn parse(p: &mut OpParser, arguments: &mut ParseArguments) -> ParseResult {
        let has_results = p.eat("(");
        if !has_results && arguments.text(2) == Some("false") {
            return Err(p.error("expected '('"));
        }
        arguments.set_types(0, &[p.parse_type()?]);
        if has_results {
            p.expect(")")?;
            p.expect("->")?;
            arguments.set_types(1, &p.parse_function_results()?);
        }
        Ok(())
    }

    fn print(p: &mut OpPrinter, arguments: &PrintArguments) {
        let (operand, results) = (arguments.types(0), arguments.types(1));
        if results.is_empty() && arguments.text(2) != Some("false") {
            p.print_types(&operand);
        } else {
            p.print_function_type(&operand, &results);
        }
    }
}

/// A choice of positions: `all`, `0, -1` or `except(0, -1)`.
///
/// It takes a [`DenseI64`](super::DenseI64) and two unit attributes: `($list, $is_inverted, $is_all)`.
pub enum TransformMatchDims {}

#[diagnostic::do_not_recommend]
impl CustomDirective for TransformMatchDims {
    const SIGNATURES: &'static [&'static [ArgumentKind]] = &[&[Attribute, Attribute, Attribute]];

    fn parse(p: &mut OpParser, arguments: &mut ParseArguments) -> ParseResult {
        let mut positions = Vec::new();
        if p.eat_keyword("all") {
            arguments.set_attr(2, Attr::unit());
        } else if p.eat_keyword("except") {
            arguments.set_attr(1, Attr::unit());
            p.expect("(")?;
            positions = p.parse_comma_separated(|p| p.parse_i64())?;
            p.expect(")")?;
        } else {
            positions = p.parse_comma_separated(|p| p.parse_i64())?;
        }
        arguments.set_attr(0, Attr::i64_array(&positions));
        Ok(())
    }

    fn print(p: &mut OpPrinter, arguments: &PrintArguments) {
        if arguments.attr(2).is_some() {
            return p.write("all");
        }
        let (open, close) = if arguments.attr(1).is_some() { ("except(", ")") } else { ("", "") };
        let positions = arguments.attr(0).and_then(|attr| attr.as_i64_array()).unwrap_or_default();
        p.write(open);
        p.print_list(positions, |p, &position| p.write_i64(position));
        p.write(close);
    }
}
