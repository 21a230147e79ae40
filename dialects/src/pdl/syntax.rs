//! The hand-written parts of the formats.

use transform_ir::prelude::*;

use super::Kind;

/// `{"name" = %attribute, ..}`, or nothing.
pub(super) enum OperationOpAttributes {}

impl CustomDirective for OperationOpAttributes {
    fn parse(p: &mut OpParser, arguments: &mut ParseArguments) -> ParseResult {
        let parse_entry = |p: &mut OpParser| {
            let name = Attr::string(&p.parse_string()?);
            p.expect("=")?;
            Ok((name, p.parse_operand()?))
        };
        let entries = if p.at("{") { p.parse_list("{", "}", parse_entry)? } else { Vec::new() };
        let (names, values): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        arguments.set_operands(0, &values);
        arguments.set_attr(1, Attr::array(&names));
        Ok(())
    }

    fn print(p: &mut OpPrinter, arguments: &PrintArguments) {
        let names = arguments.attr(1).and_then(|names| names.as_array()).unwrap_or_default();
        if !names.is_empty() {
            p.write(" {");
            p.print_list(names.iter().zip(arguments.operands(0)), |p, (&name, &value)| {
                p.print_attribute(name);
                p.write(" = ");
                p.print_value(value);
            });
            p.write("}");
        }
    }
}

/// `: type` for a range of nothing; otherwise the type follows from the first part.
pub(super) enum RangeType {}

impl CustomDirective for RangeType {
    fn parse(p: &mut OpParser, arguments: &mut ParseArguments) -> ParseResult {
        let ty = match arguments.types(0).first() {
            Some(&part) => Kind::of(part).map_or(part, Kind::range),
            None => p.parse_colon_type()?,
        };
        arguments.set_types(1, &[ty]);
        Ok(())
    }

    fn print(p: &mut OpPrinter, arguments: &PrintArguments) {
        if arguments.types(0).is_empty() {
            p.write(": ");
            p.print_types(&arguments.types(1));
        }
    }
}

/// `-> type` for one group of results; all results together are always a range.
pub(super) enum ResultsValueType {}

impl CustomDirective for ResultsValueType {
    fn parse(p: &mut OpParser, arguments: &mut ParseArguments) -> ParseResult {
        let ty = match arguments.attr(0) {
            Some(_) => p.expect("->").and_then(|()| p.parse_type())?,
            None => Kind::Value.range(),
        };
        arguments.set_types(1, &[ty]);
        Ok(())
    }

    fn print(p: &mut OpPrinter, arguments: &PrintArguments) {
        if arguments.attr(0).is_some() {
            p.write(" -> ");
            p.print_types(&arguments.types(1));
        }
    }
}
