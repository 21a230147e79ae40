//! Types, and the syntax that dialects' types and attributes share.

use crate::builtin::{
    Attr, DYNAMIC, Name, Registry, Signedness, TYPE_DEFS, Type, TypeKind, declared_alias, spelling,
};
use crate::text::Printer;

/// A tuple with more elements than this gets an alias.
const MAX_INLINE_TUPLE: usize = 16;

impl Printer {
    /// Prints a type.
    #[inline]
    pub fn print_type(&mut self, ty: Type) {
        self.print_cached(ty.cached_text(), |p| match ty.kind() {
            TypeKind::Tuple(types) if types.len() > MAX_INLINE_TUPLE => p.print_aliased(ty.into()),
            TypeKind::Dialect { .. } if declared_alias(ty.into()).is_some() => {
                p.print_aliased(ty.into())
            }
            _ => p.print_type_in_full(ty),
        });
    }

    /// Prints types with commas between them.
    pub fn print_types(&mut self, types: &[Type]) {
        self.print_list(types.iter().copied(), Self::print_type);
    }

    /// Prints `(inputs) -> results`.
    pub fn print_function_type(&mut self, inputs: &[Type], results: &[Type]) {
        self.write("(");
        self.print_types(inputs);
        self.write(") -> ");
        self.print_function_results(results);
    }

    /// Prints ` -> results`, or nothing if there are none.
    pub fn print_arrow_types(&mut self, results: &[Type]) {
        if !results.is_empty() {
            self.write(" -> ");
            self.print_function_results(results);
        }
    }

    /// Prints what follows an arrow: one type, or a list in parentheses.
    pub fn print_function_results(&mut self, results: &[Type]) {
        match *results {
            [only] if only.as_function().is_none() => self.print_type(only),
            _ => {
                self.write("(");
                self.print_types(results);
                self.write(")");
            }
        }
    }

    /// Prints an integer, or `?` for [`DYNAMIC`].
    pub(crate) fn print_size(&mut self, size: i64) {
        if size == DYNAMIC { self.write("?") } else { self.write_i64(size) }
    }

    pub(super) fn print_type_in_full(&mut self, ty: Type) {
        match *ty.kind() {
            TypeKind::Index => self.write("index"),
            TypeKind::None => self.write("none"),
            TypeKind::Float(kind) => self.write(kind.name()),
            TypeKind::Integer { width, signedness } => {
                self.write(match signedness {
                    Signedness::Signless => "i",
                    Signedness::Signed => "si",
                    Signedness::Unsigned => "ui",
                });
                self.write_i64(width.into());
            }
            TypeKind::Complex(element) => self.print_container("complex<", &[element]),
            TypeKind::Tuple(types) => self.print_container("tuple<", types),
            TypeKind::Function { inputs, results } => self.print_function_type(inputs, results),
            TypeKind::Vector { .. } => self.print_shaped("vector<", ty),
            TypeKind::Tensor { .. } | TypeKind::UnrankedTensor { .. } => {
                self.print_shaped("tensor<", ty)
            }
            TypeKind::MemRef { .. } | TypeKind::UnrankedMemRef { .. } => {
                self.print_shaped("memref<", ty)
            }
            TypeKind::Dialect { name, parameters } => {
                self.print_registered("!", &TYPE_DEFS, name, parameters)
            }
            TypeKind::Opaque { dialect, text, embedded } => {
                let (text, embedded) =
                    spelling::spelling_of(Attr::of_type(ty)).unwrap_or((text, embedded));
                self.print_opaque("!", dialect, text, embedded)
            }
        }
    }

    fn print_container(&mut self, opening: &str, types: &[Type]) {
        self.write(opening);
        self.print_types(types);
        self.write(">");
    }

    fn print_shaped(&mut self, opening: &str, ty: Type) {
        self.write(opening);
        if ty.shape().is_none() {
            self.write("*x");
        }
        for (dim, &size) in ty.shape().unwrap_or_default().iter().enumerate() {
            match ty.scalable_dims().get(dim) {
                Some(true) => write!(self, "[{size}]"),
                _ => self.print_size(size),
            }
            self.write("x");
        }
        self.print_type(ty.element_type());
        if let Some(encoding) = ty.encoding() {
            self.write(", ");
            self.print_attribute(encoding);
        }
        for attr in ty.layout().into_iter().chain(ty.memory_space()) {
            self.write(", ");
            self.print_attribute_without_default_type(attr);
        }
        self.write(">");
    }

    pub(super) fn print_registered(
        &mut self,
        sigil: &str,
        registry: &Registry,
        name: Name,
        parameters: &[Attr],
    ) {
        let (dialect, mnemonic) = name.split_once('.').unwrap_or((&name, ""));
        self.print_dialect_symbol(sigil, dialect, |p| {
            p.write(mnemonic);
            match registry.get(name.as_str()) {
                Some(definition) => definition.print(p, parameters),
                None => p.print_plain_parameters(parameters),
            }
        });
    }

    /// Prints parameters that no definition describes.
    pub(crate) fn print_plain_parameters(&mut self, parameters: &[Attr]) {
        if !parameters.is_empty() {
            self.write("<");
            self.print_list(parameters.iter().copied(), Self::print_attribute);
            self.write(">");
        }
    }

    /// Keeps what `print` writes, unless that is nothing or starts as a dialect's name or an alias does.
    pub(crate) fn print_if_plain(&mut self, print: impl FnOnce(&mut Self)) -> bool {
        let (start, holes, alias_uses) = (self.text.len(), self.holes.len(), self.alias_uses.len());
        print(self);
        let written = self.text[start..].trim_start();
        let first = self.text.len() - written.len();
        let is_plain = !written.is_empty()
            && !written.starts_with(['!', '#'])
            && self.holes.get(holes).is_none_or(|hole| hole.offset > first);
        if !is_plain {
            self.text.truncate(start);
            self.holes.truncate(holes);
            self.alias_uses.truncate(alias_uses);
        }
        is_plain
    }

    /// Whether a word that is printed next would become part of the last one.
    pub(crate) fn ends_in_word(&self) -> bool {
        self.text.ends_with(|last: char| last.is_ascii_alphanumeric() || last == '_')
            || self.holes.last().is_some_and(|hole| hole.offset == self.text.len())
    }

    pub(super) fn print_opaque(
        &mut self,
        sigil: &str,
        dialect: Name,
        text: &str,
        embedded: &[(usize, Attr)],
    ) {
        self.print_dialect_symbol(sigil, &dialect, |p| {
            let mut copied = 0;
            for &(offset, value) in embedded {
                p.write(&text[copied..offset]);
                p.print_attribute(value);
                copied = offset;
            }
            p.write(&text[copied..]);
        });
    }

    /// Prints `dialect.body` if the body is a name with at most a `<..>` after it, or else `dialect<body>`.
    fn print_dialect_symbol(
        &mut self,
        sigil: &str,
        dialect: &str,
        print_body: impl FnOnce(&mut Self),
    ) {
        self.write(sigil);
        self.write(dialect);
        self.write(".");
        let start = self.text.len();
        print_body(self);
        let body = &self.text[start..];
        let tail =
            body.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '.' || c == '_');
        let name_end = self.text.len() - tail.len();
        let name_has_hole = self
            .holes
            .iter()
            .rev()
            .take_while(|hole| hole.offset >= start)
            .any(|hole| hole.offset <= name_end);
        let is_pretty = body.starts_with(|c: char| c.is_ascii_alphabetic())
            && !name_has_hole
            && (tail.is_empty() || (tail.starts_with('<') && tail.ends_with('>')));
        if !is_pretty {
            self.text.replace_range(start - 1..start, "<");
            self.write(">");
        }
    }
}
