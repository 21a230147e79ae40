//! Payload ops and transform ops.

mod fields;
mod traits;
mod transform;
mod verify;

use std::sync::LazyLock;

use regex_lite::Regex;
pub(crate) use traits::trait_name;
pub(crate) use verify::{Check, verify_impl};

use self::fields::Field;
use crate::format::skeleton;
use crate::importer::Importer;
use crate::layout::{attribute, block, doc_comment};
use crate::names::{camel_case, op_class};
use crate::output::{Gaps, Section};
use crate::records::Record;

/// The flags that announce C++, and what takes its place.
const HOOKS: [(&str, &str); 5] = [
    ("hasVerifier", "implement `Verify`, as the C++ verifier does"),
    ("hasRegionVerifier", "implement `VerifyRegions`, as verifyRegions does"),
    ("hasFolder", "implement `Fold`, as fold does"),
    ("hasCanonicalizer", "port the canonicalizations with `#[pattern(canonicalizes)]`"),
    ("hasCanonicalizeMethod", "port the canonicalizations with `#[pattern(canonicalizes)]`"),
];

/// C++ in the record itself that only returns a constant, and the argument that says the same.
static CONSTANT_METHODS: LazyLock<[(Regex, &str); 2]> = LazyLock::new(|| {
    let regex = |pattern| Regex::new(pattern).expect("it is a constant");
    [
        (regex(r#"getDefaultDialect\(\)\s*\{\s*return\s*"(\w+)";"#), "default_dialect"),
        (regex(r#"\{\s*setNameFn\(getResult\(\),\s*"(\w+)"\);\s*\}"#), "result_name"),
    ]
});

/// An op while it is being imported.
struct Op<'a, 'g> {
    record: Record<'a>,
    /// Its name in Rust.
    name: &'g str,
    /// With those of each list in its place.
    traits: Vec<Record<'a>>,
    fields: Vec<Field<'a>>,
    /// Those of the macro, after the name and the format.
    arguments: Vec<String>,
    /// Variants of `Effect` that concern no particular value.
    effects: Vec<&'static str>,
    checks: Vec<Check>,
    impls: Vec<String>,
    gaps: &'g mut Gaps,
}

impl Op<'_, '_> {
    fn is_transform(&self) -> bool {
        self.record.dialect() == "transform"
    }

    fn has_trait(&self, name: &str) -> bool {
        self.traits.iter().any(|&written| trait_name(written) == name)
    }

    fn add_syntax_skeleton(&mut self) {
        let name = self.name;
        let error =
            self.gaps.error(format!("implement `Syntax` for `{name}`, as its parse and print do"));
        let parse = "fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult";
        let print = "fn print(&self, p: &mut OpPrinter)";
        self.impls.push(skeleton(&format!("impl Syntax for {name}"), &error, &[parse, print]));
    }

    fn add_hooks(&mut self) {
        for (_, advice) in HOOKS.iter().filter(|(flag, _)| self.record.flag(flag)) {
            self.gaps.note(*advice);
        }
        let cpp = ["extraClassDeclaration", "extraClassDefinition"]
            .map(|it| self.record.text(it))
            .concat();
        for (method, argument) in CONSTANT_METHODS.iter() {
            if let Some(found) = method.captures(&cpp) {
                self.arguments.push(format!("{argument} = {:?}", &found[1]));
            }
        }
        let declares_names = self.traits.iter().any(|written| {
            written
                .texts("alwaysOverriddenMethods")
                .iter()
                .any(|method| method.starts_with("getAsm"))
        });
        let has_name = self.arguments.iter().any(|argument| argument.starts_with("result_name"));
        if (declares_names || cpp.contains("getAsm")) && !has_name {
            self.gaps.note("implement `AsmNames`, as the getAsm methods do");
        }
    }
}

impl<'a> Importer<'a> {
    pub fn op(&mut self, record: Record<'a>) {
        let class = op_class(record.name);
        let wanted =
            camel_case(class.strip_suffix("Op").filter(|it| !it.is_empty()).unwrap_or(class));
        self.declare(format!("op {}", record.name), Section::Op, wanted, |this, name, gaps| {
            let op = Op {
                record,
                name,
                traits: traits::flatten(record),
                fields: Vec::new(),
                arguments: Vec::new(),
                effects: Vec::new(),
                checks: Vec::new(),
                impls: Vec::new(),
                gaps,
            };
            (doc_comment(record.text("summary"), record.text("description")), this.op_code(op))
        });
    }

    fn op_code(&mut self, mut op: Op<'a, '_>) -> String {
        let (record, name) = (op.record, op.name);
        let full_name = record.mlir_name();
        let mut arguments =
            vec![format!("name = {:?}", full_name.trim_start_matches("transform."))];
        if op.is_transform() {
            arguments.extend(self.transform_role(&mut op));
        }
        if record.flag("hasCustomAssemblyFormat") {
            arguments.push("custom_syntax".to_owned());
            op.add_syntax_skeleton();
        } else if !record.text("assemblyFormat").trim().is_empty() {
            arguments.push(self.op_format(record.text("assemblyFormat")));
        }
        self.add_fields(&mut op);
        self.add_traits(&mut op);
        op.add_hooks();
        arguments.append(&mut op.arguments);

        let head = attribute(if op.is_transform() { "transform_op" } else { "op" }, &arguments);
        let fields: Vec<_> = op.fields.iter().map(Field::code).collect();
        let mut parts = vec![block(&format!("{head}\npub struct {name}"), &fields.join("\n"))];
        parts.extend(verify_impl(name, &op.checks));
        parts.append(&mut op.impls);
        parts.join("\n\n")
    }
}
