//! Generates an op's `OpDef` and registers it.

use darling::util::Override;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use crate::mistakes::Mistakes;
use crate::model::{Declaration, Derivation, Field, Kind, Role, Written, docs};

/// What a macro adds to the table that the declaration itself gives.
#[derive(Default)]
pub(crate) struct Additions {
    /// A `&'static (dyn Any + Sync)`, for `OpName::extension`.
    pub extension: Option<TokenStream>,
    /// More variants of `Trait`.
    pub traits: Vec<Ident>,
    /// More variants of `Effect`, which concern no particular value.
    pub effects: Vec<Ident>,
    /// Fields of `Hooks`, each with a comma, in place of those that the op implements itself.
    pub hooks: TokenStream,
    /// Items that go next to the table. They can use `__ir` for `transform_ir::def::expansion`,
    /// `__NAME` for the op's `OpName`, and `Field::entry`.
    pub items: TokenStream,
    /// The `Slot`s that the op's `create` takes, if it has one.
    pub given_to_create: Option<TokenStream>,
    pub membership: Option<Membership>,
}

/// Where an op stands in a family that has a view, whose hooks it shares.
pub(crate) struct Membership {
    pub family: Ident,
    pub position: usize,
}

/// The table of `op`, with `mistakes`, inside an anonymous constant. `ir` is the path of `transform-ir`.
/// The op's type has to implement `FromOp`.
pub(crate) fn generate(
    op: &Declaration,
    ir: &TokenStream,
    additions: Additions,
    mut mistakes: Mistakes,
) -> TokenStream {
    let (ident, arguments) = (&op.ident, &op.arguments);
    let (name, docs, rust_path) = (op.name(), docs(&op.attrs), rust_path(ident));
    let declared_at = quote_spanned!(ident.span()=> (::core::file!(), ::core::line!()));
    let tables = field_tables(op);
    let single_block = arguments.terminator.as_ref().map(|_| format_ident!("SingleBlock"));
    let traits = arguments.traits().chain(&additions.traits).chain(&single_block);
    let effects = arguments.effects.0.iter().chain(&additions.effects);
    let relations = relations(op);
    let parents = &arguments.parent.0;
    let [terminator, default_dialect, result_name] =
        [&arguments.terminator, &arguments.default_dialect, &arguments.result_name]
            .map(|text| option(text.as_ref()));
    let (steps, directives) =
        op.format.as_ref().map(|format| format.lower(op, &mut mistakes)).unzip();
    let format = option(steps);
    let format_text = op.format.as_ref().map_or("", |format| &format.text);
    let family = additions.membership.as_ref().map(|membership| &membership.family);
    let (hooks, replaced_hooks) = (hooks(op, family, &mut mistakes), additions.hooks);
    let position_in_family = additions.membership.as_ref().map_or(0, |it| it.position);
    let member_name =
        family.map(|_| quote!(impl #ident { const __MEMBER: __ir::OpName = __NAME; }));
    let given_to_create = option(additions.given_to_create);
    let (extension, items) = (option(additions.extension), additions.items);
    quote! {
        #[allow(private_interfaces, dead_code, unused_imports, unused_parens, unused_qualifications, clippy::all)]
        const _: () = {
            use #ir::def::expansion::{self as __ir, Element as __E, Group as __G, NoHooks as _, Step as __S};
            #tables
            #directives
            static __CACHE: __ir::Cache = __ir::Cache::new();
            static __DEF: __ir::OpDef = __ir::OpDef {
                name: #name,
                docs: #docs,
                rust_path: #rust_path,
                declared_at: #declared_at,
                operands: __OPERANDS,
                results: __RESULTS,
                attributes: __ATTRIBUTES,
                regions: __REGIONS,
                successors: __SUCCESSORS,
                traits: __ir::TraitSet::new(&[#(__ir::Trait::#traits),*]),
                relations: &[#(#relations),*],
                effects: &[#(__ir::Effect::#effects),*],
                terminator: #terminator,
                parents: &[#(#parents),*],
                default_dialect: #default_dialect,
                result_name: #result_name,
                format_text: #format_text,
                format: #format,
                hooks: __ir::Hooks { #replaced_hooks ..#hooks },
                extension: #extension,
                position_in_family: #position_in_family,
                given_to_create: #given_to_create,
                cache: &__CACHE,
            };
            const __NAME: __ir::OpName = __ir::OpName::of(&__DEF);
            __ir::inventory::submit! { __ir::Registration(&__DEF) }
            #member_name
            #items
            #mistakes
        };
    }
}

/// The path of the item `ident`, as a constant expression.
pub(crate) fn rust_path(ident: &Ident) -> TokenStream {
    let last = format!("::{ident}");
    quote!(::core::concat!(::core::module_path!(), #last))
}

pub(crate) fn option(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(__ir::None), |value| quote!(__ir::Some(#value)))
}

fn field_tables(op: &Declaration) -> TokenStream {
    let tables = [
        (Kind::Operand, quote!(ValueDef)),
        (Kind::Result, quote!(ValueDef)),
        (Kind::Attribute, quote!(AttrDef)),
        (Kind::Region, quote!(RegionDef)),
        (Kind::Successor, quote!(SuccessorDef)),
    ];
    let table = |(kind, entry_type): (Kind, TokenStream)| {
        let (name, entries) = (kind.table(), op.fields_of(kind).map(|field| entry(op, field)));
        quote!(const #name: &[__ir::#entry_type] = &[#(#entries),*];)
    };
    tables.into_iter().map(table).collect()
}

fn entry(op: &Declaration, field: &Field) -> TokenStream {
    let Field { name, options, .. } = field;
    let (docs, as_trait) = (docs(&field.attrs), field.as_trait());
    match field.kind {
        Kind::Operand | Kind::Result => {
            let effects = value_effects(field);
            let sizes = options.segments.as_ref().and_then(|name| op.position(&name.value()));
            let sizes = sizes.map(|position| op.fields[position].index).into_iter();
            let constants = options.constants.iter();
            let like = options.like.as_ref().and_then(|name| op.related(name));
            let like = like.map(|position| op.fields[position].index).into_iter();
            let kind = match &options.constraint {
                Some(constraint) => {
                    let narrowed = quote_spanned!(constraint.span()=> __rt::Narrowed<#as_trait::Handle, #constraint>);
                    quote!((#as_trait::ENTRY.0, __ir::Constraint::of::<#narrowed>()))
                }
                None => quote!(#as_trait::ENTRY),
            };
            quote! {
                __ir::ValueDef::new(#name, #docs, #kind, &[#(__ir::Effect::#effects),*])
                    #(.segments(#sizes))* #(.constants(#constants))* #(.like(#like))*
            }
        }
        Kind::Attribute => attribute_entry(field),
        Kind::Region => {
            let blocks = options
                .blocks
                .as_ref()
                .map_or_else(|| quote!(__ir::Bounds::ANY), ToTokens::to_token_stream);
            let view = &op.ident;
            let arguments = options.arguments.iter().map(
                |Written(function)| quote!(__ir::region_arguments::<#view>(ir, op, #function)),
            );
            quote! {
                __ir::RegionDef::new(#name, #docs, #as_trait::ARITY, #blocks)
                    #(.arguments(|ir, op| #arguments))*
            }
        }
        Kind::Successor => {
            let shape = field.shape();
            quote!(__ir::SuccessorDef::new(#name, #docs, #shape::ARITY))
        }
    }
}

/// The `AttrDef` of an op's attribute, or of the parameter of a type or attribute.
pub(crate) fn attribute_entry(field: &Field) -> TokenStream {
    let Field { name, ty, options, .. } = field;
    let (docs, as_trait) = (docs(&field.attrs), field.as_trait());
    let is_param = field.role == Role::Param;
    let default = options.default.iter().map(|default| {
        let value = match default {
            Override::Explicit(Written(value)) => value.to_token_stream(),
            Override::Inherit => {
                quote_spanned!(ty.span()=> <#ty as ::core::default::Default>::default())
            }
        };
        match is_param {
            true => quote_spanned!(value.span()=> __ir::Some(#as_trait::store(#value))),
            false => quote_spanned!(value.span()=> __ir::IntoAttr::<#ty>::into_attr(#value)),
        }
    });
    let is_optional = options.optional.is_present() || (is_param && options.default.is_some());
    let optional = is_optional.then(|| quote!(.optional()));
    let (range, length) = (options.range.iter(), options.len.iter());
    quote! {
        __ir::AttrDef::new(#name, #docs, #as_trait::CODEC, #as_trait::OPTIONAL)
            #(.default(|| #default))* #optional #(.range(#range))* #(.length(#length))*
    }
}

fn value_effects(field: &Field) -> impl Iterator<Item = Ident> {
    let (options, role) = (&field.options, field.role);
    let effects = [
        ("Read", options.reads.is_present() || matches!(role, Role::Reads | Role::Consumes)),
        ("Allocate", options.allocates.is_present() || role == Role::Produces),
        ("Write", options.writes.is_present() || role == Role::Produces),
        ("Free", options.frees.is_present() || role == Role::Consumes),
    ];
    effects.into_iter().filter(|effect| effect.1).map(|effect| format_ident!("{}", effect.0))
}

fn relations(op: &Declaration) -> Vec<TokenStream> {
    let slot = |name: &Ident| Some(op.fields[op.related(name)?].slot());
    let same = op.arguments.same_type.iter().map(|group| {
        let slots = group.0.iter().filter_map(slot);
        quote!(__ir::Relation::Same(&[#(#slots),*]))
    });
    let derived =
        op.arguments.derivations().filter_map(|Derivation { target, source, function }| {
            let (target, source) = (slot(target)?, slot(source)?);
            Some(quote!(__ir::Relation::Derived(#target, #source, #function)))
        });
    same.chain(derived).collect()
}

/// The `Hooks` that `ty` implements.
pub(crate) fn probed_hooks(ty: &Ident) -> TokenStream {
    let hooks = [
        "syntax",
        "infer_types",
        "verify",
        "verify_regions",
        "verify_symbol_uses",
        "names",
        "fold",
        "effects",
        "speculate",
    ];
    let constants = hooks.map(|hook| format_ident!("{}", hook.to_uppercase()));
    let hooks = hooks.map(|hook| format_ident!("{hook}"));
    quote!(__ir::Hooks { #(#hooks: __ir::Probe::<#ty>::#constants),* })
}

fn hooks(op: &Declaration, family: Option<&Ident>, mistakes: &mut Mistakes) -> TokenStream {
    let (ident, arguments) = (&op.ident, &op.arguments);
    let own = probed_hooks(ident);
    let Some(family) = family else {
        if arguments.format.is_some() && !op.has_custom_syntax() {
            let condition = quote!(__ir::Probe::<#ident>::SYNTAX.is_some());
            mistakes.when(condition, ident.span(), UNUSED_SYNTAX);
        }
        // These name the missing trait in the compiler's own words.
        let syntax = op
            .has_custom_syntax()
            .then(|| quote!(syntax: __ir::Hooks::required_syntax::<#ident>(),));
        let infers = arguments.infer_types.is_present();
        let inference =
            infers.then(|| quote!(infer_types: __ir::Hooks::required_inference::<#ident>(),));
        return quote!(__ir::Hooks { #syntax #inference ..#own });
    };
    let message =
        format!("`{ident}` implements a hook that its family `{family}` implements too; keep one");
    mistakes.when(quote!(#family::__HOOKS.overlap(&#own)), ident.span(), message);
    let has = |hook, constant| quote!((#family::__HOOKS.#hook.is_some() || __ir::Probe::<#ident>::#constant.is_some()));
    let has_syntax = has(quote!(syntax), quote!(SYNTAX));
    if op.has_custom_syntax() {
        let message =
            format!("`custom_syntax` needs `impl Syntax for {family}`, or for each member");
        mistakes.when(quote!(!#has_syntax), family.span(), message);
    } else if arguments.format.is_some() {
        mistakes.when(has_syntax, family.span(), UNUSED_SYNTAX);
    }
    if arguments.infer_types.is_present() {
        let infers = has(quote!(infer_types), quote!(INFER_TYPES));
        let message =
            format!("`infer_types` needs `impl InferTypes for {family}`, or for each member");
        mistakes.when(quote!(!#infers), family.span(), message);
    }
    quote!(#family::__HOOKS.or(#own))
}

const UNUSED_SYNTAX: &str = "`Syntax` would never be used; say `custom_syntax`, with no `format`";
