//! Checks that the format of a type or attribute says everything once, and reads back as it prints.

use darling::util::Override;
use quote::quote;

use super::super::{Element, Reporter, Syntax, is_keyword};
use super::{bound, variable};
use crate::model::Declaration;

pub(super) fn check(
    def: &Declaration,
    elements: &[Element],
    self_type: Option<usize>,
    reporter: &mut Reporter,
) {
    let mut checker = Checker { def, reporter, seen: Vec::new(), open_brackets: Vec::new() };
    checker.name_stands_apart(elements);
    checker.sequence(elements, false);
    checker.empty_lists_show(elements, false);
    checker.nothing_is_left_out(self_type);
    checker.brackets_are_closed();
}

struct Checker<'a, 'r> {
    def: &'a Declaration,
    reporter: &'a mut Reporter<'r>,
    seen: Vec<usize>,
    open_brackets: Vec<&'a Element>,
}

impl<'a> Checker<'a, '_> {
    fn sequence(&mut self, elements: &'a [Element], is_group: bool) {
        for element in elements {
            if element.is_anchor && !is_group {
                let message =
                    "`^` marks the anchor of an optional group, and this is not directly in one";
                self.reporter.at(&element.at, message);
            }
            self.visit(element);
        }
        for window in elements.windows(3) {
            if let [first, Element { syntax: Syntax::NoSpace, .. }, second] = window {
                self.words_stand_apart(first, second);
            }
        }
    }

    fn visit(&mut self, element: &'a Element) {
        match element.plain() {
            Syntax::Part(_) => self.bind(element),
            Syntax::Literal(text) => self.bracket(element, text),
            Syntax::Params { keyed: true, items } => self.keyed(items),
            Syntax::Params { items, .. } => self.positional(items),
            Syntax::Custom { arguments, .. } => arguments.iter().for_each(|it| self.argument(it)),
            Syntax::Optional { then, otherwise } => self.group(element, then, otherwise),
            Syntax::Ref(_) => self.reporter.at(&element.at, "`ref` is an argument of `custom<..>`"),
            Syntax::Text(_) => self.reporter.at(&element.at, "a literal goes in backticks"),
            _ => {}
        }
    }

    fn bind(&mut self, element: &Element) {
        let Some(index) = variable(element) else { return };
        if self.seen.contains(&index) {
            let name = &self.def.fields[index].name;
            self.reporter.at(&element.at, format!("the format already has `${name}`; remove one"));
        }
        self.seen.push(index);
    }

    fn argument(&mut self, argument: &Element) {
        match argument.plain() {
            Syntax::Part(_) => self.bind(argument),
            Syntax::Ref(inner) if variable(inner).is_some_and(|it| self.seen.contains(&it)) => {}
            Syntax::Ref(inner) => self.reporter.at(
                &inner.at,
                "`ref` is for a variable that an earlier part of the format has read",
            ),
            _ => self.reporter.at(&argument.at, "`custom<..>` takes variables and `ref(..)` here"),
        }
    }

    fn keyed(&mut self, items: &'a [Element]) {
        for item in items {
            let is_simple = matches!(item.plain(), Syntax::Part(_) | Syntax::Custom { .. });
            if is_simple && bound(std::slice::from_ref(item)).len() == 1 {
                self.visit(item);
            } else {
                let message = "`struct` takes `params`, variables, and directives of one variable";
                self.reporter.at(&item.at, message);
            }
        }
    }

    /// Only its position says which parameter a value is for.
    fn positional(&mut self, items: &[Element]) {
        for (position, item) in items.iter().enumerate() {
            self.bind(item);
            let Some(field) = variable(item).map(|index| &self.def.fields[index]) else { continue };
            if position + 1 < items.len() && field.options.default.is_none() {
                let entry = field.entry();
                let message = format!(
                    "without `${}`, the next parameter would be read in its place; \
                     move it last, or write `struct(params)`",
                    field.name
                );
                self.reporter.when(quote!(#entry.optional), &item.at, message);
            }
        }
    }

    fn group(&mut self, group: &Element, then: &'a [Element], otherwise: &'a [Element]) {
        let anchors: Vec<_> = then.iter().chain(otherwise).filter(|it| it.is_anchor).collect();
        let is_inverted = then.iter().all(|element| !element.is_anchor);
        let (anchored, other) = if is_inverted { (otherwise, then) } else { (then, otherwise) };
        match anchors[..] {
            [] => self.reporter.at(
                &group.at,
                "this group has no anchor; \
                 put `^` after the variable that decides whether it is printed",
            ),
            [_, second, ..] => {
                self.reporter.at(&second.at, "the group already has an anchor; remove one `^`")
            }
            [anchor] if bound(std::slice::from_ref(anchor)).is_empty() => {
                self.reporter.at(&anchor.at, "only a variable or a directive can anchor a group")
            }
            [_] if !bound(other).is_empty() => self.reporter.at(
                &group.at,
                "only one branch of a group is printed, so the other's parameters would be lost; \
                 give them a group of their own",
            ),
            [_] => {
                for field in bound(anchored).into_iter().map(|index| &self.def.fields[index]) {
                    let message = format!(
                        "`${}` is always there, so it cannot stand in an optional group; \
                         make it an `Option` or give it a `default`",
                        field.name
                    );
                    self.reporter.when(field.is_required(), &group.at, message);
                }
            }
        }
        // Either branch may close what was open before the group.
        let open_before = self.open_brackets.clone();
        self.sequence(otherwise, true);
        self.open_brackets = open_before;
        self.sequence(then, true);
    }

    /// An empty list has no text of its own, so something else has to tell it from `None` or from a
    /// default that has items. `is_announced` says that the group around `elements` does.
    fn empty_lists_show(&mut self, elements: &[Element], is_announced: bool) {
        for element in elements {
            match element.plain() {
                Syntax::Params { keyed: false, items } => self.empty_lists_show(items, false),
                Syntax::Optional { then, otherwise } => {
                    let is_word_or_bracket =
                        |it: &Element| matches!(&it.syntax, Syntax::Literal(text) if text != ",");
                    let mut before_variables =
                        then.iter().take_while(|it| bound(std::slice::from_ref(it)).is_empty());
                    let announces = before_variables.any(is_word_or_bracket)
                        && bound(std::slice::from_ref(element)).len() == 1;
                    self.empty_lists_show(then, announces);
                    self.empty_lists_show(otherwise, announces);
                }
                Syntax::Part(_) if !is_announced => self.empty_list_shows(element),
                _ => {}
            }
        }
    }

    fn empty_list_shows(&mut self, element: &Element) {
        let Some(field) = variable(element).map(|index| &self.def.fields[index]) else { return };
        if matches!(field.options.default, Some(Override::Inherit)) {
            return;
        }
        let entry = field.entry();
        let name = &field.name;
        let message = format!(
            "an empty `${name}` would be read as one that is left out; \
             write (`[` ${name}^ `]`)?, or make it a `Vec` with a plain `default`"
        );
        let is_ambiguous = quote!(#entry.codec.is_list && #entry.optional && #entry.length.min < 1);
        self.reporter.when(is_ambiguous, &element.at, message);
    }

    /// A constant expression: whether the text of a variable may be a word, or also a number.
    fn may_be_word(&self, element: &Element, or_number: bool) -> Option<proc_macro2::TokenStream> {
        if let Syntax::Literal(text) = &element.syntax {
            return is_keyword(text).then(|| quote!(true));
        }
        let entry = self.def.fields[variable(element)?].entry();
        let number = or_number.then(|| quote!(| b'0'));
        Some(quote!(::core::matches!(#entry.codec.first_byte, 0 | b'*' #number)))
    }

    /// A keyword may touch what follows it, and a number the keyword after it, as in `4x8`.
    fn words_stand_apart(&mut self, first: &Element, second: &Element) {
        let is_number_safe = variable(second).is_none();
        let first_word = variable(first).and_then(|_| self.may_be_word(first, !is_number_safe));
        if let (Some(first_word), Some(second_word)) = (first_word, self.may_be_word(second, true))
        {
            self.reporter.when(
                quote!(#first_word && #second_word),
                &(first.at.start..second.at.end),
                "these would be printed as one word, which could not be read back; remove the ``",
            );
        }
    }

    fn name_stands_apart(&mut self, elements: &[Element]) {
        if let [Element { syntax: Syntax::NoSpace, at, .. }, first, ..] = elements
            && let Some(is_word) = self.may_be_word(first, true)
        {
            let message = "this would be printed as part of the name; remove the ``";
            self.reporter.when(is_word, &(at.start..first.at.end), message);
        }
    }

    /// MLIR finds the end of a dialect's text by its brackets, before it looks at any format.
    fn bracket(&mut self, element: &'a Element, text: &str) {
        const OPENING: [&str; 4] = ["<", "(", "[", "{"];
        const CLOSING: [&str; 4] = [">", ")", "]", "}"];
        if OPENING.contains(&text) {
            self.open_brackets.push(element);
        } else if let Some(kind) = CLOSING.iter().position(|closing| *closing == text) {
            let is_partner = |open: &&Element| matches!(&open.syntax, Syntax::Literal(it) if it == OPENING[kind]);
            match self.open_brackets.iter().rposition(is_partner) {
                Some(partner) => drop(self.open_brackets.remove(partner)),
                None => self.reporter.at(&element.at, "this closes no bracket of the format"),
            }
        }
    }

    fn brackets_are_closed(&mut self) {
        for open in &self.open_brackets {
            self.reporter.at(&open.at, "the format never closes this bracket");
        }
    }

    fn nothing_is_left_out(&mut self, self_type: Option<usize>) {
        let end = self.reporter.text.len()..self.reporter.text.len();
        for (index, field) in self.def.fields.iter().enumerate() {
            if !self.seen.contains(&index) && self_type != Some(index) {
                let name = &field.name;
                self.reporter.at(
                    &end,
                    format!("the format leaves out the parameter `{name}`; add `${name}`"),
                );
            }
        }
    }
}
