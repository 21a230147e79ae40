//! The fields of a declaration.

use darling::FromMeta;
use darling::ast::NestedMeta;
use darling::util::{Flag, Override};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Attribute, Ident, LitStr, Meta, Token, Type, parse_quote};

use super::{Range, Written};
use crate::mistakes::{Mistakes, suggestion};

/// The macro that a declaration is written for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flavor {
    Payload,
    Transform,
    /// A type or an attribute.
    Params,
}

/// The part of an op that a field stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Operand,
    Result,
    Attribute,
    Region,
    Successor,
}

impl Kind {
    pub fn noun(self) -> &'static str {
        ["operand", "result", "attribute", "region", "successor"][self as usize]
    }

    /// The constant in the expansion that holds the table of these fields.
    pub fn table(self) -> Ident {
        format_ident!("__{}S", self.noun().to_uppercase())
    }
}

/// The marker on a field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Operand,
    Result,
    Consumes,
    Reads,
    Produces,
    Attribute,
    Region,
    Successor,
    Param,
}

impl Role {
    fn all_of(flavor: Flavor) -> &'static [Role] {
        match flavor {
            Flavor::Payload => {
                &[Role::Operand, Role::Result, Role::Attribute, Role::Region, Role::Successor]
            }
            Flavor::Params => &[Role::Param],
            Flavor::Transform => &[
                Role::Consumes,
                Role::Reads,
                Role::Produces,
                Role::Attribute,
                Role::Region,
                Role::Operand,
            ],
        }
    }

    pub fn marker(self) -> &'static str {
        [
            "operand",
            "result",
            "consumes",
            "reads",
            "produces",
            "attr",
            "region",
            "successor",
            "param",
        ][self as usize]
    }

    fn kind(self) -> Kind {
        match self {
            Role::Operand | Role::Consumes | Role::Reads => Kind::Operand,
            Role::Result | Role::Produces => Kind::Result,
            Role::Attribute | Role::Param => Kind::Attribute,
            Role::Region => Kind::Region,
            Role::Successor => Kind::Successor,
        }
    }

    fn options(self) -> &'static [&'static str] {
        match self {
            Role::Operand => &["name", "reads", "writes", "frees", "segments"],
            Role::Result => &["name", "allocates", "writes", "fixed", "like"],
            Role::Consumes | Role::Reads | Role::Produces => &["name", "constraint"],
            Role::Attribute => &["name", "default", "optional", "range", "len"],
            Role::Region => &["name", "blocks", "arguments"],
            Role::Successor => &["name"],
            Role::Param => &["name", "default", "range", "len", "constraint", "self_type"],
        }
    }
}

/// What stands in the brackets of a marker. [`Role::options`] says which apply to it.
#[derive(Default, FromMeta)]
#[darling(default)]
pub(crate) struct Options {
    pub name: Option<LitStr>,
    pub reads: Flag,
    pub writes: Flag,
    pub frees: Flag,
    pub allocates: Flag,
    /// The result's constraint allows one type, so `create` does not ask for it.
    pub fixed: Flag,
    /// The operand field whose types `create` gives to the result.
    pub like: Option<Ident>,
    /// Computes the types of the region's arguments from the op.
    pub arguments: Option<Written>,
    /// For the operands of a `#[mixed]` field, the index of the attribute that holds its constants.
    #[darling(skip)]
    pub constants: Option<usize>,
    /// The attribute that holds the lengths of a list of lists.
    pub segments: Option<LitStr>,
    /// Narrows the types that a handle may have. It is a type, which darling cannot read.
    #[darling(skip)]
    pub constraint: Option<Type>,
    pub default: Option<Override<Written>>,
    /// The default is not stored in the op.
    pub optional: Flag,
    pub range: Option<Range>,
    pub len: Option<Range>,
    pub blocks: Option<Range>,
    /// The parameter is its attribute's own type.
    pub self_type: Flag,
}

pub(crate) struct Field {
    pub ident: Ident,
    /// Its name in MLIR.
    pub name: String,
    pub ty: Type,
    /// Its attributes other than the marker.
    pub attrs: Vec<Attribute>,
    pub role: Role,
    pub kind: Kind,
    /// Its position among the fields of its kind.
    pub index: usize,
    pub options: Options,
    /// Whether another field's option stands for it.
    pub is_implied: bool,
}

impl Field {
    /// Its entry in the op's table, as a constant expression.
    pub fn entry(&self) -> TokenStream {
        let (table, index) = (self.kind.table(), self.index);
        quote!(#table[#index])
    }

    /// Its type as the trait for fields of its kind. All uses of the type go through this one path,
    /// so the compiler reports a wrong type only once.
    pub fn as_trait(&self) -> TokenStream {
        let (ty, span) = (&self.ty, self.ty.span());
        match self.kind {
            Kind::Operand | Kind::Result if matches!(self.role, Role::Operand | Role::Result) => {
                quote_spanned!(span=> <#ty as __ir::ValueField>)
            }
            Kind::Operand | Kind::Result => {
                let checked = self.checked_handle();
                quote_spanned!(span=> <#checked as __rt::HandleField>)
            }
            Kind::Attribute if self.role == Role::Param => {
                quote_spanned!(span=> <#ty as __ir::ParamField>)
            }
            Kind::Attribute => quote_spanned!(span=> <#ty as __ir::AttrField>),
            Kind::Region => quote_spanned!(span=> <#ty as __ir::RegionField>),
            Kind::Successor => quote_spanned!(span=> <#ty as __ir::SuccessorField>),
        }
    }

    /// The alias that a transform op's expansion gives the type of a handle field.
    pub fn checked_handle(&self) -> Ident {
        format_ident!("__{}{}", self.kind.noun(), self.index)
    }

    /// The `Shape` of an operand, result or successor field.
    pub fn shape(&self) -> TokenStream {
        let field = self.as_trait();
        quote_spanned!(self.ty.span()=> <#field::Shape as __ir::Shape>)
    }

    /// Its name as a parameter. It stands at the type, where a complaint about the parameter belongs.
    pub fn parameter(&self) -> Ident {
        let mut parameter = self.ident.clone();
        parameter.set_span(self.ty.span());
        parameter
    }

    /// Its `Slot`, if it has a type.
    pub fn slot(&self) -> TokenStream {
        let index = self.index;
        match self.kind {
            Kind::Operand => quote!(__ir::Slot::Operand(#index)),
            Kind::Result => quote!(__ir::Slot::Result(#index)),
            _ => quote!(__ir::Slot::Attribute(#index)),
        }
    }

    /// A constant expression: whether every valid op has exactly one of it, with no default to fall back on.
    pub fn is_required(&self) -> TokenStream {
        let entry = self.entry();
        match self.kind {
            Kind::Attribute if self.options.default.is_some() => quote!(false),
            Kind::Attribute => quote!(!#entry.optional),
            _ => quote!(#entry.arity.is_single()),
        }
    }

    /// See [`spelling`].
    pub fn spelling(&self) -> String {
        spelling(&self.ty)
    }

    /// The attribute that its `segments` option stands for.
    fn implied(&self) -> Option<Field> {
        let name = self.options.segments.as_ref()?;
        let text = format!("The length of each list in `{}`.", self.ident.unraw());
        let ident = syn::parse_str(&super::snake_case(&name.value()));
        Some(Field {
            ident: ident.unwrap_or_else(|_| format_ident!("{}_lengths", self.ident.unraw())),
            name: name.value(),
            ty: parse_quote!(__ir::DenseI32),
            attrs: vec![parse_quote!(#[doc = #text])],
            role: Role::Attribute,
            kind: Kind::Attribute,
            index: 0,
            options: Options { name: Some(name.clone()), ..Options::default() },
            is_implied: true,
        })
    }
}

/// The last word of a type, before any `<`. It only decides which parameters a constructor can spare
/// the caller; behind an alias, the caller passes the value.
fn spelling(ty: &Type) -> String {
    match ty {
        Type::Group(group) => spelling(&group.elem),
        Type::Path(path) => {
            path.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
        }
        _ => String::new(),
    }
}

pub(super) fn read_all(
    flavor: Flavor,
    written: &syn::Fields,
    mistakes: &mut Mistakes,
) -> Vec<Field> {
    let mut fields: Vec<Field> =
        written.iter().filter_map(|field| read(flavor, field, mistakes)).collect();
    fields.extend(fields.iter().filter_map(Field::implied).collect::<Vec<_>>());
    let mut counts = [0; 5];
    for field in &mut fields {
        field.index = counts[field.kind as usize];
        counts[field.kind as usize] += 1;
    }
    fields
}

fn read(flavor: Flavor, field: &syn::Field, mistakes: &mut Mistakes) -> Option<Field> {
    let Some(ident) = field.ident.clone() else {
        mistakes.on(field, "the fields need names");
        return None;
    };
    let roles = Role::all_of(flavor);
    let role_of =
        |attr: &Attribute| roles.iter().copied().find(|role| attr.path().is_ident(role.marker()));
    let (mut markers, attrs): (Vec<_>, Vec<_>) =
        field.attrs.iter().cloned().partition(|attr| role_of(attr).is_some());
    if let Some(cfg) = attrs.iter().find(|attr| attr.path().is_ident("cfg")) {
        mistakes.on(cfg, "`#[cfg]` cannot stand on a field of an op; put it on the whole op");
    }
    if flavor == Flavor::Params && markers.is_empty() {
        markers.push(parse_quote!(#[param]));
    }
    let Some(marker) = markers.first() else {
        report_missing_marker(&ident, &attrs, roles, mistakes);
        return None;
    };
    let role = role_of(marker)?;
    if let Some(second) = markers.get(1) {
        let (first, other) = (role.marker(), role_of(second)?.marker());
        mistakes.on(
            second,
            format!("`{ident}` is marked both `#[{first}]` and `#[{other}]`; keep one"),
        );
    }
    let generated: &[&str] = match flavor {
        Flavor::Payload => &["create", "create_unfilled"],
        Flavor::Transform => &["create", "create_op"],
        Flavor::Params => &["new", "try_new"],
    };
    if generated.iter().any(|method| ident == method) {
        let advice = format!("rename the field, and add `name = \"{ident}\"` to its marker");
        mistakes.on(&ident, format!("`{ident}` is the name of a generated method; {advice}"));
        return None;
    }
    let options = read_options(role, &marker.meta, mistakes).unwrap_or_default();
    let name = options.name.as_ref().map_or_else(|| ident.unraw().to_string(), LitStr::value);
    let ty = field.ty.clone();
    Some(Field {
        ident,
        name,
        ty,
        attrs,
        role,
        kind: role.kind(),
        index: 0,
        options,
        is_implied: false,
    })
}

fn report_missing_marker(
    ident: &Ident,
    attrs: &[Attribute],
    roles: &[Role],
    mistakes: &mut Mistakes,
) {
    // A transform op knows `#[operand]` only to say that it wants an effect in its place.
    let is_offered = |role: &&Role| **role != Role::Operand || roles.contains(&Role::Result);
    let markers: Vec<_> = roles.iter().filter(is_offered).map(|role| role.marker()).collect();
    let choices = format!("; mark it with one of `#[{}]`", markers.join("]`, `#["));
    let is_builtin =
        |name: &Ident| ["doc", "allow", "expect", "cfg"].iter().any(|builtin| name == builtin);
    match attrs.iter().filter_map(|attr| attr.path().get_ident()).find(|name| !is_builtin(name)) {
        Some(unknown) => {
            let advice = match unknown.to_string().as_str() {
                "result" => "; write `#[produces]`".to_owned(),
                "constant" => {
                    "; only a family, which has `#[members(..)]`, has constants".to_owned()
                }
                "reads" | "consumes" | "produces" => {
                    "; a transform op is declared with `#[transform_op]`".to_owned()
                }
                word => suggestion(word, &markers).unwrap_or(choices),
            };
            mistakes.on(
                unknown,
                format!("`{unknown}` is not a role that a field of this op can have{advice}"),
            );
        }
        None => mistakes.on(ident, format!("`{ident}` does not say what it is to the op{choices}")),
    }
}

fn read_options(role: Role, meta: &Meta, mistakes: &mut Mistakes) -> Option<Options> {
    if matches!(meta, Meta::Path(_)) {
        return None;
    }
    let list = mistakes.handle(meta.require_list())?;
    let takes_constraint = role.options().contains(&"constraint");
    let (constraint, mut items) = mistakes.handle(
        list.parse_args_with(|input: ParseStream| split_options(input, takes_constraint)),
    )?;
    items.retain(|item| {
        let NestedMeta::Meta(item) = item else { return true };
        let Some(option) = item.path().get_ident() else { return true };
        let applies = role.options().iter().any(|allowed| option == allowed);
        if !applies {
            let advice = suggestion(&option.to_string(), role.options())
                .unwrap_or_else(|| format!("; it takes `{}`", role.options().join("`, `")));
            mistakes.on(option, format!("`#[{}]` has no option `{option}`{advice}", role.marker()));
        }
        applies
    });
    Some(Options { constraint, ..mistakes.handle(Options::from_list(&items))? })
}

fn split_options(
    input: ParseStream,
    takes_constraint: bool,
) -> syn::Result<(Option<Type>, Vec<NestedMeta>)> {
    let (mut constraint, mut others) = (None, Vec::new());
    while !input.is_empty() {
        if takes_constraint
            && input.fork().parse::<Ident>().is_ok_and(|option| option == "constraint")
        {
            input.parse::<Ident>()?;
            input.parse::<Token![=]>()?;
            constraint = Some(input.parse()?);
        } else {
            others.push(input.parse()?);
        }
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok((constraint, others))
}
