//! Writes the Python functions for the transform ops, and their type stub.
//!
//! The package runs that source when it is imported, so the functions have true signatures and docstrings.
//! Each dot of an op's name is an object: `transform.structured.match` is a method of `transform.structured`.
//! An op whose name also starts others, as `transform.apply_patterns` does, is its object's `__call__`.

use std::collections::BTreeMap;

use transform_runtime::ir::def::Arity;

use crate::literal;
use crate::signature::{Field, Parameter, SIGNATURES, Signature, identifier};

/// The classes that are written in Python. They are their own stub.
const PRELUDE: &str = include_str!("prelude.pyi");
/// The stub of the classes that are written in Rust.
const CLASSES: &str = include_str!("classes.pyi");
const NOTICE: &str = "# Generated from the ops' declarations by type_stub(). Edit those.\n";

/// The text of the `.pyi` file for a package of the ops that are linked in.
///
/// ```
/// let stub = transform_python::type_stub();
/// assert!(stub.contains("def unroll(self, target: Handle, factor: int) -> None:"));
/// ```
pub fn type_stub() -> String {
    format!("{NOTICE}{PRELUDE}\n{CLASSES}{}", write(Form::Stub))
}

/// The source that the package runs. It expects the Rust classes and `_call` among its globals.
pub(crate) fn runnable() -> String {
    format!("from __future__ import annotations\n{PRELUDE}{}", write(Form::Runnable))
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Runnable,
    Stub,
}

/// The ops whose names start alike.
#[derive(Default)]
struct Namespace {
    /// The index of the op that has just this name.
    op: Option<usize>,
    members: BTreeMap<String, Namespace>,
}

fn write(form: Form) -> String {
    let mut root = Namespace::default();
    for (index, signature) in SIGNATURES.iter().enumerate() {
        let parts = signature.def.name.split('.').skip(1).map(identifier);
        parts.fold(&mut root, |outer, part| outer.members.entry(part).or_default()).op =
            Some(index);
    }
    let mut text = String::new();
    let instance = root.write_class("transform", form, &mut text);
    format!("{text}\ntransform{instance}\n")
}

impl Namespace {
    /// Writes its class after those of its members, and returns what follows the name of an instance.
    fn write_class(&self, path: &str, form: Form, text: &mut String) -> String {
        let mut body = String::new();
        for (name, member) in &self.members {
            body += &match member.op.filter(|_| member.members.is_empty()) {
                Some(op) => method(name, op, form),
                None => {
                    let instance = member.write_class(&format!("{path}.{name}"), form, text);
                    format!("\n    {name}{instance}\n")
                }
            };
        }
        body.extend(self.op.map(|op| method("__call__", op, form)));
        let docs = match self.op {
            Some(op) => describe(&SIGNATURES[op]),
            None => format!("The ops whose names start with `{path}.`."),
        };
        let class = format!("_{}", path.replace('.', "__"));
        *text += &format!("\nclass {class}:\n{}{body}", docstring(&docs, "    "));
        if form == Form::Stub { format!(": {class}") } else { format!(" = {class}()") }
    }
}

fn method(name: &str, index: usize, form: Form) -> String {
    let signature = &SIGNATURES[index];
    let declared = |is_positional: bool| {
        let chosen =
            signature.parameters.iter().filter(move |it| it.is_positional == is_positional);
        chosen.map(|parameter| declare(signature, parameter))
    };
    let options = options(signature);
    let mut keywords: Vec<String> = declared(false).collect();
    keywords.extend(options.iter().map(|it| format!("{}: {} | None = None", it.name, it.ty)));
    let mut list: Vec<String> = std::iter::once("self".into()).chain(declared(true)).collect();
    if !keywords.is_empty() {
        list.push("*".into());
    }
    list.extend(keywords);

    let head = format!("\n    def {name}({}) -> {}:\n", list.join(", "), returned(signature));
    let docs = docstring(&describe(signature), "        ");
    if form == Form::Stub {
        return head + &docs;
    }
    let fields: String = signature.parameters.iter().map(|it| format!("{}, ", it.name)).collect();
    let options: String = options.iter().map(|it| format!(", {0}={0}", it.name)).collect();
    format!("{head}{docs}        return _call({index}, ({fields}){options})\n")
}

fn declare(signature: &Signature, parameter: &Parameter) -> String {
    let def = signature.def;
    let by_arity = |arity, one: &str, many: &str| match arity {
        Arity::Variadic => format!("{many} = ()"),
        _ if parameter.is_required => one.to_owned(),
        _ => format!("{one} | None = None"),
    };
    let rest = match parameter.field {
        Field::Operand(index) => {
            by_arity(def.operands[index].arity, "Handle", "Handle | Sequence[Handle]")
        }
        Field::Attribute(index) if def.attributes[index].is_flag() => "bool = False".into(),
        Field::Attribute(index) => {
            by_arity(Arity::Single, &literal::annotation(&def.attributes[index]), "")
        }
        Field::Sizes(list) if list.packed.is_some() => "_Sizes | Handle = ()".into(),
        Field::Sizes(_) => "_Sizes = ()".into(),
        Field::Region(index) => by_arity(def.regions[index].arity, "_Body", "Sequence[_Body]"),
    };
    format!("{}: {rest}", parameter.name)
}

/// A keyword that stands for no field.
struct CallOption {
    name: &'static str,
    ty: &'static str,
    docs: &'static str,
}

fn options(signature: &Signature) -> Vec<CallOption> {
    let num_results = CallOption {
        name: "num_results",
        ty: "int",
        docs: "How many handles the result of open length has, if the op cannot tell.",
    };
    let result_types = CallOption {
        name: "result_types",
        ty: "Sequence[str | Type]",
        docs: "The types of all the results, in place of the inferred ones.",
    };
    let module = CallOption {
        name: "module",
        ty: "Module",
        docs: "The module to run on, if no handle tells.",
    };
    let all = [
        (num_results, signature.has_open_results()),
        (result_types, !signature.def.results.is_empty()),
        (module, signature.takes_module()),
    ];
    all.into_iter().filter_map(|(option, is_taken)| is_taken.then_some(option)).collect()
}

fn returned(signature: &Signature) -> String {
    if !signature.is_step() {
        return "PendingOp".into();
    }
    let result = |arity| match arity {
        Arity::Single => "Handle",
        Arity::Optional => "Handle | None",
        Arity::Variadic => "list[Handle]",
    };
    let results: Vec<&str> = signature.def.results.iter().map(|it| result(it.arity)).collect();
    match results[..] {
        [] => "None".into(),
        [only] => only.into(),
        _ => format!("tuple[{}]", results.join(", ")),
    }
}

fn describe(signature: &Signature) -> String {
    let Signature { transform, def, parameters } = signature;
    let remark = |parameter: &Parameter| match parameter.field {
        Field::Operand(index)
            if transform.consumed_fields().contains(&def.operands[index].name) =>
        {
            "Consumed.".to_owned()
        }
        Field::Attribute(index) => {
            let default = def.attributes[index].default_value();
            default.map(|value| format!("Default: `{value}`.")).unwrap_or_default()
        }
        _ => String::new(),
    };
    let arguments =
        parameters.iter().map(|it| entry(&it.name, &format!("{} {}", it.docs, remark(it))));
    let options = options(signature).into_iter().map(|it| entry(it.name, it.docs));
    let results = def.results.iter().map(|it| entry(it.name, it.docs));

    let mut text = def.docs.trim().to_owned();
    if transform.is_upstream_only() {
        text += "\n\nIt runs only in a module that has `fallback_opt`.";
    }
    let sections: [(&str, String); 2] =
        [("Args", arguments.chain(options).collect()), ("Returns", results.collect())];
    for (title, entries) in sections.into_iter().filter(|(_, entries)| !entries.is_empty()) {
        text += &format!("\n\n{title}:{entries}");
    }
    text
}

fn entry(name: &str, docs: &str) -> String {
    let words: Vec<&str> = docs.split_whitespace().collect();
    if words.is_empty() {
        format!("\n    {name}")
    } else {
        format!("\n    {name}: {}", words.join(" "))
    }
}

fn docstring(text: &str, indent: &str) -> String {
    let escaped = text.trim().replace('\\', r"\\").replace(r#"""""#, r#"\"\"\""#);
    let quoted = format!("\"\"\"{escaped}\n\"\"\"");
    quoted.lines().map(|line| format!("{indent}{line}").trim_end().to_owned() + "\n").collect()
}
