//! `TypeDef`s and `AttrDef`s, and the Rust types for the C++ types of their parameters.

use heck::ToSnakeCase;

use crate::constraints::quote_cpp;
use crate::cpp::{Condition, Kind, Term, is_type_class};
use crate::format::{param_directive, skeleton};
use crate::importer::{Importer, linked};
use crate::layout::{self, attribute, block, doc_comment};
use crate::names::{Names, camel_case, unqualified};
use crate::ops::{Check, verify_impl};
use crate::output::{Gaps, Section};
use crate::records::{Argument, Record};

/// The Rust types for the C++ types that need no declaration.
const PLAIN: [(&str, &str); 18] = [
    ("bool", "bool"),
    ("int8_t", "i8"),
    ("int16_t", "i16"),
    ("int int32_t", "i32"),
    ("int64_t long", "i64"),
    ("uint8_t", "u8"),
    ("uint16_t", "u16"),
    ("unsigned uint32_t", "u32"),
    ("uint64_t size_t", "u64"),
    ("float", "f32"),
    ("double", "f64"),
    ("StringRef string StringAttr", "String"),
    ("Type TypeAttr", "Type"),
    ("Attribute", "Attr"),
    ("BoolAttr", "bool"),
    ("AffineMap AffineMapAttr", "AffineMap"),
    ("FlatSymbolRefAttr", "Symbol"),
    ("DenseI64ArrayAttr", "DenseI64"),
];

/// The Rust type of a parameter or property, with what it leaves unsaid.
#[derive(Default)]
pub(crate) struct FieldType<'a> {
    pub rust: String,
    /// The constraint on the types in it.
    constraint: Option<String>,
    /// The C++ class that the attributes in it have to be of.
    attribute_class: Option<&'a str>,
    /// The enum that it is.
    pub info: Option<Record<'a>>,
}

/// The `T` of `Name<T>`, if `Name` is one of `templates`.
fn template_argument<'a>(cpp: &'a str, templates: &[&str]) -> Option<&'a str> {
    let (name, rest) = cpp.split_once('<')?;
    templates.contains(&unqualified(name)).then_some(rest.strip_suffix('>')?)
}

fn cpp_type<'a>(param: &Argument<'a>) -> &'a str {
    param.record.map_or(param.text, |record| record.text("cppType"))
}

fn plain(cpp: &str) -> Option<&'static str> {
    let class = unqualified(cpp);
    PLAIN.iter().find(|(classes, _)| classes.split(' ').any(|it| it == class)).map(|entry| entry.1)
}

/// One parameter, as a field.
struct Param<'a> {
    name: &'a str,
    ty: String,
    code: String,
    check: Option<Check>,
}

impl<'a> Importer<'a> {
    /// The Rust name of a `TypeDef` or `AttrDef`.
    pub fn definition(&mut self, def: Record<'a>) -> String {
        if let Some(path) = self.linked_path(def) {
            return path;
        }
        if let Some(info) = def.def("enum").filter(|&info| self.is_stored_as(info, def)) {
            return self.enumeration(info);
        }
        let section = if def.is_a("TypeDef") { Section::Type } else { Section::Attribute };
        let wanted = camel_case(def.text("cppClassName"));
        self.declare(format!("def {}", def.name), section, wanted, |this, name, gaps| {
            let docs = doc_comment(def.text("summary"), def.text("description"));
            (docs, this.definition_code(def, name, gaps))
        })
    }

    /// Whether the Rust enum for `info` is the attribute `def` itself.
    pub fn is_stored_as(&self, info: Record, def: Record) -> bool {
        self.enum_attributes.get(info.name).is_some_and(|own| own.name == def.name)
    }

    fn definition_code(&mut self, def: Record<'a>, name: &str, gaps: &mut Gaps) -> String {
        let mut names = Names::default();
        let written = def.arguments("parameters");
        let params: Vec<_> = written.iter().map(|it| self.param(it, &mut names, gaps)).collect();
        let typed: Vec<_> = params.iter().map(|param| (param.name, param.ty.as_str())).collect();
        let mut arguments = vec![format!("name = {:?}", def.mlir_name())];
        let mut impls = Vec::new();
        if def.flag("hasCustomAssemblyFormat") {
            arguments.push("custom_syntax".to_owned());
            let types: Vec<_> = typed.iter().map(|param| param.1).collect();
            impls.push(param_directive(name, &types, &[], "its parse and print", gaps));
        } else if !def.text("assemblyFormat").trim().is_empty() {
            arguments.push(self.params_format(def.text("assemblyFormat"), &typed));
        }
        if def.flag("genMnemonicAlias") {
            arguments.push(format!("alias = {:?}", def.text("mnemonic").replace('.', "_")));
        }
        let is_type = def.is_a("TypeDef");
        if is_type && !def.text("summary").trim().is_empty() {
            arguments.push(format!("description = {}", layout::string(def.text("summary"))));
        }
        arguments.extend(traits(def, gaps));
        if def.flag("genVerifyDecl") {
            gaps.note("implement `Verify`, as the C++ verifier does");
        }
        let head = attribute(if is_type { "type_def" } else { "attr_def" }, &arguments);
        let fields: Vec<_> = params.iter().map(|param| param.code.as_str()).collect();
        let declaration = match fields[..] {
            [] => format!("{head}\npub struct {name};"),
            _ => block(&format!("{head}\npub struct {name}"), &fields.join("\n")),
        };
        let checks: Vec<_> = params.into_iter().filter_map(|param| param.check).collect();
        impls.extend(verify_impl(name, &checks));
        [vec![declaration], impls].concat().join("\n\n")
    }

    fn param(&mut self, param: &Argument<'a>, names: &mut Names, gaps: &mut Gaps) -> Param<'a> {
        let (name, ident) = (param.name, names.field(param.name));
        let text = |field| param.record.map_or("", |record| record.text(field));
        let is_a = |class| param.record.is_some_and(|record| record.is_a(class));
        let mut ty = self.field_type(cpp_type(param));
        if let Some(constraint) =
            param.record.filter(|it| it.is_a("TypeConstraint") && ty.rust == "Type")
        {
            ty.constraint = Some(self.type_constraint(constraint));
        }
        let mut options = Vec::new();
        options
            .extend((ident.trim_start_matches("r#") != name).then(|| format!("name = {name:?}")));
        let is_list = ty.rust.starts_with("Vec<");
        if is_a("AttributeSelfTypeParameter") {
            options.push("self_type".to_owned());
        }
        match text("defaultValue") {
            "" => {}
            default if is_a("AttributeSelfTypeParameter") => {
                let applies = ty.rust == "Type" && ty.constraint.is_none();
                options.extend(applies.then(|| self.default(default, &ty, name, gaps)));
            }
            _ if ty.rust.starts_with("Option<") => {}
            // The default that C++ constructs is null for a type or attribute, which stands for none.
            default if default.ends_with("()") && (is_a("OptionalParameter") || is_list) => {
                match is_list || ty.rust.starts_with(['b', 'i', 'u', 'f']) {
                    true => options.push("default".to_owned()),
                    false => ty.rust = format!("Option<{}>", ty.rust),
                }
            }
            default => options.push(self.default(default, &ty, name, gaps)),
        }
        options.extend(ty.constraint.iter().map(|constraint| format!("constraint = {constraint}")));
        let has_own_text = !text("parser").is_empty() || !text("printer").is_empty();
        if has_own_text && ty.info.is_none() && !is_a("StringRefParameter") {
            gaps.note(format!(
                "`{name}` has a C++ parser or printer, which a `ParamDirective` can follow"
            ));
        }
        let check = ty.attribute_class.and_then(|class| {
            let value = format!("self.{ident}()");
            let subject = match ty.rust.as_str() {
                "Attr" => Term::new(value, Kind::Attr),
                _ => Term::new("item", Kind::Attr),
            };
            let mut condition = self.is_of_class(&subject, class)?;
            if ty.rust != "Attr" {
                let test = condition.flat();
                condition = Condition::of(format!("self.{ident}().into_iter().all(|item| {test})"));
            }
            Some(Check::that(
                condition,
                format!("parameter '{name}' must be {}", unqualified(class)),
            ))
        });
        let marker = if options.is_empty() { String::new() } else { attribute("param", &options) };
        let docs =
            if is_a("AttrOrTypeParameter") && ty.info.is_none() { text("summary") } else { "" };
        Param { name, code: layout::field(docs, &marker, &ident, &ty.rust), ty: ty.rust, check }
    }

    /// The Rust type for a C++ type. One that it cannot tell is declared, for the user to complete.
    pub fn field_type(&mut self, cpp: &'a str) -> FieldType<'a> {
        const MAX_LENGTH: usize = 256;
        let cpp = cpp.trim().trim_start_matches("const ").trim_end_matches(['&', ' ']);
        let wrappers =
            [("Vec", &["ArrayRef", "SmallVector", "vector"][..]), ("Option", &["optional"])];
        for (rust, templates) in wrappers {
            if let Some(inner) =
                template_argument(cpp, templates).filter(|_| cpp.len() < MAX_LENGTH)
            {
                let inner = self.field_type(inner);
                let item = if inner.rust == "bool" { "Bool" } else { &inner.rust };
                return FieldType { rust: format!("{rust}<{item}>"), ..inner };
            }
        }
        let named = |rust: String| FieldType { rust, ..FieldType::default() };
        if let Some(info) = self.cpp_class("EnumInfo", cpp) {
            return FieldType { info: Some(info), ..named(self.enumeration(info)) };
        } else if let Some(def) = self.cpp_class("AttrOrTypeDef", cpp) {
            let info = def.def("enum").filter(|&info| self.is_stored_as(info, def));
            return FieldType { info, ..named(self.definition(def)) };
        } else if let Some(rust) = plain(cpp) {
            return named(rust.to_owned());
        } else if let Some(accepts) = self.is_of_class(&Term::new("ty", Kind::Type), cpp) {
            let constraint = Some(self.class_constraint(unqualified(cpp), &accepts));
            return FieldType { constraint, ..named("Type".to_owned()) };
        } else if self.is_of_class(&Term::new("attr", Kind::Attr), cpp).is_some() {
            return FieldType { attribute_class: Some(cpp), ..named("Attr".to_owned()) };
        }
        named(self.unknown_value(cpp))
    }

    /// A type that is to hold what the C++ type `cpp` does.
    fn unknown_value(&mut self, cpp: &str) -> String {
        let wanted = camel_case(unqualified(cpp));
        self.declare(format!("value {cpp}"), Section::Constraint, wanted, |_, name, gaps| {
            let cpp = quote_cpp(cpp);
            let error =
                gaps.error(format!("implement `AttrValue` for `{name}`, which stands for {cpp}"));
            let methods = [
                "fn from_attr(attr: Attr) -> Option<Self>",
                "fn to_attr(&self) -> Attr",
                "fn describe() -> String",
            ];
            let implementation = skeleton(&format!("impl AttrValue for {name}"), &error, &methods);
            let code = format!("pub struct {name}(pub Attr);\n\n{implementation}");
            (doc_comment(&format!("Stands for {cpp}"), ""), code)
        })
    }

    /// The accessor that C++ calls `get{name}`, if it returns a type, an attribute or an integer.
    pub fn accessor(&self, def: Record<'a>, name: &str) -> Option<(String, Kind)> {
        // A type that is not imported has the fields that we gave it, whatever ODS calls them.
        if linked(def).is_some() {
            return None;
        }
        let params = def.arguments("parameters");
        let param =
            params.iter().find(|param| param.name.to_snake_case() == name.to_snake_case())?;
        let is_optional = param.record.is_some_and(|record| record.is_a("OptionalParameter"));
        let cpp = cpp_type(param);
        let is_type = is_type_class(unqualified(cpp)) && self.cpp_class("TypeDef", cpp).is_none();
        let rust = if is_type { Some("Type") } else { plain(cpp) };
        let kind = match rust.filter(|_| !is_optional)? {
            "Type" => Kind::Type,
            "Attr" => Kind::Attr,
            rust if rust.starts_with(['i', 'u']) => Kind::Number(rust),
            _ => return None,
        };
        Some((Names::default().field(param.name), kind))
    }
}

/// The macro's arguments for the traits of a type or attribute. Those that have none are noted.
fn traits(def: Record, gaps: &mut Gaps) -> Vec<String> {
    let mut arguments = Vec::new();
    for written in def.defs("traits") {
        let (held, item) = match crate::ops::trait_name(written) {
            "TransformHandleTypeInterface" => ("ops", "Op"),
            "TransformValueHandleTypeInterface" => ("values", "Value"),
            "TransformParamTypeInterface" => ("params", "Attr"),
            "TypedAttr" => continue,
            other => {
                gaps.note(format!("`{other}` is not carried over"));
                continue;
            }
        };
        arguments.push(format!("holds = {held}"));
        gaps.note(format!("implement `CheckPayload<{item}>`, as checkPayload does"));
    }
    arguments
}
