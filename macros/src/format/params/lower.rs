//! Turns the format of a type or attribute into the table that the shared parser and printer walk.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::super::lower::{Spaces, directive_path};
use super::super::{Element, Format, Syntax, is_keyword};
use super::{bound, variable};
use crate::model::Declaration;

impl Format {
    /// The format as a `&[ParamStep]`. `span` is where a complaint about a directive belongs.
    pub fn lower_params(&self, def: &Declaration, span: Span) -> TokenStream {
        Lowering { def, span, spaces: Spaces::START }.steps(&self.elements)
    }
}

struct Lowering<'a> {
    def: &'a Declaration,
    span: Span,
    spaces: Spaces,
}

impl Lowering<'_> {
    fn steps(&mut self, elements: &[Element]) -> TokenStream {
        let is_glue = |element: Option<&Element>| {
            element.is_some_and(|it| matches!(it.syntax, Syntax::NoSpace))
        };
        let mut steps = Vec::new();
        for (position, element) in elements.iter().enumerate() {
            let is_glued = is_glue(elements[..position].last());
            let spacing = match (self.spaces.before(element), &element.syntax) {
                (_, Syntax::NoSpace) => continue,
                (true, _) => quote!(Always),
                (_, Syntax::Literal(text)) if !is_keyword(text) => quote!(Never),
                (_, Syntax::Optional { .. } | Syntax::Newline) => quote!(Never),
                _ if is_glued => quote!(Never),
                _ => quote!(AfterWord),
            };
            let lowered = match &element.syntax {
                Syntax::Literal(text)
                    if text == "x" || (is_keyword(text) && is_glue(elements.get(position + 1))) =>
                {
                    quote!(__E::Prefix(#text))
                }
                _ => self.element(element),
            };
            steps.push(quote!(__ir::ParamStep(__ir::Spacing::#spacing, #lowered)));
        }
        quote!(&[#(#steps),*])
    }

    fn element(&mut self, element: &Element) -> TokenStream {
        if let Some(index) = variable(element) {
            return match element.syntax {
                Syntax::Qualified(_) => quote!(__E::Qualified(#index)),
                _ => quote!(__E::Param(#index)),
            };
        }
        match element.plain() {
            Syntax::Literal(text) if is_keyword(text) => quote!(__E::Keyword(#text)),
            Syntax::Literal(text) => quote!(__E::Punctuation(#text)),
            Syntax::Newline => quote!(__E::Blank("\n")),
            Syntax::Params { keyed, items } => {
                let variant = if *keyed { quote!(Struct) } else { quote!(List) };
                let items = items.iter().map(|item| self.element(item));
                quote!(__E::#variant(&[#(#items),*]))
            }
            Syntax::Optional { then, otherwise } => self.optional_group(then, otherwise),
            Syntax::Custom { name, arguments } => self.custom(name, arguments),
            _ => quote!(__E::Blank("")),
        }
    }

    /// Every parameter of the group counts as an anchor, so that none is ever lost.
    fn optional_group(&mut self, then: &[Element], otherwise: &[Element]) -> TokenStream {
        let inverted = then.iter().all(|element| !element.is_anchor);
        let anchors = bound(if inverted { otherwise } else { then });
        // ODS goes on after the group as if its first branch were not there.
        let before = self.spaces;
        let then = self.steps(then);
        self.spaces = before;
        let otherwise = self.steps(otherwise);
        quote! {
            __E::Optional { anchors: &[#(#anchors),*], inverted: #inverted, then: #then, otherwise: #otherwise }
        }
    }

    /// The type of these parameters, as one or as a tuple, and the expression that reads them.
    fn typed(&self, indices: &[usize]) -> (TokenStream, TokenStream) {
        let fields = indices.iter().map(|&index| &self.def.fields[index]);
        let types = fields.clone().map(|field| &field.ty);
        let traits = fields.map(|field| field.as_trait());
        (quote!((#(#types),*)), quote!((#(#traits::read(__values[#indices])),*)))
    }

    fn custom(&mut self, name: &str, arguments: &[Element]) -> TokenStream {
        let own = bound(arguments);
        let referred = arguments.iter().filter_map(|argument| match &argument.syntax {
            Syntax::Ref(inner) => variable(inner),
            _ => None,
        });
        let known: Vec<usize> = referred.collect();
        let (own_type, own_values) = self.typed(&own);
        let (known_type, known_values) = self.typed(&known);
        let path = directive_path(name, self.span);
        let directive = match known.is_empty() {
            true => {
                quote_spanned!(self.span=> __ir::DirectiveOf::<#own_type, ()>::plain::<#path>())
            }
            false => {
                quote_spanned!(self.span=> __ir::DirectiveOf::<#own_type, #known_type>::with_known::<#path>())
            }
        };
        let names: Vec<_> = own.iter().map(|index| format_ident!("__value{index}")).collect();
        let traits = own.iter().map(|&index| self.def.fields[index].as_trait());
        quote! {{
            const __DIRECTIVE: __ir::DirectiveOf<#own_type, #known_type> = #directive;
            __E::Custom(__ir::CustomParams {
                bound: &[#(#own),*],
                is_next: __DIRECTIVE.is_next,
                parse: |__p, __values| {
                    let (#(#names),*) = (__DIRECTIVE.parse)(__p, #known_values)?;
                    #(__values[#own] = #traits::store(#names);)*
                    __ir::ParseResult::Ok(())
                },
                print: |__p, __values| (__DIRECTIVE.print)(__p, #own_values, #known_values),
            })
        }}
    }
}
