//! The attributes and properties of an op, and the default values of any field.

use crate::constraints::quote_cpp;
use crate::cpp::{self, Condition, Expr, Kind, Scope, Term};
use crate::importer::Importer;
use crate::layout::{block, doc_comment, string};
use crate::names::{camel_case, unqualified};
use crate::ops::Check;
use crate::output::{Gaps, Section};
use crate::params::FieldType;
use crate::records::Record;

/// The Rust types that hold exactly what these records accept.
const STOCK: [(&str, &str); 30] = [
    ("UnitAttr Builtin_UnitAttr", "bool"),
    ("BoolAttr I1Attr", "Bool"),
    ("I8Attr", "i8"),
    ("I16Attr", "i16"),
    ("I32Attr", "i32"),
    ("I64Attr", "i64"),
    ("IndexAttr", "Index64"),
    ("F32Attr", "f32"),
    ("F64Attr", "f64"),
    ("StrAttr Builtin_StringAttr", "String"),
    ("SymbolNameAttr", "SymbolName"),
    ("FlatSymbolRefAttr", "Symbol"),
    ("SymbolRefAttr Builtin_SymbolRefAttr", "SymbolPath"),
    ("TypeAttr Builtin_TypeAttr", "Type"),
    ("AffineMapAttr Builtin_AffineMapAttr", "AffineMap"),
    ("IntegerSetAttr Builtin_IntegerSetAttr", "IntegerSet"),
    ("DictionaryAttr Builtin_DictionaryAttr", "Dictionary"),
    ("AnyAttr", "Attr"),
    ("TypedAttrInterface", "TypedAttr"),
    ("ArrayAttr Builtin_ArrayAttr", "Vec<Attr>"),
    ("DenseI64ArrayAttr", "DenseI64"),
    ("DenseI32ArrayAttr", "DenseI32"),
    ("DenseBoolArrayAttr", "DenseBool"),
    ("DenseI8ArrayAttr", "DenseArray<i8>"),
    ("DenseI16ArrayAttr", "DenseArray<i16>"),
    ("DenseF32ArrayAttr", "DenseArray<f32>"),
    ("DenseF64ArrayAttr", "DenseArray<f64>"),
    ("StrArrayAttr", "Vec<String>"),
    ("TypeArrayAttr", "Vec<Type>"),
    ("DictArrayAttr", "Vec<Dictionary>"),
];

/// The Rust types that hold more than the records of these classes accept.
const WIDER: [(&str, &str); 6] = [
    ("TypeAttrBase", "Type"),
    ("StringBasedAttr", "String"),
    ("ArrayAttrBase", "Vec<Attr>"),
    ("DictionaryAttrBase", "Dictionary"),
    ("SymbolRefAttrBase", "SymbolPath"),
    ("ElementsAttrBase", "TypedAttr"),
];

/// Constraints that `#[attr(..)]` has an option for, by their class. `N` is their number.
const BOUNDS: [(&str, &str); 9] = [
    ("IntNonNegative", "range = 0.."),
    ("IntPositive", "range = 1.."),
    ("IntMinValue", "range = N.."),
    ("IntMaxValue", "range = ..=N"),
    ("DenseArrayNonNegative", "range = 0.."),
    ("DenseArrayStrictlyPositive", "range = 1.."),
    ("ArrayCount DenseArrayCount", "len = N"),
    ("ArrayMinCount", "len = N.."),
    ("ArrayMaxCount", "len = ..=N"),
];

fn look_up(table: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    table.iter().find(|(names, _)| names.split(' ').any(|it| it == name)).map(|entry| entry.1)
}

/// The C++ integer `number`, as C++ converts it to the integers in the type `rust`.
fn integer_literal(number: &str, rust: &str) -> Option<String> {
    let value = match number.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16).ok()?,
        None => number.parse().ok()?,
    };
    let element = rust.rsplit('<').next()?.trim_end_matches('>');
    let converted: i128 = match element {
        "i8" => (value as i8).into(),
        "i16" => (value as i16).into(),
        "i32" | "DenseI32" => (value as i32).into(),
        "u8" => (value as u8).into(),
        "u16" => (value as u16).into(),
        "u32" => (value as u32).into(),
        "u64" => (value as u64).into(),
        _ => (value as i64).into(),
    };
    Some(if converted == value { number.to_owned() } else { converted.to_string() })
}

/// An `#[attr]` field.
pub(crate) struct Attribute {
    pub ty: String,
    pub options: Vec<String>,
    /// What its type and options leave for the op's verifier.
    pub checks: Vec<Check>,
}

impl<'a> Importer<'a> {
    /// The field for the attribute `name`, which `constraint` describes.
    pub fn attribute(&mut self, constraint: Record<'a>, name: &str, gaps: &mut Gaps) -> Attribute {
        let layers: Vec<Record> = constraint.chain("baseAttr").collect();
        // A stock attribute may itself be a layer over another.
        let stock = layers.iter().position(|layer| look_up(&STOCK, layer.name).is_some());
        let depth = stock.unwrap_or(layers.len() - 1);
        let base = layers[depth];
        let (mut ty, is_exact) = self.attribute_type(base);
        let mut unchecked = if is_exact { Vec::new() } else { vec![base] };
        let mut options: Vec<String> = Vec::new();
        for bound in layers[..depth].iter().flat_map(|layer| layer.defs("attrConstraints")) {
            // The macro would refuse a default that is outside its own bounds, which ODS lets through.
            let is_unusable = |option: &String| {
                options.iter().any(|other| other[..3] == option[..3])
                    || (option.starts_with("len") && constraint.text("defaultValue") == "{}")
            };
            match self.bound(bound).filter(|option| !is_unusable(option)) {
                Some(option) => options.push(option),
                None => unchecked.push(bound),
            }
        }
        match constraint.text("defaultValue") {
            _ if ty.rust == "bool" => {}
            "" if constraint.flag("isOptional") => ty.rust = format!("Option<{}>", ty.rust),
            "" => {}
            default => {
                let mut default = self.default(default, &ty, name, gaps);
                if let Some(case) = default.strip_prefix("default = ")
                    && base.def("enum").is_some_and(|info| !self.is_stored_as(info, base))
                {
                    default = format!("default = {}::new({case})", ty.rust);
                }
                options.push(default);
                options.extend(constraint.flag("isOptional").then(|| "optional".to_owned()));
            }
        }
        let checks = unchecked.into_iter().map(|part| self.attribute_check(part, name)).collect();
        Attribute { ty: ty.rust, options, checks }
    }

    /// The Rust type for an attribute with no layers, and whether it holds nothing more.
    fn attribute_type(&mut self, base: Record<'a>) -> (FieldType<'a>, bool) {
        let mut ty = FieldType::default();
        let element = base.def("elementAttr").filter(|it| it.def("elementAttr").is_none());
        let mut is_exact = true;
        if let Some(rust) = look_up(&STOCK, base.name) {
            ty.rust = rust.to_owned();
        } else if base.is_a("EnumInfo") {
            (ty.rust, ty.info) = (self.enumeration(base), Some(base));
        } else if base.is_a("AttrDef") && base.dialect() != "builtin" {
            (ty.rust, ty.info) = (self.definition(base), base.def("enum"));
        } else if let Some((item, true)) = element.map(|element| self.attribute_type(element))
            && !["bool", "DenseI64", "DenseI32", "DenseBool"].contains(&item.rust.as_str())
        {
            ty.rust = format!("Vec<{}>", item.rust);
        } else if let Some(rust) = self.typed_number(base) {
            ty.rust = rust;
        } else {
            let wider = WIDER.iter().find(|(class, _)| base.is_a(class));
            (ty.rust, is_exact) = (wider.map_or("Attr", |entry| entry.1).to_owned(), false);
        }
        (ty, is_exact)
    }

    /// A type for a number whose own type a format leaves out, such as `UI32Attr`.
    fn typed_number(&mut self, base: Record<'a>) -> Option<String> {
        let is_number =
            ["IntegerAttr", "FloatAttr"].contains(&unqualified(base.text("storageType")));
        let value_type = base.def("valueType").filter(|_| is_number)?;
        let signedness = ["SI", "UI"].into_iter().position(|class| value_type.is_a(class));
        let ty = match signedness.map(|position| ["Signed", "Unsigned"][position]) {
            Some(sign) => {
                let width = value_type.integer("bitwidth");
                format!(
                    "Type::new(TypeKind::Integer {{ width: {width}, signedness: Signedness::{sign} }})"
                )
            }
            None => self.term(value_type.text("builderCall"), &Scope::default())?.code,
        };
        let accepts =
            self.condition(&self.predicate(base, true), &Scope::of(Term::new("attr", Kind::Attr)))?;
        let summary = base.text("summary");
        let key = format!("number {ty} {}", accepts.flat());
        Some(self.declare(key, Section::Constraint, camel_case(base.title()), |_, name, _| {
            let members = [
                "const FIRST_BYTE: u8 = b'0';".to_owned(),
                block("fn describe() -> String", &format!("{}.into()", string(summary))),
                block(
                    "fn from_attr(attr: Attr) -> Option<Self>",
                    &format!(
                        "let is_valid = {};\nis_valid.then_some(Self(attr))",
                        accepts.lines(72)
                    ),
                ),
                block("fn to_attr(&self) -> Attr", "self.0"),
                block("fn is_next(p: &mut Parser) -> bool", "p.at_number()"),
                block(
                    "fn parse(p: &mut Parser) -> ParseResult<Attr>",
                    &format!("let ty = {ty};\np.parse_attribute_of_type(ty)"),
                ),
                block(
                    "fn print(p: &mut Printer, attr: Attr)",
                    "p.print_attribute_without_type(attr);",
                ),
            ];
            let implementation =
                block(&format!("impl AttrValue for {name}"), &members.join("\n\n"));
            let derive = "#[derive(Clone, Copy, Debug, PartialEq, Eq)]";
            (
                doc_comment(summary, ""),
                format!("{derive}\npub struct {name}(pub Attr);\n\n{implementation}"),
            )
        }))
    }

    /// The option that says what `bound` does.
    fn bound(&self, bound: Record) -> Option<String> {
        let option = look_up(&BOUNDS, bound.title())?;
        if !option.contains('N') {
            return Some(option.to_owned());
        }
        match cpp::parse(&self.predicate(bound, false))? {
            Expr::Compare(_, sides) => match sides[1] {
                Expr::Number(number) => Some(option.replace('N', number)),
                _ => None,
            },
            _ => None,
        }
    }

    /// The check that the attribute `name` meets `constraint`, through a function that ops can share.
    fn attribute_check(&mut self, constraint: Record<'a>, name: &str) -> Check {
        let predicate = self.predicate(constraint, true);
        let summary = constraint.text("summary");
        let wanted = format!("is_{}", heck::AsSnakeCase(camel_case(constraint.title())));
        let key = format!("attribute {predicate}");
        let function = self.declare(key, Section::Constraint, wanted, |this, function, gaps| {
            let body = match this.condition(&predicate, &Scope::of(Term::new("attr", Kind::Attr))) {
                Some(condition) => condition.lines(92),
                None => {
                    let cpp = quote_cpp(&predicate);
                    gaps.error(format!(
                        "implement `{function}`, which `Verify` calls, as {cpp} does"
                    ))
                }
            };
            let docs = doc_comment(&format!("Accepts: {summary}"), "");
            (docs, block(&format!("fn {function}(attr: Attr) -> bool"), &body))
        });
        let condition = Condition::of(format!("op.attr(ir, {name:?}).is_none_or({function})"));
        Check::that(
            condition,
            format!("attribute '{name}' failed to satisfy constraint: {summary}"),
        )
    }

    /// The field for a property, which is held as an attribute here.
    pub fn property(&mut self, property: Record<'a>, name: &str, gaps: &mut Gaps) -> Attribute {
        let mut ty = self.field_type(property.text("interfaceType"));
        let is_flag = property.chain("baseProperty").any(|it| it.is_a("_cls_UnitProp"));
        if ty.rust == "bool" && !is_flag {
            ty.rust = "Bool".to_owned();
        }
        // An op's integers are signless, so the top half of a narrow one needs a wider type.
        ty.rust = ty.rust.replace("u8", "u32").replace("u16", "u32");
        let default = Some(property.text("defaultValue"))
            .filter(|default| !default.is_empty() && !is_flag && !ty.rust.starts_with("Option<"));
        let options = default.map(|default| self.default(default, &ty, name, gaps));
        if !matches!(self.predicate(property, false).as_str(), "true") {
            gaps.note(format!("implement `Verify` for the predicate of the property `{name}`"));
        }
        Attribute { ty: ty.rust, options: options.into_iter().collect(), checks: Vec::new() }
    }

    /// The option that gives the field `name` the default that `cpp` spells.
    pub fn default(
        &mut self,
        cpp: &str,
        ty: &FieldType<'a>,
        name: &str,
        gaps: &mut Gaps,
    ) -> String {
        let value = match cpp::parse(cpp) {
            Some(Expr::List(items)) if items.is_empty() && ty.rust == "Dictionary" => {
                Some("Dictionary::empty()".to_owned())
            }
            Some(Expr::List(items)) if items.is_empty() => return "default".to_owned(),
            _ if ty.rust == "Type" => {
                self.term(cpp, &Scope::default()).filter(|it| !it.is_optional).map(|it| it.code)
            }
            parsed => parsed.and_then(|value| self.literal(&value, ty)),
        };
        let value = value.unwrap_or_else(|| {
            gaps.error(format!("give `{name}` the `default` that {} is", quote_cpp(cpp)))
        });
        format!("default = {value}")
    }

    fn literal(&mut self, value: &Expr, ty: &FieldType<'a>) -> Option<String> {
        let rust = ty.rust.as_str();
        Some(match *value {
            Expr::Name(path) if ty.info.is_some() => self.enum_case(ty.info?, unqualified(path))?,
            Expr::Name(flag @ ("true" | "false")) => flag.to_owned(),
            Expr::Name(path) if path.ends_with("ShapedType::kDynamic") => "DYNAMIC".to_owned(),
            Expr::Number(number @ ("0" | "1")) if rust.eq_ignore_ascii_case("bool") => {
                (number == "1").to_string()
            }
            Expr::Number(number) if rust.contains("f32") || rust.contains("f64") => {
                format!("{:?}", number.parse::<f64>().ok()?)
            }
            Expr::Number(number) if rust.contains(['i', 'u', 'I']) && !rust.contains("Attr") => {
                integer_literal(number, rust)?
            }
            // As in `BoolAttr::get($_ctxt, true)`.
            Expr::Call(ref call) if call.path.ends_with("Attr::get") && !rust.contains("Attr") => {
                return self.literal(call.arguments.last()?, ty);
            }
            Expr::Text(text) => format!("{text:?}"),
            Expr::List(ref items) => {
                let items = items.iter().map(|item| self.literal(item, ty));
                format!("[{}]", items.collect::<Option<Vec<_>>>()?.join(", "))
            }
            _ => return None,
        })
    }
}
