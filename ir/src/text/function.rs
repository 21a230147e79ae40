//! The syntax that function-like ops share.
//!
//! Such an op has one region and the attributes `sym_name`, `function_type`, and optionally
//! `sym_visibility`, `arg_attrs` and `res_attrs`.

use super::{Argument, OpParser, OpPrinter, ParseResult};
use crate::{Attr, Dictionary, Ir, Op, OpState, Type};

const ARGUMENT_ATTRS: &str = "arg_attrs";
const RESULT_ATTRS: &str = "res_attrs";
const SIGNATURE_ATTRS: [&str; 5] =
    ["sym_name", "function_type", "sym_visibility", ARGUMENT_ATTRS, RESULT_ATTRS];

/// The argument and result types of a function-like op.
pub fn signature(ir: &Ir, op: impl Into<Op>) -> Option<(&'static [Type], &'static [Type])> {
    op.into().attr(ir, "function_type")?.as_type()?.as_function()
}

/// The attributes of the argument at `index`.
pub fn argument_attrs(ir: &Ir, op: impl Into<Op>, index: usize) -> Dictionary {
    attrs_at(op.into().attr(ir, ARGUMENT_ATTRS), index)
}

/// The attributes of the result at `index`.
pub fn result_attrs(ir: &Ir, op: impl Into<Op>, index: usize) -> Dictionary {
    attrs_at(op.into().attr(ir, RESULT_ATTRS), index)
}

fn attrs_at(list: Option<Attr>, index: usize) -> Dictionary {
    list.and_then(|list| list.as_array()?.get(index)?.as_dictionary())
        .unwrap_or_else(Dictionary::empty)
}

/// Reads `private @name(%a: i32 {attrs}) -> (i32 {attrs}) attributes {..} { body }`.
pub fn parse(parser: &mut OpParser, state: &mut OpState) -> ParseResult {
    if let Some(visibility) =
        ["public", "private", "nested"].into_iter().find(|word| parser.eat_keyword(word))
    {
        state.set_attr("sym_visibility", Attr::string(visibility));
    }
    state.set_attr("sym_name", Attr::string(&parser.parse_symbol_text()?));

    let mut named: Vec<Argument> = Vec::new();
    let mut unnamed = false;
    let inputs = parser.parse_list("(", ")", |parser| match parser.at_operand() {
        true if unnamed => Err(parser.error("expected type instead of SSA identifier")),
        true => {
            let argument = parser.parse_argument()?;
            let input = (argument.ty, argument.attrs);
            named.push(argument);
            Ok(input)
        }
        false if !named.is_empty() => Err(parser.error("expected SSA identifier")),
        false => {
            unnamed = true;
            let input = parse_type_with_attrs(parser)?;
            parser.parse_optional_location()?;
            Ok(input)
        }
    })?;
    let results = match parser.eat("->") {
        false => Vec::new(),
        true if parser.at("(") => parser.parse_list("(", ")", parse_type_with_attrs)?,
        true => vec![(parser.parse_type()?, Dictionary::empty())],
    };
    let types = |list: &[(Type, Dictionary)]| list.iter().map(|&(ty, _)| ty).collect::<Vec<_>>();
    state.set_attr(
        "function_type",
        Attr::of_type(Type::function(&types(&inputs), &types(&results))),
    );
    for (name, list) in [(ARGUMENT_ATTRS, inputs), (RESULT_ATTRS, results)] {
        if list.iter().any(|(_, attrs)| !attrs.is_empty()) {
            state.set_attr(
                name,
                Attr::array(&list.iter().map(|&(_, attrs)| attrs.into()).collect::<Vec<_>>()),
            );
        }
    }
    parser.parse_attr_dict_with_keyword(state)?;

    let (position, has_body) = (parser.position(), parser.at("{"));
    let body = parser.parse_optional_region(&named)?;
    if has_body && body.is_empty(parser.ir()) {
        return Err(parser.error_at(position, "expected non-empty function body"));
    }
    state.regions.push(body);
    Ok(())
}

fn parse_type_with_attrs(parser: &mut OpParser) -> ParseResult<(Type, Dictionary)> {
    Ok((parser.parse_type()?, parser.parse_optional_dictionary()?))
}

/// Writes what [`parse`] reads.
pub fn print(printer: &mut OpPrinter, op: impl Into<Op>) {
    let (op, ir) = (op.into(), printer.ir());
    let text_of = |name| op.attr(ir, name).and_then(|attr| attr.as_str());
    printer.write(" ");
    if let Some(visibility) = text_of("sym_visibility") {
        printer.write(visibility);
        printer.write(" ");
    }
    printer.print_symbol_name(text_of("sym_name").unwrap_or_default());

    let (inputs, results) = signature(ir, op).unwrap_or_default();
    let (body, argument_attrs) = (op.region(ir, 0), op.attr(ir, ARGUMENT_ATTRS));
    printer.write("(");
    if body.is_empty(ir) {
        print_types_with_attrs(printer, inputs, argument_attrs);
    } else {
        printer.print_list(body.arguments(ir).iter().enumerate(), |printer, (index, &argument)| {
            printer.print_argument_with_attrs(argument, attrs_at(argument_attrs, index).entries());
        });
    }
    printer.write(")");
    if let [first, rest @ ..] = results {
        let result_attrs = op.attr(ir, RESULT_ATTRS);
        let bare = rest.is_empty()
            && first.as_function().is_none()
            && attrs_at(result_attrs, 0).is_empty();
        printer.write(if bare { " -> " } else { " -> (" });
        print_types_with_attrs(printer, results, result_attrs);
        printer.write(if bare { "" } else { ")" });
    }
    printer.print_attr_dict_with_keyword(op, &SIGNATURE_ATTRS);
    if !body.is_empty(ir) {
        printer.write(" ");
        printer.print_region(body, false, true);
    }
}

fn print_types_with_attrs(printer: &mut OpPrinter, types: &[Type], attrs: Option<Attr>) {
    printer.print_list(types.iter().enumerate(), |printer, (index, &ty)| {
        printer.print_type(ty);
        printer.print_entries(" ", attrs_at(attrs, index).entries().iter().copied());
    });
}
