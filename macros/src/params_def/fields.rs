//! The rules for the fields of a type or attribute, beyond those of an op's attributes.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::Sort;
use crate::mistakes::Mistakes;
use crate::model::{self, Declaration, Field};
use crate::table::{attribute_entry, option};

pub(super) fn check(def: &Declaration, mistakes: &mut Mistakes) {
    for (position, field) in def.fields.iter().enumerate() {
        model::check_bounds(field, mistakes);
        name_is_free(field, &def.fields[..position], mistakes);
        default_leaves_room_for_none(field, mistakes);
        constraint_is_on_types(field, mistakes);
    }
}

fn name_is_free(field: &Field, earlier: &[Field], mistakes: &mut Mistakes) {
    let Field { ident, name, .. } = field;
    if earlier.iter().any(|earlier| earlier.name == *name) {
        mistakes.on(ident, format!("there is a parameter `{name}` already; rename one"));
    }
}

fn default_leaves_room_for_none(field: &Field, mistakes: &mut Mistakes) {
    if field.options.default.is_some() {
        let as_trait = field.as_trait();
        let message = "with a `default`, no text could say `None`; remove it or the `Option`";
        mistakes.when(quote!(#as_trait::OPTIONAL), field.ty.span(), message);
    }
}

fn constraint_is_on_types(field: &Field, mistakes: &mut Mistakes) {
    if let Some(constraint) = &field.options.constraint {
        let entry = field.entry();
        let message =
            "`constraint` is for a `Type` or a list of them, so it would have no effect here";
        mistakes.when(quote!(!#entry.codec.holds_types), constraint.span(), message);
    }
}

/// The position of the field that is the attribute's own type.
pub(super) fn self_type(def: &Declaration, sort: Sort, mistakes: &mut Mistakes) -> Option<usize> {
    let mut marked = def.fields.iter().filter(|field| field.options.self_type.is_present());
    let field = marked.next()?;
    if sort == Sort::Type {
        mistakes.at(field.options.self_type.span(), "only an attribute has a type of its own");
    }
    if let Some(second) = marked.next() {
        mistakes.at(second.options.self_type.span(), "an attribute has only one type; remove one");
    }
    let entry = field.entry();
    let is_one_type = quote!(#entry.codec.holds_types && !#entry.codec.is_list);
    mistakes.when(quote!(!(#is_one_type)), field.ty.span(), "`self_type` marks a `Type`");
    Some(field.index)
}

/// The constant `__ATTRIBUTES`, which the checks refer to, and the `&[ParamDef]` made from it.
pub(super) fn tables(def: &Declaration) -> (TokenStream, TokenStream) {
    let entries = def.fields.iter().map(attribute_entry);
    let params = def.fields.iter().map(|field| {
        let entry = field.entry();
        let constraint = option(field.options.constraint.as_ref().map(
            |constraint| quote_spanned!(constraint.span()=> __ir::Constraint::of::<#constraint>()),
        ));
        quote!(__ir::ParamDef { field: #entry, constraint: #constraint })
    });
    (quote!(const __ATTRIBUTES: &[__ir::AttrDef] = &[#(#entries),*];), quote!(&[#(#params),*]))
}
