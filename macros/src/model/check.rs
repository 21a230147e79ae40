//! The rules that concern several parts of a declaration, other than its format.

use darling::util::Override;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Ident, Lit};

use super::field::Options;
use super::{Declaration, Field, Kind, Written};
use crate::mistakes::Mistakes;

pub(super) fn check(op: &Declaration, mistakes: &mut Mistakes) {
    name_has_a_dialect(op, mistakes);
    syntax_is_given_once(op, mistakes);
    field_names_differ(op, mistakes);
    relations_name_typed_fields(op, mistakes);
    lists_of_regions_and_successors_come_last(op, mistakes);
    terminator_has_a_region(op, mistakes);
    effects_are_not_denied(op, mistakes);
    for field in &op.fields {
        flag_has_no_default(field, mistakes);
        check_bounds(field, mistakes);
        fixed_result_has_one_type(field, mistakes);
        result_is_like_an_operand(op, field, mistakes);
    }
}

/// The rules about `range`, `len` and `blocks`.
pub(crate) fn check_bounds(field: &Field, mistakes: &mut Mistakes) {
    bounds_allow_something(field, mistakes);
    default_is_within_bounds(field, mistakes);
    bounds_suit_the_attribute(field, mistakes);
}

fn name_has_a_dialect(op: &Declaration, mistakes: &mut Mistakes) {
    let Some(name) = &op.arguments.name else {
        return mistakes.on(
            &op.ident,
            "the op has no name; add `name = \"dialect.op\"` to the macro's arguments",
        );
    };
    let is_word = |part: &str| {
        !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "_$".contains(c))
    };
    let text = name.value();
    if !text.contains('.') || !text.split('.').all(is_word) {
        mistakes.on(name, "an op's name is made of words joined by dots, such as \"my.tile\"");
    }
}

fn syntax_is_given_once(op: &Declaration, mistakes: &mut Mistakes) {
    if op.arguments.format.is_some() && op.has_custom_syntax() {
        mistakes.at(
            op.arguments.custom_syntax.span(),
            "an op has either a `format` or `custom_syntax`; remove one",
        );
    }
}

fn field_names_differ(op: &Declaration, mistakes: &mut Mistakes) {
    for (position, field) in op.fields.iter().enumerate() {
        if let Some(earlier) =
            op.fields[..position].iter().find(|earlier| earlier.name == field.name)
        {
            let span = field.options.name.as_ref().map_or(field.ident.span(), |name| name.span());
            let (name, noun) = (&field.name, earlier.kind.noun());
            mistakes.at(
                span,
                format!(
                    "the op already has the {noun} `{name}`; give this {} another name",
                    field.kind.noun()
                ),
            );
        }
    }
}

fn relations_name_typed_fields(op: &Declaration, mistakes: &mut Mistakes) {
    let same = op.arguments.same_type.iter().flat_map(|group| &group.0);
    for name in same.chain(op.arguments.derivations().flat_map(|rule| [&rule.target, &rule.source]))
    {
        match op.related(name).map(|position| op.fields[position].kind) {
            None => mistakes.on(
                name,
                format!("there is no field `{name}`{}", op.suggest_field(&name.to_string(), "")),
            ),
            Some(kind @ (Kind::Region | Kind::Successor)) => {
                mistakes.on(name, format!("`{name}` is a {}, which has no type", kind.noun()));
            }
            Some(_) => {}
        }
    }
}

fn lists_of_regions_and_successors_come_last(op: &Declaration, mistakes: &mut Mistakes) {
    for kind in [Kind::Region, Kind::Successor] {
        let count = op.fields_of(kind).count();
        for field in op.fields_of(kind).filter(|field| field.index + 1 < count) {
            let entry = field.entry();
            let message = format!(
                "only the last {} field may be a `Vec`; move `{}` down",
                kind.noun(),
                field.ident
            );
            mistakes.when(quote!(#entry.arity.is_variadic()), field.ty.span(), message);
        }
    }
}

fn terminator_has_a_region(op: &Declaration, mistakes: &mut Mistakes) {
    if let (Some(terminator), None) = (&op.arguments.terminator, op.fields_of(Kind::Region).next())
    {
        let advice =
            "add a `#[region]` field, or write `traits(Terminator)` if this op ends a block";
        mistakes.on(terminator, format!("the op has no region for this to end; {advice}"));
    }
}

/// A trait that denies all effects would hide the declared ones from CSE and hoisting.
fn effects_are_not_denied(op: &Declaration, mistakes: &mut Mistakes) {
    let denies = |name: &&Ident| *name == "Pure" || *name == "NoMemoryEffect";
    let Some(denial) = op.arguments.traits().find(denies) else { return };
    let has_effect = |field: &&Field| {
        let Options { reads, writes, frees, allocates, .. } = &field.options;
        [reads, writes, frees, allocates].iter().any(|flag| flag.is_present())
    };
    let contradiction = if let Some(field) = op.fields.iter().find(has_effect) {
        format!("the field `{}` has an effect", field.ident)
    } else if !op.arguments.effects.0.is_empty() {
        "`effects(..)` lists some".to_owned()
    } else if op.arguments.traits().any(|name| name == "RecursiveMemoryEffects") {
        "`RecursiveMemoryEffects` gives it those of its regions".to_owned()
    } else {
        return;
    };
    let claim = format!("`{denial}` says that the op touches no memory");
    mistakes.on(denial, format!("{claim}, but {contradiction}; remove `{denial}`"));
}

fn flag_has_no_default(field: &Field, mistakes: &mut Mistakes) {
    if let Some(Override::Explicit(Written(value))) = &field.options.default
        && !matches!(value, Expr::Lit(ExprLit { lit: Lit::Bool(flag), .. }) if !flag.value)
    {
        let entry = field.entry();
        let message = "a `bool` is a flag that is there or not, so no script could turn this \
                       default off; write `Bool`";
        mistakes.when(quote!(#entry.codec.is_unit), value.span(), message);
    }
}

fn bounds_allow_something(field: &Field, mistakes: &mut Mistakes) {
    let options = &field.options;
    for bounds in [&options.range, &options.len, &options.blocks].into_iter().flatten() {
        let message = "this range is empty; write the lesser bound first";
        mistakes.when(quote!((#bounds).min > (#bounds).max), bounds.0.span(), message);
    }
    if let Some(range) = options.range.as_ref().filter(|range| range.excludes_end()) {
        let entry = field.entry();
        let message = "the bounds of a float are inclusive; write `..=`";
        mistakes.when(quote!(#entry.codec.holds_floats), range.0.span(), message);
    }
}

fn default_is_within_bounds(field: &Field, mistakes: &mut Mistakes) {
    let Some(default) = &field.options.default else {
        if field.options.optional.is_present() {
            mistakes.at(
                field.options.optional.span(),
                "`optional` goes with `default`; without one, write `Option<..>`",
            );
        }
        return;
    };
    let zero: Expr = syn::parse_quote!(0);
    let (span, elements, length): (_, Vec<&Expr>, _) = match default {
        Override::Inherit if field.options.len.is_some() => {
            (field.ident.span(), Vec::new(), Some(0))
        }
        Override::Inherit if field.spelling().starts_with(['i', 'u']) => {
            (field.ident.span(), vec![&zero], None)
        }
        Override::Inherit => return,
        Override::Explicit(Written(value)) => match value {
            Expr::Array(array) => {
                (value.span(), array.elems.iter().collect(), Some(array.elems.len() as i64))
            }
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => {
                (value.span(), Vec::new(), Some(text.value().len() as i64))
            }
            Expr::Lit(_) | Expr::Unary(_) | Expr::Binary(_) | Expr::Path(_) => {
                (value.span(), vec![value], None)
            }
            _ => return,
        },
    };
    let entry = field.entry();
    let message = |option| {
        format!(
            "the default of `{}` is outside its own `{option}`; change one of them",
            field.ident
        )
    };
    if field.options.range.is_some() && !elements.is_empty() {
        mistakes.when(
            quote!(#(!#entry.range.contains((#elements) as i64))||*),
            span,
            message("range"),
        );
    }
    if let (Some(_), Some(length)) = (&field.options.len, length) {
        mistakes.when(
            quote_spanned!(span=> !#entry.length.contains(#length)),
            span,
            message("len"),
        );
    }
}

fn bounds_suit_the_attribute(field: &Field, mistakes: &mut Mistakes) {
    let rules = [
        (
            &field.options.range,
            quote!(may_hold_numbers),
            "`range` is for numbers and lists of them",
        ),
        (&field.options.len, quote!(may_have_length), "`len` is for lists and strings"),
    ];
    for (bounds, suits, rule) in rules {
        if let Some(bounds) = bounds {
            let (entry, message) =
                (field.entry(), format!("{rule}, so it would have no effect here"));
            mistakes.when(quote!(!#entry.codec.#suits()), bounds.0.span(), message);
        }
    }
}

fn result_is_like_an_operand(op: &Declaration, field: &Field, mistakes: &mut Mistakes) {
    let Some(name) = &field.options.like else { return };
    if op.related(name).is_none_or(|position| op.fields[position].kind != Kind::Operand) {
        let advice = op.suggest_field(&name.to_string(), "");
        mistakes.on(name, format!("there is no operand `{name}`{advice}"));
    }
}

fn fixed_result_has_one_type(field: &Field, mistakes: &mut Mistakes) {
    if field.options.fixed.is_present() {
        let entry = field.entry();
        let message =
            format!("the constraint of `{}` allows several types; remove `fixed`", field.ident);
        mistakes.when(
            quote!(#entry.constraint.fixed.is_none()),
            field.options.fixed.span(),
            message,
        );
    }
}
