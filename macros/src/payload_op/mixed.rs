//! Lowers `#[mixed(..)]`, a list of indices of which some are constants, to the operands and the
//! attribute that store it.

use darling::FromMeta;
use syn::ext::IdentExt;
use syn::{Attribute, Field, Fields, Ident, ItemStruct, LitStr, Type, parse_quote};

use crate::mistakes::Mistakes;
use crate::model::{Declaration, Kind, snake_case};

/// A `#[mixed]` field as it is written.
pub(super) struct Written {
    ident: Ident,
    ty: Type,
    attrs: Vec<Attribute>,
    names: Names,
}

#[derive(FromMeta)]
struct Names {
    operands: LitStr,
    constants: LitStr,
}

/// A `#[mixed]` field, with the positions of its two parts among the fields of the declaration.
pub(super) struct Mixed {
    pub ident: Ident,
    pub ty: Type,
    pub attrs: Vec<Attribute>,
    pub operands: usize,
    pub constants: usize,
}

/// The struct with each `#[mixed]` field replaced by those of its parts that are not declared already.
pub(super) fn lower(mut item: ItemStruct, mistakes: &mut Mistakes) -> (ItemStruct, Vec<Written>) {
    let Fields::Named(named) = &mut item.fields else { return (item, Vec::new()) };
    let is_marker = |attr: &Attribute| attr.path().is_ident("mixed");
    let declared: Vec<Ident> = named.named.iter().filter_map(|it| it.ident.clone()).collect();
    let mut lists = Vec::new();
    for mut field in std::mem::take(&mut named.named) {
        let marker = field.attrs.iter().position(is_marker);
        let (Some(marker), Some(ident)) = (marker, field.ident.clone()) else {
            named.named.push(field);
            continue;
        };
        let marker = field.attrs.remove(marker);
        let Ok(names) = Names::from_meta(&marker.meta) else {
            let example = r#"#[mixed(operands = "dynamic_sizes", constants = "static_sizes")]"#;
            mistakes.on(marker, format!("name the two parts of the list, as in `{example}`"));
            continue;
        };
        let Names { operands, constants } = &names;
        let list = ident.unraw();
        let operand_docs = format!("The entries of `{list}` that are values.");
        let constant_docs = format!("The entries of `{list}`, with `DYNAMIC` for each value.");
        let parts: [(_, Vec<Attribute>, Type); 2] = [
            (
                operands,
                parse_quote!(#[doc = #operand_docs] #[operand(name = #operands)]),
                parse_quote!(__ir::Vec<__ir::constraints::Index>),
            ),
            (
                constants,
                parse_quote!(#[doc = #constant_docs] #[attr(name = #constants)]),
                parse_quote!(__ir::DenseI64),
            ),
        ];
        for (name, attrs, ty) in parts {
            match syn::parse_str::<Ident>(&snake_case(&name.value())) {
                Ok(part) if part == ident => mistakes
                    .on(name, format!("`{list}` is the whole list; give this part another name")),
                Ok(part) if declared.contains(&part) => {}
                Ok(part) => {
                    named.named.push(Field { ident: Some(part), attrs, ty, ..field.clone() })
                }
                Err(_) => mistakes.on(name, "a part is named as a field is"),
            }
        }
        lists.push(Written { ident, ty: field.ty, attrs: field.attrs, names });
    }
    (item, lists)
}

impl Written {
    /// Finds the two parts in `op`, and tells the operands about the attribute.
    pub fn link(self, op: &mut Declaration, mistakes: &mut Mistakes) -> Option<Mixed> {
        let mut find = |name: &LitStr, kind: Kind| {
            let position = op.position(&name.value())?;
            if op.fields[position].kind != kind {
                mistakes.on(name, format!("this part has to be an {}", kind.noun()));
                return None;
            }
            Some(position)
        };
        let operands = find(&self.names.operands, Kind::Operand)?;
        let constants = find(&self.names.constants, Kind::Attribute)?;
        op.fields[operands].options.constants = Some(op.fields[constants].index);
        Some(Mixed { ident: self.ident, ty: self.ty, attrs: self.attrs, operands, constants })
    }
}
