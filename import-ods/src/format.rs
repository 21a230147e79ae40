//! `assemblyFormat`s, which carry over as they are but for the code behind their custom directives.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use crate::importer::Importer;
use crate::layout::{WIDTH, block, doc_comment};
use crate::names::camel_case;
use crate::output::{Gaps, Section};

/// Those that the prelude has.
const OP_DIRECTIVES: [&str; 5] = [
    "DimensionList",
    "DynamicIndexList",
    "PackedOrDynamicIndexList",
    "SemiFunctionType",
    "TransformMatchDims",
];

/// A directive's name and arguments, among which brackets nest twice at most, as in `ref(type($a))`.
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    let arguments = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))*";
    Regex::new(&format!(r"custom\s*<\s*(\w+)\s*>\s*\(({arguments})\)")).expect("it is a constant")
});

/// A parameter's name in MLIR, and its Rust type.
pub(crate) type TypedName<'a> = (&'a str, &'a str);

impl Importer<'_> {
    /// The macro's argument for the format of an op.
    pub fn op_format(&mut self, format: &str) -> String {
        argument(&DIRECTIVE.replace_all(format, |found: &Captures| {
            let cpp = &found[1];
            if OP_DIRECTIVES.contains(&cpp) {
                return found[0].to_owned();
            }
            let name = self.directive(cpp);
            self.extend(&name, format!("op directive {cpp}"), |gaps| {
                let error = gaps.error(format!(
                    "implement `CustomDirective` for `{name}`, as parse{cpp} and print{cpp} do"
                ));
                let parse =
                    "fn parse(p: &mut OpParser, arguments: &mut ParseArguments) -> ParseResult";
                let print = "fn print(p: &mut OpPrinter, arguments: &PrintArguments)";
                skeleton(&format!("impl CustomDirective for {name}"), &error, &[parse, print])
            });
            format!("custom<{name}>({})", found[2].trim())
        }))
    }

    /// The same for a type or attribute with these parameters.
    pub fn params_format(&mut self, format: &str, params: &[TypedName]) -> String {
        argument(&DIRECTIVE.replace_all(format, |found: &Captures| {
            let cpp = &found[1];
            let (known, own): (Vec<_>, Vec<_>) =
                found[2].split(',').partition(|argument| argument.trim().starts_with("ref"));
            let (known, own) = (types_of(&known, params), types_of(&own, params));
            if cpp == "DimensionList" && own == ["Vec<i64>"] {
                return found[0].to_owned();
            }
            let name = self.directive(cpp);
            self.extend(&name, format!("param directive {cpp} {own:?} {known:?}"), |gaps| {
                param_directive(&name, &own, &known, &format!("parse{cpp} and print{cpp}"), gaps)
            });
            format!("custom<{name}>({})", found[2].trim())
        }))
    }

    fn directive(&mut self, cpp: &str) -> String {
        self.declare(
            format!("directive {cpp}"),
            Section::Directive,
            camel_case(cpp),
            |_, name, _| {
                let docs = doc_comment(&format!("The text of `custom<{cpp}>`"), "");
                (docs, format!("pub enum {name} {{}}"))
            },
        )
    }
}

/// The types of the variables in `arguments`.
fn types_of<'a>(arguments: &[&str], params: &[TypedName<'a>]) -> Vec<&'a str> {
    let type_of = |argument: &&str| {
        let name = argument.split_once('$')?.1.trim_end_matches([')', ' ', '\n']);
        Some(params.iter().find(|param| param.0 == name)?.1)
    };
    arguments.iter().filter_map(type_of).collect()
}

/// An impl of `ParamDirective` for `name` that is yet to be written after `model`.
pub(crate) fn param_directive(
    name: &str,
    own: &[&str],
    known: &[&str],
    model: &str,
    gaps: &mut Gaps,
) -> String {
    let tuple = |types: &[&str]| match types {
        [only] => (*only).to_owned(),
        _ => format!("({})", types.join(", ")),
    };
    let own = tuple(own);
    let (implemented, more) = match known {
        [] => (format!("ParamDirective<{own}>"), String::new()),
        _ => {
            let known = tuple(known);
            (format!("ParamDirectiveWith<{own}, {known}>"), format!(", known: {known}"))
        }
    };
    let error = gaps.error(format!("implement `{implemented}` for `{name}`, as {model} do"));
    let parse = format!("fn parse(p: &mut Parser{more}) -> ParseResult<{own}>");
    let print = format!("fn print(p: &mut Printer, values: {own}{more})");
    skeleton(&format!("impl {implemented} for {name}"), &error, &[&parse, &print])
}

/// An impl whose first method is `error`, and whose others are yet to be written too.
pub(crate) fn skeleton(head: &str, error: &str, signatures: &[&str]) -> String {
    let bodies = std::iter::once(error).chain(std::iter::repeat("todo!()"));
    let methods = signatures.iter().zip(bodies).map(|(signature, body)| block(signature, body));
    block(head, &methods.collect::<Vec<_>>().join("\n\n"))
}

/// `format = ".."`, broken between elements where it is long.
fn argument(format: &str) -> String {
    const OPENING: &str = "format = \"";
    let mut lines = vec![String::new()];
    for element in elements(format) {
        let line = lines.last_mut().expect("there is a first line");
        if line.is_empty() {
            *line = element;
        } else if OPENING.len() + line.len() + element.len() < WIDTH - 8 {
            *line += &format!(" {element}");
        } else {
            lines.push(element);
        }
    }
    let text = lines.join(&format!("\n{}", " ".repeat(OPENING.len())));
    format!("format = \"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// The words of `format`. White space within backticks or quotes belongs to its word.
fn elements(format: &str) -> Vec<String> {
    let mut elements = vec![String::new()];
    let mut quote = None;
    for letter in format.chars() {
        let element = elements.last_mut().expect("there is a first element");
        match letter {
            '\n' if quote.is_some() => element.push_str("\\n"),
            _ if quote.is_none() && letter.is_whitespace() => elements.push(String::new()),
            _ => element.push(letter),
        }
        if quote == Some(letter) {
            quote = None;
        } else if quote.is_none() && matches!(letter, '`' | '"') {
            quote = Some(letter);
        }
    }
    elements.retain(|element| !element.is_empty());
    elements
}
