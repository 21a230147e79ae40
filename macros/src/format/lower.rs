//! Turns a format into the table that the shared parser and printer walk.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::{Element, Format, Part, Syntax, is_keyword};
use crate::mistakes::Mistakes;
use crate::model::{Declaration, Kind, Role};

impl Format {
    /// The format as a `&[Step]`, and the constants for its custom directives.
    pub fn lower(&self, op: &Declaration, mistakes: &mut Mistakes) -> (TokenStream, TokenStream) {
        let span =
            op.arguments.format.as_ref().map_or_else(Span::call_site, |literal| literal.span());
        let mut lowering =
            Lowering { op, span, mistakes, directives: Vec::new(), spaces: Spaces::START };
        (lowering.steps(&self.elements, None), lowering.directives.into_iter().collect())
    }
}

/// Places spaces as ODS does: from the format alone, whichever groups end up printed.
#[derive(Clone, Copy)]
pub(super) struct Spaces {
    wants_space: bool,
    follows_punctuation: bool,
}

impl Spaces {
    pub const START: Spaces = Spaces { wants_space: true, follows_punctuation: false };

    /// Whether `element`, which comes next, has a space before it.
    pub fn before(&mut self, element: &Element) -> bool {
        let (wanted, followed_punctuation) = (self.wants_space, self.follows_punctuation);
        let (space, wants_space, is_punctuation) = match &element.syntax {
            Syntax::Literal(text) => {
                let hugging = if followed_punctuation { ">)}]," } else { "<>(){}[]," };
                let is_one_of = |marks: &str| text.len() == 1 && marks.contains(text.as_str());
                (wanted && !is_one_of(hugging), !is_one_of("<({["), !is_keyword(text))
            }
            Syntax::Space => (true, false, false),
            Syntax::NoSpace => (false, false, true),
            Syntax::Newline | Syntax::Optional { .. } | Syntax::Oilist(_) => return false,
            Syntax::AttrDict { .. } | Syntax::PropDict => (false, wanted, false),
            _ => (wanted || !followed_punctuation, true, false),
        };
        (self.wants_space, self.follows_punctuation) = (wants_space, is_punctuation);
        space
    }
}

struct Lowering<'a> {
    op: &'a Declaration,
    span: Span,
    mistakes: &'a mut Mistakes,
    directives: Vec<TokenStream>,
    spaces: Spaces,
}

impl Lowering<'_> {
    /// `marker` is the position of an attribute that the text around it implies, if it is a unit attribute.
    fn steps(&mut self, elements: &[Element], marker: Option<usize>) -> TokenStream {
        let mut steps = Vec::new();
        for (position, element) in elements.iter().enumerate() {
            let marked = match element.syntax {
                Syntax::Part(Part { kind: Kind::Attribute, field: Some(field) })
                    if marker == Some(position) =>
                {
                    Some(&self.op.fields[field])
                }
                _ => None,
            };
            // A unit attribute prints nothing, so it leaves the spacing alone.
            let space = if marked.is_some_and(|field| field.spelling() == "bool") {
                false
            } else {
                self.spaces.before(element)
            };
            let lowered = match marked.map(|field| field.index) {
                Some(index) => quote!(__E::Marker(#index)),
                None => self.step(element),
            };
            if space || !matches!(element.syntax, Syntax::NoSpace) {
                steps.push(quote!(__S(#space, #lowered)));
            }
        }
        quote!(&[#(#steps),*])
    }

    fn group(&self, part: Part) -> TokenStream {
        match part.field.map(|position| self.op.fields[position].index) {
            Some(index) => quote!(__G::Field(#index)),
            None => quote!(__G::All),
        }
    }

    fn typed(&self, part: Part) -> TokenStream {
        let group = self.group(part);
        if part.kind == Kind::Operand {
            quote!(__ir::Typed::Operands(#group))
        } else {
            quote!(__ir::Typed::Results(#group))
        }
    }

    /// An element that stands in the text itself, where a declared type is stripped.
    fn step(&mut self, element: &Element) -> TokenStream {
        match element.syntax {
            Syntax::Type(part @ Part { field: Some(position), .. })
                if matches!(self.op.fields[position].role, Role::Operand | Role::Result)
                    || self.op.fields[position].options.constraint.is_some() =>
            {
                let (entry, typed) = (self.op.fields[position].entry(), self.typed(part));
                quote!(__E::type_of(&#entry, #typed))
            }
            _ => self.element(element),
        }
    }

    fn element(&mut self, element: &Element) -> TokenStream {
        let is_qualified = matches!(element.syntax, Syntax::Qualified(_));
        match element.plain() {
            Syntax::Literal(text) if is_keyword(text) => quote!(__E::Keyword(#text)),
            Syntax::Literal(text) => quote!(__E::Punctuation(#text)),
            Syntax::Newline => quote!(__E::Newline),
            Syntax::Part(part) => {
                let group = self.group(*part);
                match (part.kind, part.field.map(|position| self.op.fields[position].index)) {
                    (Kind::Attribute, index) if is_qualified => {
                        quote!(__E::QualifiedAttribute(#index))
                    }
                    (Kind::Attribute, index) => quote!(__E::Attribute(#index)),
                    (Kind::Region, _) => quote!(__E::Regions(#group)),
                    (Kind::Successor, _) => quote!(__E::Successors(#group)),
                    _ => quote!(__E::Operands(#group)),
                }
            }
            Syntax::AttrDict { keyword: false } => quote!(__E::AttrDict),
            Syntax::AttrDict { keyword: true } => quote!(__E::AttrDictWithKeyword),
            Syntax::PropDict => quote!(__E::PropDict),
            Syntax::Type(part) => {
                let typed = self.typed(*part);
                quote!(__E::Types(#typed))
            }
            Syntax::FunctionalType(inputs, results) => {
                let (inputs, results) = (self.typed(*inputs), self.typed(*results));
                quote!(__E::FunctionalType(#inputs, #results))
            }
            Syntax::Optional { then, otherwise } => self.optional_group(then, otherwise),
            Syntax::Oilist(clauses) => {
                let clauses = clauses
                    .iter()
                    .map(|clause| self.steps(clause, (clause.len() == 2).then_some(1)));
                quote!(__E::Oilist(&[#(#clauses),*]))
            }
            Syntax::Custom { name, arguments } => self.custom(name, arguments),
            _ => quote!(__E::Blank),
        }
    }

    fn optional_group(&mut self, then: &[Element], otherwise: &[Element]) -> TokenStream {
        let anchor_in = |branch: &[Element]| branch.iter().position(|element| element.is_anchor);
        let inverted = anchor_in(then).is_none();
        let anchor =
            then.iter().chain(otherwise).find(|element| element.is_anchor).map(
                |anchor| match anchor.plain() {
                    // Of a directive, only the arguments tell whether it is present.
                    Syntax::Custom { arguments, .. } => {
                        let arguments = arguments.iter().map(|argument| self.argument(argument));
                        quote!(__E::Custom(__ir::Directive::ANCHOR, &[#(#arguments),*]))
                    }
                    _ => self.element(anchor),
                },
            );
        let [then, otherwise] = [then, otherwise]
            .map(|branch| self.steps(branch, anchor_in(branch).filter(|&at| at > 0)));
        quote!(__E::Optional { anchor: &#anchor, inverted: #inverted, then: #then, otherwise: #otherwise })
    }

    fn argument(&mut self, argument: &Element) -> TokenStream {
        let (variant, inner) = match argument.plain() {
            Syntax::Text(text) => return quote!(__ir::Argument::Text(#text)),
            Syntax::Ref(inner) => (quote!(Ref), &**inner),
            _ => (quote!(Bound), argument),
        };
        let inner = self.element(&Element { syntax: inner.plain().clone(), ..inner.clone() });
        quote!(__ir::Argument::#variant(#inner))
    }

    fn custom(&mut self, name: &str, arguments: &[Element]) -> TokenStream {
        let span = self.span;
        let path = directive_path(name, span);
        let directive = format_ident!("__DIRECTIVE{}", self.directives.len());
        self.directives.push(quote_spanned! {span=>
            const #directive: __ir::Directive = <#path as __ir::CustomDirective>::DIRECTIVE;
        });
        let kinds: Vec<_> =
            arguments.iter().map(|argument| Ident::new(argument_kind(argument), span)).collect();
        let names: Vec<_> = kinds.iter().map(Ident::to_string).collect();
        let message =
            format!("`custom<{name}>` does not take ({}); see its `SIGNATURES`", names.join(", "));
        self.mistakes.when(
            quote!(!#directive.takes(&[#(__ir::ArgumentKind::#kinds),*])),
            span,
            message,
        );
        let arguments = arguments.iter().map(|argument| self.argument(argument));
        quote!(__E::Custom(#directive, &[#(#arguments),*]))
    }
}

/// The type that `custom<name>` names.
pub(super) fn directive_path(name: &str, span: Span) -> TokenStream {
    let segments = name.split("::").filter(|segment| !segment.is_empty());
    let segments = segments.map(|segment| Ident::new(segment, span));
    quote_spanned!(span=> #(#segments)::*)
}

fn argument_kind(argument: &Element) -> &'static str {
    match argument.plain() {
        Syntax::Ref(inner) => argument_kind(inner),
        Syntax::Part(Part { kind: Kind::Attribute, .. }) => "Attribute",
        Syntax::Part(Part { kind: Kind::Region, .. }) => "Regions",
        Syntax::Part(Part { kind: Kind::Successor, .. }) => "Successors",
        Syntax::Part(_) => "Operands",
        Syntax::Type(_) => "Types",
        Syntax::Text(_) => "Text",
        _ => "AttrDict",
    }
}
