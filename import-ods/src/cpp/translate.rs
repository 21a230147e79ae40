//! Turns a C++ expression into a Rust one, or gives up.

use super::parse::Call;
use super::{Condition, Expr, Kind, Scope, Term, parse, tables};
use crate::constraints::ACCEPTS;
use crate::importer::Importer;
use crate::layout::doc_comment;
use crate::names::{Names, unqualified};
use crate::output::Section;
use crate::records::{Argument, Record};

/// A lambda's argument is written out at each use, so nested ones could multiply the length.
const MAX_TERM_LENGTH: usize = 4096;

/// The class that `path` names, unless that is in another namespace than MLIR's own.
fn builtin(path: &str) -> Option<&str> {
    let path = path.trim_start_matches(':');
    let class = path.strip_prefix("mlir::").unwrap_or(path);
    (!class.contains("::")).then_some(class)
}

fn is_quantized(path: &str) -> bool {
    path.ends_with("quant::QuantizedType")
}

/// `template` of `subject`, which fails where that is `None`.
fn test_of(subject: &Term, template: &str) -> Condition {
    if template.is_empty() {
        return Condition::TRUE;
    }
    if subject.is_optional {
        let test = template.replace('@', "it");
        return Condition::of(format!("{}.is_some_and(|it| {test})", subject.code));
    }
    let one = |test: &str| Condition::of(test.replace('@', &subject.code));
    // Within a closure or a macro, the operators are not at the top.
    if template.contains("(|") || template.starts_with("matches!") {
        return one(template);
    }
    Condition::any(template.split(" || ").map(|tests| Condition::all(tests.split(" && ").map(one))))
}

/// `template` of `subject`, which is `None` where that is.
fn get(subject: &Term, (template, kind, is_optional): (&str, Kind, bool)) -> Term {
    if !subject.is_optional || template == "@" {
        let term = Term::new(template.replace('@', &subject.code), kind);
        return Term { is_optional: is_optional || subject.is_optional, ..term };
    }
    let adapter = if is_optional { "and_then" } else { "map" };
    Term::optional(
        format!("{}.{adapter}(|it| {})", subject.code, template.replace('@', "it")),
        kind,
    )
}

fn compare(operator: &str, left: &Term, right: &Term) -> Option<Condition> {
    let numbers = [left, right].map(|term| term.code.parse::<i64>());
    if let [Ok(left), Ok(right)] = numbers {
        // Counts of operands are lower bounds, so only "more than" can be known.
        return (operator == ">" && left > right).then_some(Condition::TRUE);
    }
    let is_number = matches!(left.kind, Kind::Number(_));
    if left.kind != right.kind && !(is_number && right.kind == Kind::Literal) {
        return None;
    }
    let is_equality = matches!(operator, "==" | "!=");
    Some(Condition::of(match (left.is_optional, right.is_optional) {
        _ if !is_equality && (!is_number || right.is_optional) => return None,
        (false, false) => format!("{} {operator} {}", left.code, right.code),
        _ if is_equality => format!("{} {operator} {}", left.as_option(), right.as_option()),
        _ => format!("{}.is_some_and(|n| n {operator} {})", left.code, right.code),
    }))
}

impl<'a> Importer<'a> {
    /// The Rust for C++ of type `bool`.
    pub fn condition(&mut self, cpp: &str, scope: &Scope) -> Option<Condition> {
        self.as_condition(&parse(cpp)?, scope)
    }

    /// The Rust for C++ of any other type.
    pub fn term(&mut self, cpp: &str, scope: &Scope) -> Option<Term> {
        self.as_term(&parse(cpp)?, scope)
    }

    fn as_condition(&mut self, expr: &Expr, scope: &Scope) -> Option<Condition> {
        let mut each = |parts: &[Expr]| -> Option<Vec<_>> {
            parts.iter().map(|part| self.as_condition(part, scope)).collect()
        };
        match expr {
            Expr::All(parts) => each(parts).map(Condition::all),
            Expr::Any(parts) => each(parts).map(Condition::any),
            Expr::Not(inner) => Some(Condition::Not(Box::new(self.as_condition(inner, scope)?))),
            Expr::Name("true") => Some(Condition::TRUE),
            Expr::Name("false") => Some(Condition::any([])),
            // No type or attribute is null.
            Expr::Name(name) => {
                scope.get(name).filter(|it| !it.is_optional).map(|_| Condition::TRUE)
            }
            Expr::Compare(operator, sides) => {
                let mut sides = [self.as_term(&sides[0], scope)?, self.as_term(&sides[1], scope)?];
                if matches!(*operator, "==" | "!=") {
                    // `a == b && b == a`, which ODS makes of a list, is then one test.
                    sides.sort_by_key(|side| (side.kind == Kind::Literal, side.code.clone()));
                }
                compare(operator, &sides[0], &sides[1])
            }
            Expr::Apply(parts) => {
                let [Expr::Lambda(parameter, body), argument] = &**parts else { return None };
                let inner = scope.clone().with(parameter, self.as_term(argument, scope)?);
                self.as_condition(body, &inner)
            }
            Expr::Call(call) => self.call_condition(call, scope),
            _ => None,
        }
    }

    fn call_condition(&mut self, call: &Call, scope: &Scope) -> Option<Condition> {
        let subject = self.as_term(call.receiver.as_ref().or(call.arguments.first())?, scope)?;
        let arguments = &call.arguments[usize::from(call.receiver.is_none())..];
        match (unqualified(call.path), &call.classes[..], arguments) {
            ("isa" | "isa_and_nonnull" | "isa_and_present", classes, []) => {
                let tests = classes.iter().map(|class| self.is_of_class(&subject, class));
                tests.collect::<Option<Vec<_>>>().map(Condition::any)
            }
            (ACCEPTS, [record], []) if subject.kind == Kind::Type => {
                let name = self.type_constraint(self.records.get(record)?);
                Some(test_of(&subject, &format!("{name}::accepts(@)")))
            }
            ("hasTrait", [class], []) if unqualified(class) == "ValueSemantics" => {
                Some(test_of(&subject, "@.is_tensor() || @.is_vector()"))
            }
            ("is_contained", [], [Expr::Name("true")]) if subject.kind == Kind::Flags => {
                Some(test_of(&subject, "@.contains(&true)"))
            }
            ("is_contained", [], [item])
                if subject.kind == Kind::Numbers && !subject.is_optional =>
            {
                let item =
                    self.as_term(item, scope).filter(|it| matches!(it.kind, Kind::Number(_)))?;
                Some(test_of(&item, &format!("{}.contains(&@)", subject.code)))
            }
            (quantifier @ ("all_of" | "any_of"), [], [Expr::Lambda(parameter, body)]) => {
                self.quantified(&quantifier[..3], &subject, parameter, body, scope)
            }
            (method, [], [] | [Expr::Number(_)]) if call.receiver.is_some() => {
                self.builtin_class(&subject)?;
                let template = tables::test(subject.kind, method, arguments.len())?;
                let argument = if let [Expr::Number(number)] = arguments { number } else { "" };
                Some(test_of(&subject, &template.replace('#', argument)))
            }
            _ => None,
        }
    }

    /// Whether `subject` is of the C++ class `path`.
    pub fn is_of_class(&mut self, subject: &Term, path: &str) -> Option<Condition> {
        let records = match subject.kind {
            Kind::Type => "TypeDef",
            Kind::Attr => "AttrDef",
            _ => return None,
        };
        let template = if let Some(def) = self.cpp_class(records, path) {
            let constraint =
                if subject.kind == Kind::Type { "TypeConstraint" } else { "AttrValue" };
            match (self.definition(def), def.is_a("EnumAttr")) {
                (name, true) => format!("<{name} as {constraint}>::accepts(@)"),
                (name, false) => format!("@.is::<{name}>()"),
            }
        } else if subject.kind == Kind::Attr {
            tables::attribute_class(builtin(path)?)?.to_owned()
        } else if is_quantized(path) {
            format!("{}(@).is_some()", self.quantized_width())
        } else if let Some(kind) = handle_kind(path) {
            format!("HandleKind::of(@) == Some(HandleKind::{kind})")
        } else {
            tables::type_class(builtin(path)?)?
        };
        Some(test_of(subject, &template))
    }

    fn quantized_width(&mut self) -> String {
        let wanted = "quantized_width".to_owned();
        self.declare(wanted.clone(), Section::Constraint, wanted, |_, name, _| {
            let docs = doc_comment("The bits that a type of the `quant` dialect is stored in", "");
            (docs, tables::QUANTIZED_WIDTH.replace("NAME", name))
        })
    }

    fn quantified(
        &mut self,
        quantifier: &str,
        list: &Term,
        parameter: &str,
        body: &Expr,
        scope: &Scope,
    ) -> Option<Condition> {
        let is_array = list.kind == Kind::Attr && unqualified(&list.class) == "ArrayAttr";
        let list =
            if is_array { get(list, ("@.as_array()", Kind::Attrs, true)) } else { list.clone() };
        let kind = match list.kind {
            Kind::Numbers => Kind::Number("i64"),
            Kind::Types => Kind::Type,
            Kind::Attrs => Kind::Attr,
            _ => return None,
        };
        let item = Names::default().field(parameter);
        let test =
            self.as_condition(body, &scope.clone().with(parameter, Term::new(&item, kind)))?;
        Some(test_of(&list, &format!("@.iter().{quantifier}(|&{item}| {})", test.flat())))
    }

    fn as_term(&mut self, expr: &Expr, scope: &Scope) -> Option<Term> {
        let term = match expr {
            Expr::Name(name) if name.ends_with("ShapedType::kDynamic") => {
                Term::new("DYNAMIC", Kind::Literal)
            }
            Expr::Name(name) => scope.get(name)?,
            Expr::Number(number) => Term::new(*number, Kind::Literal),
            Expr::Text(text) => Term::new(format!("{text:?}"), Kind::Other("str")),
            Expr::List(items) => {
                let size = |item| self.as_term(item, scope).filter(|it| it.kind == Kind::Literal);
                let sizes = items.iter().map(size).map(|size| Some(size?.code));
                Term::new(
                    format!("[{}].as_slice()", sizes.collect::<Option<Vec<_>>>()?.join(", ")),
                    Kind::Numbers,
                )
            }
            Expr::Call(call) => match &call.receiver {
                Some(receiver) => self.method(receiver, call, scope)?,
                None => self.function(call, scope)?,
            },
            _ => return None,
        };
        (term.code.len() <= MAX_TERM_LENGTH).then_some(term)
    }

    fn function(&mut self, call: &Call, scope: &Scope) -> Option<Term> {
        match (unqualified(call.path), &call.classes[..], &call.arguments[..]) {
            ("cast" | "dyn_cast", [class], [subject]) => {
                Some(Term { class: (*class).to_owned(), ..self.as_term(subject, scope)? })
            }
            ("ArrayRef", _, [list @ Expr::List(_)]) => self.as_term(list, scope),
            ("getElementTypeOrSelf", [], [subject]) => {
                let mut subject = self.as_term(subject, scope)?;
                if subject.kind == Kind::Attr {
                    subject = get(&subject, ("@.ty()", Kind::Type, true));
                }
                let is_typed = matches!(subject.kind, Kind::Type | Kind::Value);
                is_typed.then(|| get(&subject, ("@.element_type()", Kind::Type, false)))
            }
            ("get", [], arguments) => {
                self.construct(call.path.strip_suffix("::get")?, arguments, scope)
            }
            _ => None,
        }
    }

    fn method(&mut self, receiver: &Expr, call: &Call, scope: &Scope) -> Option<Term> {
        let subject = self.as_term(receiver, scope)?;
        let side = usize::from(call.path.contains("Result"));
        match (subject.kind, call.path, &call.arguments[..]) {
            (Kind::Builder, path, arguments) => {
                self.construct(call.classes.first().unwrap_or(&path), arguments, scope)
            }
            (Kind::Op, "getNumOperands" | "getNumResults", []) => {
                Some(Term::new(scope.values[side].len().to_string(), Kind::Literal))
            }
            (Kind::Op, "getOperand" | "getResult", [Expr::Number(position)]) => {
                scope.values[side].get(position.parse::<usize>().ok()?).cloned()
            }
            (Kind::Type, "getDimSize", [Expr::Number(dim)]) => {
                self.builtin_class(&subject)?;
                let template = format!("@.shape().and_then(|shape| shape.get({dim}).copied())");
                Some(get(&subject, (&template, Kind::Number("i64"), true)))
            }
            (Kind::Type, "clone", [element]) => {
                let element = self.as_term(element, scope).filter(|it| it.kind == Kind::Type)?;
                let template = format!("@.with_element_type({})", element.code);
                (!element.is_optional).then(|| get(&subject, (&template, Kind::Type, false)))
            }
            (Kind::Type, "getStorageTypeIntegralWidth", []) if is_quantized(&subject.class) => {
                let template = format!("{}(@)", self.quantized_width());
                Some(get(&subject, (&template, Kind::Number("u32"), true)))
            }
            (_, method, []) => match self.builtin_class(&subject) {
                Some(class) => Some(get(&subject, tables::getter(subject.kind, class, method)?)),
                None => self.parameter_of(&subject, method),
            },
            _ => None,
        }
    }

    /// The class that `subject` is cast to, unless that is a dialect's, whose methods may share their names
    /// with builtin ones and mean something else.
    fn builtin_class<'t>(&self, subject: &'t Term) -> Option<&'t str> {
        if subject.class.ends_with("transform::OperationType") {
            return Some("OperationType");
        }
        let is_known = |class: &&str| {
            ["", "DenseArrayAttr"].contains(class)
                || tables::type_class(class).is_some()
                || tables::attribute_class(class).is_some()
        };
        let class = builtin(&subject.class).filter(is_known)?;
        self.cpp_class("AttrOrTypeDef", &subject.class).is_none().then_some(class)
    }

    /// A getter of a declared type or attribute.
    fn parameter_of(&mut self, subject: &Term, method: &str) -> Option<Term> {
        let def = self.cpp_class("AttrOrTypeDef", &subject.class)?;
        let (accessor, kind) = self.accessor(def, method.strip_prefix("get")?)?;
        let name = self.definition(def);
        Some(get(subject, (&format!("@.cast().map({name}::{accessor})"), kind, true)))
    }

    /// Whether `arguments` are the parameters of `def`, and not those of one of its C++ builders.
    fn takes(&self, def: Record<'a>, arguments: &[Term]) -> bool {
        let params = def.arguments("parameters");
        let fits = |(param, argument): (&Argument, &Term)| match self.accessor(def, param.name) {
            Some((_, Kind::Number(_))) if argument.kind == Kind::Literal => true,
            found => found.is_some_and(|(_, kind)| kind == argument.kind),
        };
        params.len() == arguments.len() && params.iter().zip(arguments).all(fits)
    }

    /// The type of class `path` that `arguments` make.
    fn construct(&mut self, path: &str, arguments: &[Expr], scope: &Scope) -> Option<Term> {
        let is_context = |argument: &&Expr| match argument {
            Expr::Call(call) => call.path == "getContext",
            other => matches!(other, Expr::Name("$_ctxt")),
        };
        let arguments = arguments.iter().filter(|argument| !is_context(argument));
        let arguments: Vec<Term> =
            arguments.map(|it| self.as_term(it, scope)).collect::<Option<_>>()?;
        let (template, is_checked) = match self.cpp_class("TypeDef", path) {
            Some(def) if !self.takes(def, &arguments) => return None,
            Some(def) if arguments.is_empty() => {
                (format!("*{}::new()", self.definition(def)), false)
            }
            Some(def) => {
                (format!("{}::try_new(#).ok().map(Type::from)", self.definition(def)), true)
            }
            None => {
                let kinds: Vec<Kind> = arguments.iter().map(|argument| argument.kind).collect();
                (tables::constructor(builtin(path)?, &kinds)?, false)
            }
        };
        // One argument may be an `Option`, which the call is then mapped over.
        let mut optional = arguments.iter().filter(|argument| argument.is_optional);
        let (subject, None) = (optional.next(), optional.next()) else { return None };
        let codes: Vec<_> =
            arguments.iter().map(|it| if it.is_optional { "@" } else { &it.code }).collect();
        let template = template.replace('#', &codes.join(", "));
        Some(get(
            subject.unwrap_or(&Term::new("", Kind::Builder)),
            (&template, Kind::Type, is_checked),
        ))
    }
}

/// The `HandleKind` of the types that have the C++ interface `path`.
fn handle_kind(path: &str) -> Option<&'static str> {
    match unqualified(path) {
        "TransformHandleTypeInterface" => Some("Op"),
        "TransformValueHandleTypeInterface" => Some("Value"),
        "TransformParamTypeInterface" => Some("Param"),
        _ => None,
    }
}
