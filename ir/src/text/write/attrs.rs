//! Attributes, apart from those made of elements.

use super::aliases::Filling;
use crate::builtin::{
    ATTR_DEFS, Attr, AttrKind, Dictionary, Name, Scalar, Type, declared_alias, spelling,
};
use crate::text::Printer;

impl Printer {
    /// Prints an attribute, with its type if it has one.
    pub fn print_attribute(&mut self, attr: Attr) {
        self.print_attribute_without_type(attr);
        // An alias stands for the type too.
        if attr.ty().is_some() && declared_alias(attr).is_none() && !spelling::may_have_alias(attr)
        {
            self.print_trailing_type(attr);
        }
    }

    fn print_trailing_type(&mut self, attr: Attr) {
        if let Some(ty) = attr.ty().filter(|_| attr.as_bool().is_none()) {
            self.write(" : ");
            self.print_type(ty);
        }
    }

    /// Prints an attribute, leaving out the `i64` or `f64` that the parser would assume.
    pub(crate) fn print_attribute_without_default_type(&mut self, attr: Attr) {
        let start = self.text.len();
        match attr.ty() {
            Some(ty) if ty == Type::i64() && attr.is_integer() => {
                self.print_attribute_without_type(attr)
            }
            Some(ty) if ty == Type::f64() && attr.as_float_bits().is_some() => {
                self.print_attribute_without_type(attr);
                // Bits in hexadecimal would be read back as an integer.
                if self.text[start..].starts_with("0x") {
                    self.write(" : f64");
                }
            }
            _ => self.print_attribute(attr),
        }
    }

    /// Prints an attribute without the `: type` after it.
    pub fn print_attribute_without_type(&mut self, attr: Attr) {
        match *attr.kind() {
            AttrKind::Integer { ty, value } => self.print_scalar(ty, &Scalar::Integer(value)),
            AttrKind::AffineMap(_) | AttrKind::IntegerSet(_) | AttrKind::Location(_) => {
                self.print_aliased(attr)
            }
            AttrKind::Distinct { referenced, .. } if !referenced.is_unit() => {
                self.print_aliased(attr)
            }
            AttrKind::Opaque { .. } if spelling::may_have_alias(attr) => self.print_aliased(attr),
            _ => self.print_cached(attr.cached_text(), |p| match attr.kind() {
                AttrKind::Dialect { .. } if declared_alias(attr).is_some() => p.print_aliased(attr),
                _ => p.print_attribute_in_full(attr),
            }),
        }
    }

    /// Prints what an alias of `value` stands for.
    pub(super) fn print_alias_definition(&mut self, value: Attr) {
        match value.as_type() {
            Some(ty) => self.print_type_in_full(ty),
            None => {
                self.print_attribute_in_full(value);
                self.print_trailing_type(value);
            }
        }
    }

    /// Prints a dictionary.
    pub fn print_dictionary(&mut self, dictionary: Dictionary) {
        self.print_dictionary_entries(dictionary.into_iter());
    }

    /// Prints `{name = value, ..}`.
    pub fn print_dictionary_entries(&mut self, entries: impl Iterator<Item = (Name, Attr)>) {
        self.write("{");
        self.print_list(entries, |p, (name, value)| {
            p.print_keyword_or_string(&name);
            if !value.is_unit() {
                p.write(" = ");
                p.print_attribute(value);
            }
        });
        self.write("}");
    }

    pub(super) fn print_scalar(&mut self, ty: Type, scalar: &Scalar) {
        match *scalar {
            Scalar::Integer(value) if ty == Type::i1() => {
                self.write(if value == 0 { "false" } else { "true" })
            }
            Scalar::Integer(value) => self.write_i64(value),
            Scalar::BigInteger(ref value) => write!(self, "{value}"),
            Scalar::Float(kind, bits) => self.print_float(kind, bits),
        }
    }

    fn print_attribute_in_full(&mut self, attr: Attr) {
        match *attr.kind() {
            AttrKind::Unit => self.write("unit"),
            AttrKind::Integer { ty, .. }
            | AttrKind::BigInteger { ty, .. }
            | AttrKind::Float { ty, .. } => {
                if let Some(scalar) = Scalar::from_attr(attr) {
                    self.print_scalar(ty, &scalar);
                }
            }
            AttrKind::String { text, .. } => self.print_string(text),
            AttrKind::Bytes { bytes, .. } => self.print_bytes(bytes),
            AttrKind::Array(elements) => {
                self.write("[");
                self.print_list(
                    elements.iter().copied(),
                    Self::print_attribute_without_default_type,
                );
                self.write("]");
            }
            AttrKind::Dictionary(dictionary) => self.print_dictionary(dictionary),
            AttrKind::Type(ty) => self.print_type(ty),
            AttrKind::SymbolRef(path) => {
                for (index, name) in path.iter().enumerate() {
                    self.write(if index == 0 { "" } else { "::" });
                    self.print_symbol_name(name);
                }
            }
            AttrKind::AffineMap(map) => {
                self.print_in_angles("affine_map", |p| p.print_affine_map(map))
            }
            AttrKind::IntegerSet(set) => {
                self.print_in_angles("affine_set", |p| p.print_integer_set(set))
            }
            AttrKind::Strided { offset, strides } => self.print_in_angles("strided", |p| {
                p.write("[");
                p.print_list(strides.iter().copied(), Self::print_size);
                p.write("]");
                if offset != 0 {
                    p.write(", offset: ");
                    p.print_size(offset);
                }
            }),
            AttrKind::I64Array(values) => self
                .print_dense_array(Type::i64(), values.iter().map(|&value| Scalar::Integer(value))),
            AttrKind::I32Array(values) => self.print_dense_array(
                Type::i32(),
                values.iter().map(|&value| Scalar::Integer(value.into())),
            ),
            AttrKind::BoolArray(values) => self.print_dense_array(
                Type::i1(),
                values.iter().map(|&value| Scalar::Integer(value.into())),
            ),
            AttrKind::DenseArray { element, data } => {
                let values = data.chunks_exact(element.storage_width() as usize / 8);
                self.print_dense_array(element, values.map(|bytes| Scalar::read(element, bytes)));
            }
            AttrKind::Dense { .. } | AttrKind::DenseStrings { .. } if self.elides(attr) => {
                self.write("dense_resource<__elided__>");
            }
            AttrKind::Dense { .. } | AttrKind::DenseStrings { .. } => {
                self.print_in_angles("dense", |p| p.print_elements(attr));
            }
            AttrKind::Sparse { indices, values, .. } => self.print_in_angles("sparse", |p| {
                if indices.ty().and_then(Type::num_elements) != Some(0) {
                    p.print_sparse_indices(indices);
                    p.write(", ");
                    p.print_elements(values);
                }
            }),
            AttrKind::DenseResource { key, .. } => {
                self.leave_hole(Filling::Resource(key));
                self.print_in_angles("dense_resource", |p| p.print_keyword_or_string(&key));
            }
            AttrKind::Distinct { id, referenced } => {
                self.write("distinct[");
                self.leave_hole(Filling::DistinctId(id));
                self.print_in_angles("]", |p| {
                    if !referenced.is_unit() {
                        p.print_attribute(referenced);
                    }
                });
            }
            AttrKind::Location(kind) => {
                self.write("loc(");
                self.print_location_kind(kind);
                self.write(")");
            }
            AttrKind::Dialect { name, parameters } => {
                self.print_registered("#", &ATTR_DEFS, name, parameters)
            }
            // A literal whose type has no definition.
            AttrKind::Opaque { dialect, text, .. } if dialect == "builtin" => self.write(text),
            AttrKind::Opaque { dialect, text, embedded, .. } => {
                let (text, embedded) = spelling::spelling_of(attr).unwrap_or((text, embedded));
                self.print_opaque("#", dialect, text, embedded)
            }
        }
    }

    pub(super) fn print_in_angles(&mut self, keyword: &str, print: impl FnOnce(&mut Self)) {
        self.write(keyword);
        self.write("<");
        print(self);
        self.write(">");
    }
}
