//! Turns the fields as they are written into those that the shared model knows.

use darling::FromMeta;
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    Attribute, Field, Fields, GenericArgument, Ident, ItemStruct, LitStr, PathArguments, Type,
    parse_quote,
};

use crate::mistakes::Mistakes;
use crate::model::Declaration;
use crate::table::option;

/// A `Sizes` field, and the names of the operands and the attribute behind it.
pub(super) struct Mixed {
    pub ident: Ident,
    ty: Type,
    names: Names,
}

#[derive(FromMeta)]
struct Names {
    operands: LitStr,
    constants: LitStr,
    scalable: Option<LitStr>,
    packed: Option<LitStr>,
}

impl Mixed {
    /// Its `SizeFields`.
    pub fn parts(&self, op: &Declaration) -> TokenStream {
        let Names { operands, constants, scalable, packed } = &self.names;
        let [operands, constants] = [operands, constants].map(|name| index_of(op, name));
        let [scalable, packed] =
            [scalable, packed].map(|name| option(name.as_ref().map(|name| index_of(op, name))));
        let name = self.ident.unraw().to_string();
        quote! {
            __rt::SizeFields { name: #name, operands: #operands, constants: #constants, scalable: #scalable, packed: #packed }
        }
    }

    /// The field's part of a struct expression.
    pub fn initializer(&self, op: &Declaration) -> TokenStream {
        let (ident, parts) = (&self.ident, self.parts(op));
        quote_spanned!(self.ty.span()=> #ident: __rt::Sizes::declared(__ir, __op, #parts))
    }
}

fn index_of(op: &Declaration, name: &LitStr) -> usize {
    op.position(&name.value()).map_or(0, |position| op.fields[position].index)
}

/// The struct as the model should see it, and its `#[mixed]` fields.
pub(super) fn lower(written: &ItemStruct, mistakes: &mut Mistakes) -> (ItemStruct, Vec<Mixed>) {
    let mut lowered = written.clone();
    let Fields::Named(named) = &mut lowered.fields else { return (lowered, Vec::new()) };
    let (mut fields, mut packed_fields, mut mixed) = (Vec::<Field>::new(), Vec::new(), Vec::new());
    for mut field in std::mem::take(&mut named.named) {
        let marker = field.attrs.iter().position(|attr| attr.path().is_ident("mixed"));
        let (Some(marker), Some(ident)) = (marker, field.ident.clone()) else {
            fields.push(field);
            continue;
        };
        let marker = field.attrs.remove(marker);
        let Ok(names) = Names::from_meta(&marker.meta) else {
            let example = r#"#[mixed(operands = "dynamic_sizes", constants = "static_sizes")]"#;
            let more = "it may also name `scalable` and `packed`";
            mistakes
                .on(marker, format!("name the two parts of the list, as in `{example}`; {more}"));
            continue;
        };
        let part = |suffix: &str, marker: Attribute, ty: Type| {
            let mut part = field.clone();
            part.ident = Some(format_ident!("__{}_{suffix}", ident.unraw()));
            part.attrs.push(marker);
            part.ty = ty;
            part
        };
        let Names { operands, constants, scalable, packed } = &names;
        let list = parse_quote!(__rt::Vec<__rt::AnyHandle>);
        fields.push(part(
            "operands",
            parse_quote!(#[reads(name = #operands, constraint = __rt::SizeOperand)]),
            list,
        ));
        let marker = parse_quote!(#[attr(name = #constants, default, optional)]);
        fields.push(part("constants", marker, parse_quote!(__ir::DenseI64)));
        fields.extend(scalable.iter().map(|scalable| {
            let marker = parse_quote!(#[attr(name = #scalable, default, optional)]);
            part("scalable", marker, parse_quote!(__ir::DenseBool))
        }));
        packed_fields.extend(packed.iter().map(|packed| {
            let one = parse_quote!(::core::option::Option<__rt::AnyHandle>);
            part(
                "packed",
                parse_quote!(#[reads(name = #packed, constraint = __rt::SizeOperand)]),
                one,
            )
        }));
        mixed.push(Mixed { ident, ty: field.ty, names });
    }
    named.named = fields.into_iter().chain(packed_fields).collect();
    (lowered, mixed)
}

/// Reports each `OpHandle<dyn X>`, and goes on with what was meant. The compiler would only say that
/// the struct has no size.
pub(super) fn wrap_bare_interfaces(written: &mut ItemStruct, mistakes: &mut Mistakes) {
    written.fields.iter_mut().for_each(|field| wrap_in(&mut field.ty, mistakes));
}

fn wrap_in(ty: &mut Type, mistakes: &mut Mistakes) {
    let Type::Path(path) = ty else { return };
    let Some(last) = path.path.segments.last_mut() else { return };
    let PathArguments::AngleBracketed(brackets) = &mut last.arguments else { return };
    let Some(GenericArgument::Type(inner)) = brackets.args.first_mut() else { return };
    if last.ident == "OpHandle" && matches!(inner, Type::TraitObject(_)) {
        let object = quote!(#inner).to_string().replace(" :: ", "::");
        let message = format!("a handle holds ops, not interfaces; write `Implementing<{object}>`");
        mistakes.on(&inner, message);
        *inner = parse_quote!(transform_runtime::ir::Implementing<#inner>);
    } else {
        wrap_in(inner, mistakes);
    }
}

/// The named fields as they stand in the generated struct.
pub(super) fn without_markers(written: &ItemStruct) -> Vec<Field> {
    let is_builtin =
        |attr: &Attribute| ["doc", "allow", "expect"].iter().any(|name| attr.path().is_ident(name));
    let mut fields: Vec<Field> =
        written.fields.iter().filter(|field| field.ident.is_some()).cloned().collect();
    fields.iter_mut().for_each(|field| field.attrs.retain(is_builtin));
    fields
}
